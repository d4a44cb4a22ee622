"""What `record` costs on the JSON workload, beside `perf record --call-graph dwarf`."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from measure import HEATLENS, SCRATCH, WORKLOADS, Command, empty_cache, report, report_limit, run

PROGRAM = WORKLOADS / "json/lines"
# Four to five seconds on a Zen 5.
ROUNDS = 20
OURS: Command = [HEATLENS, "record", "-o", "ours.data", "--"]
PERF: Command = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "1000"]
PEER: Command = [*PERF, "--call-graph", "dwarf", "-o", "peer.data", "--"]


@dataclass
class Timing:
    program: float
    afterwards: float


def timed(launcher: Command, rounds: int) -> Timing:
    """A shell notes when the program starts and ends, which leaves out the recorder's own start."""
    script = 'start=$EPOCHREALTIME; "$0" "$1" >/dev/null; echo "$start $EPOCHREALTIME" >times'
    run([*launcher, "env", "LC_ALL=C", "bash", "-c", script, PROGRAM, str(rounds)], cwd=SCRATCH)
    answered = time.time()
    start, end = map(float, (SCRATCH / "times").read_text().split())
    return Timing(end - start, answered - end)


def compare_overhead() -> None:
    """The machine's speed drifts, so each short run is set against the plain ones around it."""
    ours, peer = [], []
    before = timed([], ROUNDS).program
    for _ in range(25):
        recorded, by_perf = timed(OURS, ROUNDS).program, timed(PEER, ROUNDS).program
        after = timed([], ROUNDS).program
        ours.append(2 * recorded / (before + after))
        peer.append(2 * by_perf / (before + after))
        before = after
    report("time under record, against alone", statistics.median(ours), 1, "", 1.03)
    print(f"  under perf it takes {statistics.median(peer):.3f} of the time alone")


def compare_size_and_answer() -> None:
    waits = []
    for _ in range(5):
        empty_cache()
        waits.append(timed(OURS, 40).afterwards)
    report_limit(
        "the answer after the program's end, empty cache", statistics.median(waits), "s", 0.3
    )
    timed(PEER, 40)
    ours, peer = ((SCRATCH / name).stat().st_size / 1e6 for name in ("ours.data", "peer.data"))
    report("the file, against perf's", ours, peer, "MB", 1 / 20)


def compare_memory() -> None:
    """The resident memory of one recorder, after one minute and after ten."""
    command = [*OURS, "timeout", "605", PROGRAM, "1000000"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=SCRATCH, stdout=quiet, stderr=quiet) as recorder:
        sizes = []
        for seconds in 60, 540:
            time.sleep(seconds)
            status = Path(f"/proc/{recorder.pid}/status").read_text()
            sizes.append(int(status.split("VmRSS:")[1].split()[0]) / 1000)
    report("memory after 600 s, against 60 s", sizes[1], sizes[0], "MB", 1.05)


def main() -> None:
    compare_size_and_answer()
    compare_overhead()
    compare_memory()
