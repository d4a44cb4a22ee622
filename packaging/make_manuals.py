"""make_manuals.py HEATLENS FOLDER writes the man page and the completions from HEATLENS --help."""

import gzip
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import completions
import man_page
from command_line import output_of, read_command


def encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def main(heatlens: Path, folder: Path) -> None:
    program = read_command(heatlens)
    # The page's footer has no room for the commit.
    version = output_of(heatlens, "--version").partition("(")[0].strip()
    date = time.strftime(
        "%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    )
    files = {
        "heatlens.1.gz": gzip.compress(encoded(man_page.lines(program, version, date)), mtime=0),
        "heatlens.bash": encoded(completions.bash(program)),
        "_heatlens": encoded(completions.zsh(program)),
        "heatlens.fish": encoded(completions.fish(program)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]))
