"""What `tune` predicts, what is counted afterwards, and what the program gains."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import HEATLENS, PROJECT, SCRATCH, SQLITE, WORKLOADS, report_limit, run

LUA = Path(os.environ["HEATLENS_SHARED_DIR"]) / "workloads/lua"
FLAGS = ["-O2", "-g", f"-I{SQLITE}"]
UNSEEN = PROJECT / "tests/data/unseen"


@dataclass
class Workload:
    name: str
    compiler: str
    tuned: Path
    others: list[Path]
    training: list[str]
    # Other arguments, or another file with a `main`.
    unseen: list[str] | Path


def heatlens(folder: Path, command: str, *arguments: str | Path) -> Any:
    words = [str(word) for word in (HEATLENS, command, "--json", *arguments)]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def code_of(folder: Path, name: str) -> list[bytes]:
    dump = subprocess.check_output(["llvm-objdump-22", "-d", name], cwd=folder)
    return dump.splitlines()[3:]


def counted_ratio(folder: Path, names: set[str], arguments: list[str]) -> float:
    for program in ("default", "tuned"):
        heatlens(
            folder, "record", "--counts", "-o", f"{program}.data", "--", f"./{program}", *arguments
        )
    change = heatlens(folder, "diff", "--base", "default.data", "--profile", "tuned.data")
    rows = [row for row in change["functions"] if row["name"] in names]
    return float(
        sum(row["instructions"] for row in rows) / sum(row["baseInstructions"] for row in rows)
    )


def describe(race: Any) -> str:
    assert race["sameOutput"]
    return f"time {race['ratio']:.3f} ({race['low']:.3f} to {race['high']:.3f})"


def benchmark(work: Workload) -> None:
    folder = SCRATCH / work.name
    folder.mkdir(exist_ok=True)
    command = [work.compiler, *FLAGS, "-c", str(work.tuned)]
    entry = {"directory": str(folder), "file": str(work.tuned), "arguments": command}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    run([*command, "-o", "default.o"], cwd=folder)
    if work.others:
        run([work.compiler, *FLAGS, "-c", *work.others], cwd=folder)
    rest = [*(f"{other.stem}.o" for other in work.others), "-lm", "-Wl,--emit-relocs"]
    run([work.compiler, "default.o", *rest, "-o", "default"], cwd=folder)
    heatlens(folder, "record", "--counts", "--", "./default", *work.training)

    start = time.perf_counter()
    result = heatlens(
        folder,
        *("tune", work.tuned, "--profile", "perf.data", "-p", ".", "-o", "policy.json"),
        *("--link", " ".join([work.compiler, "{object}", *rest, "-o", "{output}"])),
        *("--run", " ".join(["{program}", *work.training]), "--emit-object", "predicted.o"),
    )
    report_limit(f"Tuning {work.name}", time.perf_counter() - start, "s", 300)
    tuned = [function for function in result["functions"] if function["tuned"]]
    if not tuned:
        print("    No policy beats the default.")
        return
    with_policy = [str(HEATLENS), "cc", "--policy", "policy.json", "--"]
    run([*with_policy, *command, "-o", "tuned.o"], cwd=folder)
    assert code_of(folder, "tuned.o") == code_of(folder, "predicted.o")
    run([work.compiler, "tuned.o", *rest, "-o", "tuned"], cwd=folder)

    names = {function["name"] for function in tuned}
    before, after = (
        sum(each[side]["instructions"] for each in tuned) for side in ("before", "after")
    )
    print(f"    {', '.join(function['displayName'][-40:] for function in tuned)}")
    print(
        f"    training: instructions {after / before:.3f} predicted, "
        f"{counted_ratio(folder, names, work.training):.3f} counted; {describe(result['timing'])}"
    )
    arguments = work.unseen if isinstance(work.unseen, list) else []
    if isinstance(work.unseen, Path):
        for side, launcher in (("default", []), ("tuned", with_policy)):
            inputs: list[str | Path] = [work.unseen, *([f"{side}.o"] if work.others else [])]
            run([*launcher, work.compiler, *FLAGS, *inputs, *rest[-2:], "-o", side], cwd=folder)
    race = heatlens(folder, "race", "./default", "./tuned", "--seconds", "20", "--", *arguments)
    counted = counted_ratio(folder, names, arguments)
    print(f"    unseen:   instructions {counted:.3f} counted; {describe(race)}", flush=True)


def main() -> None:
    run([LUA / "unpack", "lua"], cwd=SCRATCH)
    lua = SCRATCH / "lua"
    others = [path for path in sorted(lua.glob("*.c")) if path.stem != "lvm"]
    training, unseen = [str(LUA / "train.lua"), "20"], [str(UNSEEN / "script.lua"), "15"]
    benchmark(Workload("lua", "clang-22", lua / "lvm.c", others, training, unseen))
    benchmark(
        Workload(
            "sqlite",
            "clang-22",
            SQLITE / "sqlite3.c",
            [SQLITE / "driver.c"],
            ["1"],
            UNSEEN / "queries.c",
        )
    )
    benchmark(
        Workload(
            "json", "clang++-22", WORKLOADS / "json/driver.cpp", [], ["5"], UNSEEN / "documents.cpp"
        )
    )
