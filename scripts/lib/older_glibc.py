"""older_glibc.py VERSION FILE... makes binaries ask for no glibc after that version.

Each symbol of a later version loses its version, so the loader takes any definition of it. The
loader also checks a list of needed versions, where each later one is replaced by an earlier one.
"""

import re
import subprocess
import sys
from pathlib import Path

# Only these are known to work without their version.
EXPECTED = {
    "hypot",  # The earlier version only differs in how it reports an overflow.
    "arc4random",  # The bundled libbsd has it too.
    "_dl_find_object",  # heatlens does without it.
}
# Of an entry of the list: the hash of the version's name, and where the name is.
NAME_FIELDS = (0, 4), (8, 12)


def is_later(version: str, limit: str) -> bool:
    return [*map(int, version.split("."))] > [*map(int, limit.split("."))]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def clear_symbols(file: Path, limit: str) -> None:
    symbols = output_of("nm", "--dynamic", "--undefined-only", file)
    for name, version in re.findall(r"(\w+)@GLIBC_([\d.]+)", symbols):
        if not is_later(version, limit):
            continue
        if name not in EXPECTED:
            sys.exit(f"{file} needs {name} of glibc {version}, and a release must run on {limit}.")
        output_of("patchelf", "--clear-symbol-version", name, file)


def replace_needed_versions(file: Path, limit: str) -> None:
    listing = output_of("readelf", "--version-info", "--wide", file).partition("Version needs")[2]
    section = re.search(r"Offset: (0x\w+)", listing)
    if not section:
        return
    content = bytearray(file.read_bytes())
    for library in listing.split("File: ")[1:]:
        entries = {
            int(section[1], 16) + int(offset, 16): is_later(version, limit)
            for offset, version in re.findall(r"(0x\w+): +Name: GLIBC_([\d.]+)", library)
        }
        for later in filter(entries.get, entries):
            earlier = next(offset for offset in entries if not entries[offset])
            for start, end in NAME_FIELDS:
                content[later + start : later + end] = content[earlier + start : earlier + end]
    file.write_bytes(content)


if __name__ == "__main__":
    for path in map(Path, sys.argv[2:]):
        clear_symbols(path, sys.argv[1])
        replace_needed_versions(path, sys.argv[1])
