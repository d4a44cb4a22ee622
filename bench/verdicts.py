"""How often `race` and `diff --fail-slower 10` are wrong, alone and beside a busy loop."""

import json
import subprocess
from collections.abc import Callable

from measure import HEATLENS, SCRATCH, report_limit, run

PAIRS = 20
PROGRAM = """
#define WORK(name, shift) __attribute__((noinline)) unsigned long name(unsigned long x, long n) { \\
  while (n--) x = x * 6364136223846793005UL + (x >> shift); return x; }
WORK(load, 33) WORK(solve, 31) WORK(store, 29)
int main(void) {
  unsigned long x = 1;
  for (int i = 0; i < 100; i++)
    x = store(solve(load(x, 1500 * ALL), 70 * SOLVE * ALL), 1500 * ALL);
  return x == 1;
}
"""


def build(name: str, solve: int = 100, everything: int = 100) -> None:
    (SCRATCH / "a.c").write_text(PROGRAM)
    sizes = [f"-DSOLVE={solve}", f"-DALL={everything}"]
    run(["clang-22", "-O2", "-g", *sizes, "a.c", "-o", name], cwd=SCRATCH)


def race(other: str) -> str:
    command = [str(HEATLENS), "race", "--json", "./base", f"./{other}"]
    return str(json.loads(subprocess.check_output(command, cwd=SCRATCH))["verdict"])


def gate_fails(other: str) -> bool:
    for name in "base", other:
        run([HEATLENS, "record", "--repeat", "5", "--", f"./{name}"], cwd=SCRATCH)
    command = [str(HEATLENS), "diff", "--profile", "perf.data", "--fail-slower", "10"]
    return subprocess.run(command, cwd=SCRATCH, capture_output=True, check=False).returncode != 0


def count(what: str, is_wrong: Callable[[], bool], most: int) -> None:
    report_limit(f"{what}, of {PAIRS}", sum(is_wrong() for _ in range(PAIRS)), "  ", most + 1)


def count_all(setting: str) -> None:
    print(f"  {setting}:")
    count("race: false alarms", lambda: race("same") != "no clear difference", 1)
    count("race: a slowdown of 3% missed", lambda: race("slightly") != "slower", 2)
    count("gate: false alarms", lambda: gate_fails("same"), 1)
    count("gate: the main function's 30% missed", lambda: not gate_fails("slower"), 2)


def main() -> None:
    build("base")
    build("same")
    build("slightly", everything=103)
    build("slower", solve=130)
    count_all("idle")
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
        try:
            count_all("beside a busy loop")
        finally:
            busy.kill()
