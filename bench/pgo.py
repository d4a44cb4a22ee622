"""What a profile from `record --branches` gains, against instrumented PGO; and what it costs."""

import json
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import programs
from measure import HEATLENS, SCRATCH, SQLITE, WORKLOADS, in_turn, report, run

LUA = Path(os.environ["HEATLENS_SHARED_DIR"]) / "workloads/lua"
PROFILING = ["-g", "-fpseudo-probe-for-profiling", "-funique-internal-linkage-names"]


@dataclass
class Workload:
    name: str
    compile: list[str | Path]
    arguments: list[str]

    def build(self, kind: str, *flags: str) -> Path:
        program = SCRATCH / f"{self.name}-{kind}"
        run([*self.compile, "-O2", *flags, "-lm", "-o", program], cwd=SCRATCH)
        return program


def heatlens(command: str, *arguments: str | Path) -> Any:
    words = [str(word) for word in (HEATLENS, command, "--json", *arguments)]
    done = subprocess.run(words, cwd=SCRATCH, capture_output=True, check=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def gains_of(work: Workload, pool: ThreadPoolExecutor) -> list[float]:
    """Instrumented, traced, and traced with a tenth of the contexts."""
    raw, counted = SCRATCH / f"{work.name}.raw", SCRATCH / f"{work.name}.profdata"
    instrumenting = pool.submit(work.build, "counting", f"-fprofile-generate={raw}")
    plain = pool.submit(work.build, "plain", *PROFILING).result()
    # MiniSat's status tells its answer.
    subprocess.run(
        [instrumenting.result(), *work.arguments], stdout=subprocess.DEVNULL, check=False
    )
    run(["llvm-profdata-22", "merge", raw, "-o", counted])

    traced, tenth = SCRATCH / f"{work.name}.afdo", SCRATCH / f"{work.name}-tenth.afdo"
    made = heatlens(
        "record", "--branches", "--repeat", "3", "-o", traced, "--", plain, *work.arguments
    )
    print(
        f"  {work.name}: {made['samples'] / made['seconds']:,.0f} samples a second (at least 500)"
    )
    summary = made["profile"]
    budget = max(summary["contexts"] // 10, summary["functions"])
    heatlens("reaggregate", "--profile", traced, "--max-contexts", str(budget), "-o", tenth)
    print(f"  {work.name}: {summary['contexts']:,} contexts, re-aggregated to {budget:,}")
    builds = [
        pool.submit(work.build, "instrumented", f"-fprofile-use={counted}"),
        pool.submit(work.build, "traced", *PROFILING, f"-fprofile-sample-use={traced}"),
        pool.submit(work.build, "tenth", *PROFILING, f"-fprofile-sample-use={tenth}"),
    ]
    results = [build.result() for build in builds]
    races = [
        heatlens("race", plain, program, "--seconds", "15", "--", *work.arguments)
        for program in results
    ]
    assert all(race["sameOutput"] for race in races)
    for kind, race in zip(["instrumented", "traced", "with a tenth"], races, strict=True):
        interval = (
            f"{1 - race['high']:.1%} to {1 - race['low']:.1%} with 95%"
            if race["high"]
            else "too few rounds for an interval"
        )
        print(f"  {work.name}, {kind}: saves {1 - race['ratio']:.1%} ({interval})")
    return [100 * (1 - race["ratio"]) for race in races]


def time_overhead() -> None:
    command = [str(SQLITE / "lines"), "2"]

    def traced() -> float:
        return float(
            heatlens("record", "--branches", "--overhead", "10", "--", *command)["seconds"]
        )

    ours, plain = in_turn(traced, lambda: run(command).seconds, runs=9)
    report("SQLite with --overhead 10, against alone", ours, plain, "s", 1.12)


def minisat() -> Workload:
    folder = programs.minisat().folder
    names = "core/Main.cc", "core/Solver.cc", "utils/Options.cc", "utils/System.cc"
    flags = ["-std=c++98", "-w", "-DNDEBUG", "-D__STDC_FORMAT_MACROS", "-D__STDC_LIMIT_MACROS"]
    sources = [folder / "minisat" / name for name in names]
    compile: list[str | Path] = ["clang++-22", *flags, f"-I{folder}", *sources, "-lz"]
    return Workload("minisat", compile, ["-verb=0", str(folder / "hard.cnf")])


def brotli() -> Workload:
    folder = programs.brotli().folder
    sources = [path for path in sorted(folder.glob("c/*/*.c")) if path.parent.name != "fuzz"]
    compile: list[str | Path] = ["clang-22", "-w", f"-I{folder}/c/include", *sources]
    return Workload("brotli", compile, ["-c", str(folder / "text")])


def workloads() -> list[Workload]:
    run([LUA / "unpack", "lua"], cwd=SCRATCH)
    lua = sorted((SCRATCH / "lua").glob("*.c"))
    return [
        minisat(),
        brotli(),
        Workload("sqlite", ["clang-22", SQLITE / "sqlite3.c", SQLITE / "driver.c"], ["2"]),
        Workload("json", ["clang++-22", WORKLOADS / "json/driver.cpp"], ["10"]),
        Workload("lua", ["clang-22", "-DLUA_USE_POSIX", *lua], [str(LUA / "train.lua"), "30"]),
    ]


def main() -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        gains = {work.name: gains_of(work, pool) for work in workloads()}
    means = [statistics.mean(column) for column in zip(*gains.values(), strict=True)]
    for name, (peer, ours, tenth) in {**gains, "mean": means}.items():
        verdict = "" if ours >= (peer if name == "mean" else 0) else "  MISSED"
        saved = f"saves {ours:.1f}%, with a tenth {tenth:.1f}%"
        print(f"  {name:<7} {saved}; instrumented {peer:.1f}%{verdict}")
    time_overhead()
