"""Fails if folders include each other, however indirectly, or a layer one that it must not.

It also fails if two headers define a type of one name, whose functions the linker would mix up.
"""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

# From the bottom up.
LAYERS = [
    "indexer",
    "runner",
    "providers",
    "queries",
    "present",
    "rpc",
    "lsp",
    "mcp",
    "cli",
    "main",
]
# What a layer does not include although it lies below. A front end only adapts a query.
UNSEEN = {
    "providers": {"runner"},
    "rpc": {"providers", "runner", "queries"},
    "lsp": {"providers", "runner"},
    "mcp": {"providers", "runner", "lsp"},
    "cli": {"providers", "runner", "lsp", "mcp"},
}
INCLUDE = re.compile(r'^#include "(.+)/[^/]+"', re.MULTILINE)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.MULTILINE)
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)? [{:]", re.MULTILINE)

Includes = dict[str, dict[str, Path]]


def includes_under(root: Path) -> Includes:
    """For each folder, the other folders that it includes, with one file that does."""
    found: Includes = defaultdict(dict)
    for layer in LAYERS:
        for path in sorted((root / layer).rglob("*")):
            if path.suffix not in (".cpp", ".h"):
                continue
            file = path.relative_to(root)
            for folder in set(INCLUDE.findall(path.read_text())) - {str(file.parent)}:
                found[str(file.parent)].setdefault(folder, file)
    return found


def layer_of(folder: str) -> str:
    return folder.split("/")[0]


def height_of(folder: str) -> int:
    layer = layer_of(folder)
    return LAYERS.index(layer) if layer in LAYERS else -1


def faults_in(includes: Includes) -> list[str]:
    faults = [
        f"{file} includes {used}/, which is in a layer above it"
        for folder, uses in includes.items()
        for used, file in uses.items()
        if height_of(used) > height_of(folder)
    ]
    faults += [
        f"{file} includes {used}/, which its layer must not see"
        for folder, uses in includes.items()
        for used, file in uses.items()
        if layer_of(used) in UNSEEN.get(layer_of(folder), set())
    ]
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        cycle: list[str] = error.args[1][::-1]
        steps = [f"{includes[a][b]} includes {b}/" for a, b in zip(cycle, cycle[1:], strict=False)]
        faults.append("Folders include each other: " + "; ".join(steps))
    return faults


def namesakes_under(root: Path) -> list[str]:
    headers: dict[str, list[str]] = defaultdict(list)
    for layer in LAYERS:
        for path in sorted((root / layer).rglob("*.h")):
            text = path.read_text()
            for found in TYPE.finditer(text):
                scopes = NAMESPACE.findall(text, 0, found.start())
                headers["::".join([*scopes, found[1]])].append(str(path.relative_to(root)))
    return [f"{' and '.join(x)} each define {name}" for name, x in headers.items() if len(x) > 1]


if __name__ == "__main__":
    top = Path(sys.argv[1])
    sys.exit("\n".join(faults_in(includes_under(top)) + namesakes_under(top)) or None)
