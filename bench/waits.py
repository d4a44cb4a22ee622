"""How much of a server's wall time is on a line, and what watching its threads costs."""

import json
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

import programs
from measure import HEATLENS, PROJECT, SCRATCH, Command, report, run

RECORD: Command = [HEATLENS, "record", "--"]


def report_coverage(name: str, folder: Path) -> None:
    def answer(*words: str) -> str:
        command: Command = [HEATLENS, *words, "--json", "--profile", SCRATCH / "perf.data"]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout

    wall = json.loads(answer("top", "--lines", "--limit", "0", "--event", "wall"))
    waits = json.loads(answer("waits"))["waits"]
    covered = sum(line["cost"] for line in wall["lines"])
    covered += sum(wait["time"] for wait in waits if wait["idle"] and wait["line"] is None)
    share = covered / wall["profile"]["totalSamples"]
    verdict = "" if share >= 0.95 else "  MISSED"
    print(f"  {name}: {share:.1%} of wall time is on a line or idle (at least 95%){verdict}")


def leveldb() -> None:
    script = """sources=$(ls db/*.cc table/*.cc util/*.cc | grep -vE '_test|leveldbutil|windows')
        c++ -O2 -g -DNDEBUG -DLEVELDB_PLATFORM_POSIX -I. -Iinclude -o db_bench \\
          benchmarks/db_bench.cc $sources -lgmock -lgtest"""
    folder = programs.built("leveldb", "db_bench", script)
    work = "--benchmarks=fillrandom,readrandom", "--threads=4", "--num=100000", f"--db={SCRATCH}/db"
    run([*RECORD, folder / "db_bench", *work], cwd=SCRATCH)
    report_coverage("db_bench", folder)


def memcached() -> None:
    folder = programs.record_memcached()
    report_coverage("memcached", folder)


def ratio_in_turn(recorded: Callable[[], float], alone: Callable[[], float]) -> float:
    """The machine's speed drifts, so each run is set against the plain ones around it."""
    ratios = []
    before = alone()
    for _ in range(11):
        ours, after = recorded(), alone()
        ratios.append(2 * ours / (before + after))
        before = after
    return statistics.median(ratios)


def overhead(idle: int, most: float) -> None:
    def seconds(*launcher: str | Path) -> float:
        run([*launcher, "sh", "-c", f"./pool {idle} >took"], cwd=SCRATCH)
        return float((SCRATCH / "took").read_text())

    ratio = ratio_in_turn(lambda: seconds(*RECORD), seconds)
    report(f"{8 + idle} threads under record, against alone", ratio, 1, "", most)


def main() -> None:
    leveldb()
    memcached()
    source = PROJECT / "tests/data/waits/pool.cpp"
    run(["c++", "-std=c++20", "-O2", "-g", source, "-o", "pool"], cwd=SCRATCH)
    overhead(0, 1.05)
    overhead(492, 1.10)
