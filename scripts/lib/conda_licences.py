"""conda_licences.py ENVIRONMENT FOLDER FILE... copies the licences of the files' packages."""

import json
import shutil
import sys
from pathlib import Path


def main() -> None:
    environment, folder, *files = (Path(word).resolve() for word in sys.argv[1:])
    unowned = {str(file.relative_to(environment)) for file in files}
    lines = ["The release holds files of these conda-forge packages, whose recipes name the source."]
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if unowned.isdisjoint(package["files"]):
            continue
        unowned.difference_update(package["files"])
        lines.append(f"{package['name']} {package['version']}: {package['license']}")
        unpacked = Path(package["extracted_package_dir"])
        # GCC's packages install their licence, where others keep it beside their recipe.
        texts = [*unpacked.glob("info/licenses/**/*"), *unpacked.glob("share/licenses/**/*")]
        (folder / package["name"]).mkdir(parents=True)
        for text in filter(Path.is_file, texts):
            shutil.copy(text, folder / package["name"])
        if not texts:
            print(f"{package['name']} has no licence text; it is only named.", file=sys.stderr)
    if unowned:
        sys.exit(f"No package holds {min(unowned)}, so its licence is unknown.")
    (folder / "README").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
