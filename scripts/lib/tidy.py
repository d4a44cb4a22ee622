"""tidy.py BUILD FILE... runs clang-tidy on the files, and fails if it says anything.

Nearly all of its time goes to the headers that files have in common. So files with the same flags
are joined and checked as one. If that fails, for a finding or because their private names clash,
each half is tried by itself, down to single files. Only those are reported.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

LLVM = (Path(__file__).parents[2] / "LLVM_VERSION").read_text().strip()
TIDY = [f"clang-tidy-{LLVM}", "--quiet"]
MOST_JOINED = 16
# What a file declares at its top level. It need only be right often.
DECLARED = re.compile(
    r"^(?!namespace|using enum)[a-zA-Z][^(={;\n]*?(?<![:\w])(\w+)(?:\(| [=:{]|;)", re.MULTILINE
)
# These put names in scope that the pattern cannot see.
OPENS_SCOPE = re.compile(r"^(using (enum|namespace) (?!heatlens)|int main\(|extern )", re.MULTILINE)


@dataclass
class Batch:
    flags: tuple[str, ...]
    files: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def flags_by_file(build: Path) -> dict[str, tuple[str, ...]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[entry["file"]] = tuple(words[1 : words.index("-o")])
    return flags


def settings_of(file: str) -> Path:
    return next(x / ".clang-tidy" for x in Path(file).parents if (x / ".clang-tidy").exists())


def batches_of(files: list[str], build: Path) -> list[Batch]:
    flags = flags_by_file(build)
    batches: dict[tuple[Path, tuple[str, ...]], list[Batch]] = defaultdict(list)
    for file in files:
        text = Path(file).read_text()
        own = flags.get(str(Path(file).resolve()), (file,))
        names = set(DECLARED.findall(text)) - {"TEST_CASE"}
        if OPENS_SCOPE.search(text):
            names.add("a scope")
        alike = batches[settings_of(file), own]
        fitting = [x for x in alike if len(x.files) < MOST_JOINED and not x.names & names]
        if not fitting:
            fitting = [Batch(own)]
            alike += fitting
        fitting[0].files.append(file)
        fitting[0].names |= names
    return [batch for alike in batches.values() for batch in alike]


def complaints_about(files: list[str], flags: tuple[str, ...], build: Path) -> str:
    if len(files) == 1:
        done = subprocess.run(
            [*TIDY, "-p", build, *files], capture_output=True, text=True, check=False
        )
        return f"{files[0]}:\n{done.stdout}{done.stderr}" if done.returncode else ""
    # In the build folder, settings that inherit find those of the project.
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=build) as joined:
        joined.writelines(Path(file).read_text() for file in files)
        joined.flush()
        command = [*TIDY, f"--config-file={settings_of(files[0])}", joined.name, "--", *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return ""
    reason = done.stdout.partition("error: ")[2].partition("\n")[0]
    print(f"  {len(files)} files are checked apart: {reason}", file=sys.stderr, flush=True)
    half = len(files) // 2
    return "".join(complaints_about(part, flags, build) for part in (files[:half], files[half:]))


def main() -> None:
    build = Path(sys.argv[1])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        batches = batches_of(sys.argv[2:], build)
        complaints = "".join(pool.map(lambda x: complaints_about(x.files, x.flags, build), batches))
    if complaints:
        sys.exit(complaints)


if __name__ == "__main__":
    main()
