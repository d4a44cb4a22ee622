"""The visible file among 40 that open at once, and a second code generation."""

import re
import subprocess
import time
from pathlib import Path

from measure import HEATLENS, SCRATCH, SQLITE, empty_cache, in_turn, report, run, start_server

FILES = 40
SOURCE = "#include <regex>\n#include <iostream>\nint work{0}(int x) {{\n  return x * {0};\n}}\n"
SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}


def write_project(root: Path) -> list[Path]:
    root.mkdir()
    numbers = range(10, 10 + FILES)
    (root / "app.prof").write_text("".join(f"_Z6work{n}i:100:0\n 1: 100\n" for n in numbers))
    (root / "compile_flags.txt").write_text("-O2\n-std=c++20\n")
    for number in numbers:
        (root / f"f{number}.cpp").write_text(SOURCE.format(number))
    return sorted(root.glob("*.cpp"))


def seconds_to_heat(opened: int) -> float:
    """The file that is asked about is opened last, behind all others."""
    empty_cache()
    files = write_project(SCRATCH / "project")[:opened]
    client = start_server(SCRATCH / "project")
    client.folder()
    start = time.perf_counter()
    for file in files:
        client.open(file)
    counts = client.counts(files[-1])
    seconds = time.perf_counter() - start
    client.close()
    assert counts == {4: 100}, counts
    return seconds


def seconds_to_generate_again(function: str) -> float:
    """The replay's last job tries the other decisions, and the log has its time."""
    inputs = ["-p", "lines.db", "--profile", "lines-cs.prof", "--log-level", "info"]
    command = [str(HEATLENS), "evictions", "sqlite3.c", "--function", function, "--replay", *inputs]
    log = subprocess.run(command, cwd=SQLITE, capture_output=True, text=True, check=True).stderr
    number, unit = re.findall(rf"generate-code took ([\d.]+) (\w+): {function} of", log)[-1]
    return float(number) * SECONDS[unit]


def main() -> None:
    crowded, alone = in_turn(lambda: seconds_to_heat(FILES), lambda: seconds_to_heat(1), runs=7)
    report(f"heat of the visible file among {FILES}, against alone", crowded, alone, "s", 1.5)
    flags = ["-O2", "-g", "-fdebug-info-for-profiling"]
    clang = run(["clang-22", *flags, "-c", "sqlite3.c", "-o", SCRATCH / "peer.o"]).seconds
    again = seconds_to_generate_again("sqlite3BtreeIndexMoveto")
    report("sqlite3BtreeIndexMoveto with other decisions", again, clang, "s", 1 / 20)
