"""Writes C projects of any size, with a profile whose counts are known."""

import json
import subprocess
from pathlib import Path

HEADER = "static inline unsigned mix(unsigned x) {\n  return x * 2654435761u + (x >> 9);\n}\n"
SOURCE = """#include "mix.h"
unsigned work{number}(const unsigned *values, unsigned count) {{
  unsigned sum = {number};
  for (unsigned at = 0; at < count; ++at)
    sum = mix(sum + values[at]);
  return sum;
}}
"""
MAIN = "int main(void) {\n  return 0;\n}\n"


def generate(root: Path, files: int) -> None:
    """Also builds `app`, and writes the counts to expected.tsv."""
    root.mkdir(parents=True)
    (root / "mix.h").write_text(HEADER)
    (root / "main.c").write_text(MAIN)
    names, contexts, counts = ["main.c"], ["[main]:1:1\n 1: 1\n"], []
    for number in range(files):
        name, count = f"part{number // 100}/work{number}.c", 1000 + number
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(SOURCE.format(number=number))
        names.append(name)
        contexts.append(f"[main:1 @ work{number}]:{2 * count}:1\n 2: {count}\n 3: {count}\n")
        counts += [f"{name}\t{line}\t{count}\n" for line in (4, 5)]
    (root / "app.prof").write_text("".join(contexts))
    (root / "expected.tsv").write_text("".join(counts))

    command = ["clang-22", "-O1", "-g", "-I."]
    entries = [
        {"directory": str(root), "file": name, "arguments": [*command, "-c", name]}
        for name in names
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries))
    subprocess.run([*command, "-fintegrated-cc1", *names, "-o", "app"], cwd=root, check=True)
