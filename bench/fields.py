"""How many of real programs' loads and stores get a name, and how soon."""

import itertools
import json
import subprocess
from pathlib import Path
from typing import Any

from toolchains import NEWER_GCC

import programs
import true_fields
from measure import HEATLENS, SCRATCH, SQLITE, Command, in_turn, report, run

PROFILE = SCRATCH / "fields.data"


def report_named(name: str, folder: Path) -> None:
    command: Command = [HEATLENS, "fields", "--json", "--profile", PROFILE]
    answer = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    share = 1 - answer["unresolved"]
    verdict = "" if share >= 0.8 else "  MISSED"
    print(f"  {name}: {share:.0%} of loads and stores have a name (at least 80%){verdict}")


def memcached() -> None:
    folder = programs.record_memcached("-o", PROFILE, "--frequency", "10000")
    report_named("memcached", folder)


def report_spills(name: str, sources: list[Path], flags: list[str], arguments: list[str]) -> None:
    """A hot case is a spill or a reload with a sample at or after it, in ten hot functions."""

    def ask(*words: str) -> Any:
        command: Command = [HEATLENS, words[0], "--json", "--profile", PROFILE, *words[1:]]
        done = subprocess.run(command, cwd=SCRATCH, capture_output=True, check=False)
        return json.loads(done.stdout or "{}")

    compiler = ["clang-22", "-O2", "-g", "-w", *flags]
    entries = [
        {"directory": str(SCRATCH), "file": str(file), "arguments": [*compiler, "-c", str(file)]}
        for file in sources
    ]
    (SCRATCH / "compile_commands.json").write_text(json.dumps(entries))
    run([*compiler, *sources, "-lstdc++", "-lm", "-lz", "-o", name], cwd=SCRATCH)
    run([HEATLENS, "record", "-o", PROFILE, "--", f"./{name}", *arguments], cwd=SCRATCH)
    cases = []
    for function in ask("top", "--limit", "10")["functions"]:
        rows = ask("ports", "--spills", function["name"]).get("instructions", [])
        if any("allocatorsSpill" in row for row in rows):
            pairs = itertools.pairwise(rows)
            cases += [
                row for row, after in pairs if "spill" in row and row["count"] + after["count"]
            ]
    both = [row for row in cases if "allocatorsSpill" in row and "binarysSpill" in row]
    named = [row for row in both if row["binarysSpill"]]
    alike = sum(row["binarysSpill"] in row["spill"] for row in named)
    verdict = "" if len(both) >= 0.9 * len(cases) else "  MISSED"
    print(
        f"  {name}: the binary and the allocator agree on {len(both)} of {len(cases)} hot spills "
        f"(9 of 10){verdict}, and on {alike} of the {len(named)} names that the binary gives"
    )


def main() -> None:
    for compiler in "gcc", NEWER_GCC, "clang-22":
        for level in "-O2", "-O3":
            true_fields.report_wrong_names(str(compiler), level)
    lua = programs.lua()
    sources = [path for path in sorted(lua.folder.glob("src/*.c")) if path.name != "luac.c"]
    report_spills("lua", sources, ["-DLUA_USE_POSIX"], lua.command[1:])
    brotli = programs.brotli().folder
    sources = [path for path in sorted(brotli.glob("c/*/*.c")) if path.parent.name != "fuzz"]
    report_spills("brotli", sources, [f"-I{brotli}/c/include"], ["-c", str(brotli / "text")])
    memcached()
    for make in programs.minisat, programs.lua, programs.sqlite:
        program = make()
        record: Command = [HEATLENS, "record", "-o", PROFILE, "--", *program.command]
        run(record, cwd=program.folder)
        report_named(program.name, program.folder)

    def first_answer() -> float:
        run([HEATLENS, "record", "-o", PROFILE, "--", *programs.sqlite().command])
        return run([HEATLENS, "fields", "--profile", PROFILE]).seconds

    parse = ["clang-22", "-fsyntax-only", "sqlite3.c"]
    ours, peer = in_turn(first_answer, lambda: run(parse, cwd=SQLITE).seconds, runs=3)
    report("SQLite's fields, against parsing it", ours, peer, "s", 1)
