"""Allocations by line and what counting them costs, beside heaptrack."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import programs
from measure import HEATLENS, SCRATCH, WORKLOADS, Command, in_turn, report, run

OURS = SCRATCH / "allocations.data"


def lines_of(profile: Path, folder: Path) -> dict[tuple[str, int], int]:
    command: Command = [HEATLENS, "allocations", "--json", "--profile", profile]
    answer: Any = json.loads(subprocess.check_output(command, cwd=folder))
    return {(Path(line["file"]).name, line["line"]): line["count"] for line in answer["lines"]}


def printed_lines_of(profile: Path, folder: Path) -> Counter[tuple[str, int]]:
    """From heaptrack's own report of all stacks, by the innermost line in the folder."""
    flags = ["--merge-backtraces=0", "--peak-limit=10000000", "-p0", "-T0", "-a1"]
    printed = subprocess.check_output(["heaptrack_print", *flags, profile], text=True)
    lines: Counter[tuple[str, int]] = Counter()
    for count, stack in re.findall(
        r"(?m)^(\d+) calls to allocation.* from\n((?:  .*\n)*)", printed
    ):
        for path, line in re.findall(r"(?m)^ +at (.*):(\d+)$", stack):
            if (folder / path).resolve().is_relative_to(folder.resolve()):
                lines[Path(path).name, int(line)] += int(count)
                break
    return lines


def compare(program: programs.Program, most: float | None) -> None:
    def timed(*launcher: str | Path) -> float:
        return run([*launcher, *program.command], cwd=program.folder).seconds

    ours, plain = in_turn(
        lambda: timed(HEATLENS, "record", "--allocations", "-o", OURS, "--"), timed, runs=5
    )
    if most:
        report(f"{program.name}: record --allocations, against alone", ours, plain, "s", most)
    peer = timed("heaptrack", "-o", SCRATCH / f"heaptrack-{program.name}")
    (profile,) = SCRATCH.glob(f"heaptrack-{program.name}.*")
    theirs, found = printed_lines_of(profile, program.folder), lines_of(OURS, program.folder)
    errors = [
        abs(found.get(line, 0) / count - 1)
        for line, count in theirs.items()
        if count >= theirs.total() / 100
    ]
    verdict = "" if max(errors) <= 0.02 else "  MISSED"
    print(
        f"  {program.name}: {ours / plain:.2f} times a plain run, and heaptrack "
        f"{peer / plain:.1f}. Of "
        f"{theirs.total():,} allocations, the {len(errors)} lines with 1% are off by at most "
        f"{max(errors):.2%} (2%){verdict}"
    )


def main() -> None:
    compare(programs.Program("JSON", WORKLOADS / "json", ["./lines", "20"]), 1.3)
    compare(programs.jsoncpp(), None)
