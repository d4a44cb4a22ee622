"""Whether each part of a breakdown is what its knob saves, and how much of real programs gets one."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import programs
from measure import HEATLENS, PROJECT, SCRATCH, Command, report, run

LOOPS = PROJECT / "tests/data/loops"
CACHED = 16
# In kibibytes: for the first cache, the last one, and main memory.
SIZES = [CACHED, 4096, 131072]
PLAIN_RUNS = 3

Setting = tuple[int, int]


def heatlens(*words: str | Path, cwd: Path = SCRATCH) -> Any:
    command: Command = [HEATLENS, words[0], "--json", *words[1:]]
    return json.loads(subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout)


def times_of(settings: list[Setting]) -> dict[Setting, dict[str, float]]:
    """The settings take turns, since the machine's speed drifts."""
    runs: dict[Setting, dict[str, list[float]]] = {setting: {} for setting in settings}
    for _ in range(PLAIN_RUNS):
        for setting in settings:
            printed = subprocess.check_output(["./knobs", *map(str, setting)], cwd=SCRATCH, text=True)
            for name, taken in map(str.split, printed.splitlines()):
                runs[setting].setdefault(name, []).append(float(taken))
    return {
        setting: {name: statistics.median(all) for name, all in loops.items()}
        for setting, loops in runs.items()
    }


def judge(compiler: str, source: str) -> list[tuple[bool, bool]]:
    """For each loop and setting: whether its cause is false, and whether its parts are close."""
    run([compiler, "-O2", "-g", LOOPS / source, "-o", "knobs"], cwd=SCRATCH)
    times = times_of([(size, is_random) for size in SIZES for is_random in (0, 1)])
    verdicts = []
    for (size, is_random), loops in times.items():
        heatlens("record", "--counts", "--", "./knobs", str(size), str(is_random))
        for name, taken in loops.items():
            found = [loop["measured"] for loop in heatlens("ports", name)["loops"]]
            measured = max(found, key=lambda each: each["share"])
            parts = measured.get("partShares", {})
            truth = {
                "memory": max(0.0, 1 - times[CACHED, is_random][name] / taken),
                "branches": max(0.0, 1 - times[size, 0][name] / taken),
            }
            cause = measured["cause"]
            is_false = truth[cause] < 0.15 if cause in truth else max(truth.values()) > 0.65
            is_false &= cause != "unknown"
            is_close = all(abs(parts.get(key, 0) - truth[key]) <= 0.2 for key in truth)
            if is_false or not is_close:
                figures = [f"{key} {parts.get(key, 0):.0%} for {truth[key]:.0%}" for key in truth]
                print(f"    {compiler} {name} {size} {is_random}: {cause}; {', '.join(figures)}")
            verdicts.append((is_false, is_close))
    return verdicts


def report_knobs(what: str, source: str) -> None:
    verdicts = [each for compiler in ("gcc", "clang-22") for each in judge(compiler, source)]
    false, close = map(sum, zip(*verdicts, strict=True))
    verdict = "" if false == 0 and close >= 0.9 * len(verdicts) else "  MISSED"
    print(
        f"  {what}: {false} false causes (0); parts within 20 points in {close} of "
        f"{len(verdicts)} (9 of 10){verdict}",
        flush=True,
    )


def seconds_of(command: Command, folder: Path) -> float:
    """MiniSat's status tells its answer, so no status is a failure here."""
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return time.perf_counter() - start


def report_program(program: programs.Program) -> None:
    profile = SCRATCH / f"{program.name}.data"
    plain = statistics.median(seconds_of(program.command, program.folder) for _ in range(3))
    record: Command = [HEATLENS, "record", "--counts", "-o", profile, "--", *program.command]
    report(f"{program.name}: record --counts", seconds_of(record, program.folder), plain, "s", 10)
    findings = heatlens("findings", "--limit", "0", "--profile", profile, cwd=program.folder)
    loops = heatlens("loops", "--profile", profile, cwd=program.folder)["loops"]
    measured = [loop["measured"] for loop in loops if loop["measured"]]
    share = sum(each["selfShare"] for each in measured if each["selfCause"] not in ("unknown", "kernel"))
    named = ("allocator", "page-faults", "system-calls")
    share += sum(each["share"] for each in findings["findings"] if each["kind"] in named)
    verdict = "" if share >= 0.8 else "  MISSED"
    print(f"  {program.name}: {share:.0%} of the time has a cause (at least 80%){verdict}")
    print(f"    {findings['findings'][0]['share']:.0%} {findings['findings'][0]['summary']}")


def main() -> None:
    report_knobs("The loops that it was developed on", "knobs.c")
    report_knobs("The loops that were written afterwards", "more_knobs.c")
    for make in programs.minisat, programs.brotli, programs.jsoncpp, programs.lua, programs.sqlite:
        report_program(make())
