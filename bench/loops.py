"""Whether measured loops get their true cause and cycles."""

import json
import os
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import HEATLENS, PROJECT, SCRATCH, report, run

GCC = Path(os.environ["HEATLENS_TOOLCHAINS"]) / "gcc-16/bin/gcc"
OWN = PROJECT / "tests/data/loops/loops.c"
REFERENCE = Path(os.environ["HEATLENS_SHARED_DIR"]) / "workloads/loops/loops.c"
REFERENCE_CAUSES = {
    "chase": "memory",
    "guess": "branches",
    "divide": "core",
    "hash": "core",
    "tally": "store-to-load",
}


@dataclass
class Loop:
    name: str
    truth: str
    table: Any
    # By the program's own clock.
    nanoseconds: float
    gigahertz: float
    # The model's cycles, with the instructions that `measure` timed.
    corrected: float

    @property
    def hottest(self) -> Any:
        return self.table["loops"][0]

    @property
    def measured(self) -> Any:
        return self.hottest["measured"]

    @property
    def cycles(self) -> float:
        return float(self.nanoseconds * self.gigahertz / self.measured["iterations"])

    def mca_cycles(self) -> float:
        rows = [self.table["instructions"][row]["text"] for row in self.hottest["instructions"]]
        command = ["llvm-mca-22", "--json", f"-mcpu={self.table['cpu']}"]
        answer = json.loads(subprocess.check_output(command, input="\n".join(rows), text=True))
        summary = answer["CodeRegions"][0]["SummaryView"]
        return float(summary["TotalCycles"] / summary["Iterations"])


def heatlens(command: str, *arguments: str | Path) -> tuple[Any, str]:
    words = [str(word) for word in (HEATLENS, command, "--json", *arguments)]
    done = subprocess.run(words, cwd=SCRATCH, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


def measure_loops(compiler: list[str | Path], source: Path, causes: dict[str, str]) -> list[Loop]:
    run([*compiler, "-g", source, "-lm", "-o", "loops"], cwd=SCRATCH)
    recorded, printed = heatlens("record", "--counts", "--", "./loops")
    loops = []
    for name, rounds, taken in re.findall(r"(?m)^(\w+) (\d+) ([\d.]+)$", printed):
        table, _ = heatlens("ports", name, "--profile", "perf.data")
        nanoseconds = float(taken) * (int(rounds) if source == REFERENCE else 1)
        gigahertz = recorded["profile"]["counts"]["gigahertz"]
        heatlens("measure", name, "--profile", "perf.data", "-o", "timed.yaml")
        timed, _ = heatlens("ports", name, "--profile", "perf.data", "--measurements", "timed.yaml")
        corrected = timed["loops"][0]["cyclesPerIteration"]
        loops.append(Loop(name, causes[name], table, nanoseconds, gigahertz, corrected))
        assert source != REFERENCE or loops[-1].measured["iterations"] == int(rounds)
    return loops


def print_causes(what: str, loops: list[Loop]) -> None:
    right = sum(loop.measured["cause"] == loop.truth for loop in loops)
    errors = [abs(loop.measured["cyclesPerIteration"] / loop.cycles - 1) for loop in loops]
    print(
        f"  {what}: {right} of {len(loops)} causes right; cycles off by "
        f"{statistics.median(errors):.1%} in the median, {max(errors):.1%} at most (20%)"
    )
    for loop in loops:
        if (cause := loop.measured["cause"]) != loop.truth:
            verdict = "" if cause == "unknown" else "  MISSED"
            print(f"    {loop.name} ({loop.truth}): {loop.hottest['verdict']}{verdict}")


def main() -> None:
    causes = dict(re.findall(r"KERNEL long (\w+)\(.*// ([\w-]+)", OWN.read_text()))
    suites = {
        "The reference loops": measure_loops(["clang-22", "-O2"], REFERENCE, REFERENCE_CAUSES),
        "Clang 22": measure_loops(["clang-22", "-O2"], OWN, causes),
        "GCC 16": measure_loops([GCC, "-O3"], OWN, causes),
    }
    for what, loops in suites.items():
        print_causes(what, loops)
    core = [loop for loops in suites.values() for loop in loops if loop.truth == "core"]
    ours = [abs(loop.hottest["cyclesPerIteration"] / loop.cycles - 1) for loop in core]
    peer = [abs(loop.mca_cycles() / loop.cycles - 1) for loop in core]
    what = f"The model's error on {len(core)} loops, against llvm-mca"
    report(what, 100 * statistics.median(ours), 100 * statistics.median(peer), "%", 1)
    ours = [abs(loop.corrected / loop.cycles - 1) for loop in core]
    report(
        "The same after `measure`",
        100 * statistics.median(ours),
        100 * statistics.median(peer),
        "%",
        1,
    )
