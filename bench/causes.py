"""Whether each part of a breakdown is what its knob saves, and how much of programs gets one."""

import itertools
import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import programs
from measure import HEATLENS, PROJECT, SCRATCH, Command, report, run

LOOPS = PROJECT / "tests/data/loops"
# In kibibytes: for the last cache, and for main memory.
SIZES = [4096, 131072]
# A cause is false if its knob saves less than the first, or if a knob of another saves the second.
LEAST_SAVING = 0.15
OVERRULING_SAVING = 0.65
KINDS_THAT_ARE_CAUSES = "allocator", "page-faults", "system-calls"


def heatlens(*words: str | Path, cwd: Path = SCRATCH) -> Any:
    command: Command = [HEATLENS, words[0], "--json", *words[1:]]
    return json.loads(subprocess.run(command, cwd=cwd, capture_output=True, check=True).stdout)


def judge(compiler: str, source: str, size: int) -> list[tuple[bool, bool]]:
    """For each copy of each loop: whether its cause is false, and whether its parts are close."""
    run([compiler, "-O2", "-g", LOOPS / source, "-o", "knobs"], cwd=SCRATCH)
    record: Command = [HEATLENS, "record", "--json", "--counts", "--", "./knobs", str(size)]
    printed = subprocess.run(record, cwd=SCRATCH, capture_output=True, text=True, check=True).stderr
    times = {name: float(taken) for name, taken in re.findall(r"(?m)^(\w+_\d\d) (\S+)$", printed)}
    verdicts = []
    for name, taken in times.items():
        found = [loop["measured"] for loop in heatlens("ports", name)["loops"]]
        measured = max(found, key=lambda each: each["share"])
        parts = measured.get("partShares", {})
        truth = {
            "memory": max(0.0, 1 - times[f"{name[:-2]}0{name[-1]}"] / taken),
            "branches": max(0.0, 1 - times[f"{name[:-1]}0"] / taken),
        }
        cause = measured["cause"]
        if cause in truth:
            is_false = truth[cause] < LEAST_SAVING
        else:
            is_false = cause != "unknown" and max(truth.values()) > OVERRULING_SAVING
        is_close = all(abs(parts.get(key, 0) - truth[key]) <= 0.2 for key in truth)
        if is_false or not is_close:
            figures = [f"{key} {parts.get(key, 0):.0%} for {truth[key]:.0%}" for key in truth]
            print(
                f"    {compiler} {size} {name}: {cause}{' FALSE' * is_false}; {', '.join(figures)}"
            )
        verdicts.append((is_false, is_close))
    return verdicts


def report_knobs(what: str, *sources: str) -> None:
    builds = itertools.product(("gcc", "clang-22"), sources, SIZES)
    verdicts = [each for build in builds for each in judge(*build)]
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


def is_users(loop: Any, program: programs.Program) -> bool:
    """A library's template is in the finding of its call."""
    return Path(loop["file"] or "/").is_relative_to(program.folder.resolve())


def has_cause(loop: Any) -> bool:
    """Page faults are a finding of their own."""
    return bool(loop["measured"]) and loop["measured"]["selfCause"] not in ("unknown", "kernel")


def report_program(program: programs.Program) -> None:
    profile = SCRATCH / f"{program.name}.data"
    plain = statistics.median(seconds_of(program.command, program.folder) for _ in range(3))
    record: Command = [HEATLENS, "record", "--counts", "-o", profile, "--", *program.command]
    report(f"{program.name}: record --counts", seconds_of(record, program.folder), plain, "s", 10)
    findings = heatlens("findings", "--limit", "0", "--profile", profile, cwd=program.folder)
    loops = heatlens("loops", "--profile", profile, cwd=program.folder)["loops"]
    share = sum(loop["share"] for loop in loops if is_users(loop, program) and has_cause(loop))
    for each in findings["findings"]:
        is_known_call = each["kind"] == "call" and each["cause"] not in (None, "unknown")
        share += each["share"] * (is_known_call or each["kind"] in KINDS_THAT_ARE_CAUSES)
    verdict = "" if share >= 0.8 else "  MISSED"
    print(f"  {program.name}: {share:.0%} of the time has a cause (at least 80%){verdict}")
    print(f"    {findings['findings'][0]['share']:.0%} {findings['findings'][0]['summary']}")


def main() -> None:
    report_knobs("The loops that it was developed on", "knobs.c", "more_knobs.c")
    report_knobs("The loops that were written afterwards", "last_knobs.c")
    for make in programs.minisat, programs.brotli, programs.jsoncpp, programs.lua, programs.sqlite:
        report_program(make())
