"""Heat for sqlite3.c from a recording, against a bare perf script; and false alarms of diff."""

import json
import subprocess
from pathlib import Path

from measure import HEATLENS, PROJECT, SCRATCH, SQLITE, WORKLOADS
from measure import cold_seconds, empty_cache, in_turn, median, report, report_limit, run

SAMPLES = 500_000
PAIRS = 10


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def record_sqlite(output: Path, rounds: int) -> int:
    """Returns the number of samples."""
    options = ["--quiet", "--no-bpf-event", "-N", "-e", "cpu-clock", "-F", "20000", "-g"]
    run(["perf", "record", *options, "-o", output, "--", SQLITE / "lines", str(rounds)])
    return count_samples(output)


def count_samples(recording: Path) -> int:
    return output_of("perf", "script", "-i", recording, "-G", "-F", "period").count("\n")


def recording_of(samples: int) -> Path:
    path = WORKLOADS / f"large/sqlite-{samples}.data"
    if not path.exists() or path.stat().st_mtime < (SQLITE / "lines").stat().st_mtime:
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(".partial")
        rounds = 2
        while (taken := record_sqlite(partial, rounds)) < samples:
            rounds = int(rounds * samples / taken * 1.03) + 1
        partial.replace(path)
    return path


def annotate(recording: Path) -> list[str | Path]:
    return [HEATLENS, "annotate", "sqlite3.c", "--json", "--profile", recording]


def time_heat() -> None:
    path = recording_of(SAMPLES)
    script = ["perf", "script", "-i", path, "-F", "ip,period"]
    ours, peer = in_turn(lambda: cold_seconds(annotate(path)), lambda: run(script).seconds, runs=9)
    what = f"all of sqlite3.c from {count_samples(path):,} samples"
    report(what, ours, peer, "s", 0.5)


def compare_memory() -> None:
    large, small = (
        median(annotate(recording_of(samples)), before=empty_cache).megabytes
        for samples in (SAMPLES, SAMPLES // 10)
    )
    report("memory against a tenth of the samples", large, small, "MB", 1.5)


def count_false_alarms() -> None:
    sources = sorted((PROJECT / "examples/raytracer").glob("*.cpp"))
    program, recording = SCRATCH / "raytracer", SCRATCH / "perf.data"
    flags = ["-std=gnu++20", "-O2", "-g", "-fno-omit-frame-pointer"]
    run(["clang++-22", *flags, *sources, "-o", program])
    alarms = 0
    for _ in range(PAIRS):
        for _ in range(2):
            run([HEATLENS, "record", "-o", recording, "--", program, "60"], cwd=SCRATCH)
        both = ["--base", f"{recording}.old", "--profile", str(recording)]
        result = json.loads(output_of(HEATLENS, "diff", "--json", *both))
        alarms += any(change["trend"] != "steady" for change in result["functions"] + result["lines"])
    print(f"  nothing significant in {PAIRS - alarms} of {PAIRS} pairs of recordings of one build")
    report_limit("pairs with a false alarm", alarms, "  ", 2)


def main() -> None:
    trial = ["perf", "record", "-N", "-e", "cpu-clock", "-o", SCRATCH / "trial.data", "true"]
    try:
        output_of(*trial)
    except (OSError, subprocess.CalledProcessError):
        print("  skipped: perf cannot record here")
        return
    time_heat()
    compare_memory()
    count_false_alarms()
