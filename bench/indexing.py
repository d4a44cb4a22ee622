"""Fleet-sized profiles, against llvm-profdata show --function."""

import json
import subprocess
from pathlib import Path

from measure import (
    HEATLENS,
    SQLITE,
    WORKLOADS,
    Command,
    empty_cache,
    median,
    report,
    report_limit,
    run,
)

LARGE = WORKLOADS / "large"
FUNCTION = "sqlite3VdbeExec"


def query(profile: Path) -> Command:
    return [HEATLENS, "function", FUNCTION, "--profile", profile]


def line_counts(profile: Path) -> list[tuple[int, int]]:
    command = [
        HEATLENS,
        "annotate",
        "sqlite3.c",
        "--json",
        "--binary",
        "lines",
        "--profile",
        profile,
    ]
    lines = json.loads(subprocess.check_output(command, cwd=SQLITE))["lines"]
    return [(line["line"], line["count"]) for line in lines]


def main() -> None:
    for name in "flat-4000.prof", "flat-1000.afdo", "cs-500.afdo":
        large, small = LARGE / name, SQLITE / f"lines-{name.split('-')[0]}.prof"
        show = ["llvm-profdata-22", "show", "--sample", f"--function={FUNCTION}", large]
        # The text profile takes LLVM minutes, so that is read once.
        rounds = [
            (median(query(large), before=empty_cache), run(show))
            for _ in range(1 if name.endswith(".prof") else 3)
        ]
        rounds.sort(key=lambda pair: pair[0].seconds / pair[1].seconds)
        ours, peer = rounds[len(rounds) // 2]
        report(f"{name}, empty cache, time", ours.seconds, peer.seconds, "s", 1 / 15)
        report(f"{name}, empty cache, memory", ours.megabytes, peer.megabytes, "MB", 1 / 4)
        run(query(small))
        warm, base = median(query(large), runs=21), median(query(small), runs=21)
        report(f"{name}, indexed, against the small one", warm.seconds, base.seconds, "s", 1.5)
        report_limit(f"{name}, indexed, memory", warm.megabytes, "MB", 100)
        print("  the same counts as the small one:", line_counts(large) == line_counts(small))
    for tenth, whole in ("flat-400.prof", "flat-4000.prof"), ("cs-50.afdo", "cs-500.afdo"):
        costs = [
            median([HEATLENS, "index", "--profile", LARGE / name], before=empty_cache)
            for name in (whole, tenth)
        ]
        growth = round((LARGE / whole).stat().st_size / (LARGE / tenth).stat().st_size, 1)
        report(
            f"indexing {whole} against {tenth}, time",
            costs[0].seconds,
            costs[1].seconds,
            "s",
            growth,
        )
        report("the same, memory", costs[0].megabytes, costs[1].megabytes, "MB", growth)
