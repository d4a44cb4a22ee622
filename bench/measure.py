"""Times commands and prints ratios."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.append(str(PROJECT / "tests/support"))

from lsp_client import Client  # noqa: E402

HEATLENS = PROJECT / "build/bin/heatlens"
WORKLOADS = Path(os.environ.get("HEATLENS_WORKLOADS", PROJECT / "build/workloads"))
SQLITE = WORKLOADS / "sqlite"
SCRATCH = PROJECT / "build/bench"
os.environ["XDG_CACHE_HOME"] = str(SCRATCH / "cache")
os.environ["XDG_DATA_HOME"] = str(SCRATCH / "data")

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def empty_cache() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)


def run(command: Command, cwd: Path = SQLITE) -> Cost:
    # A child of Python would start with Python's peak memory.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        done = subprocess.run(timed, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr.decode()}")
        return Cost(seconds, int(peak.read()) * 1024 / 1e6)


def median(command: Command, runs: int = 3, before: Callable[[], None] = lambda: None) -> Cost:
    costs = []
    for _ in range(runs):
        before()
        costs.append(run(command))
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


def in_turn(*measures: Callable[[], float], runs: int) -> list[float]:
    """The median of each. Taking turns lets a machine whose speed drifts treat all alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(values) for values in zip(*rounds, strict=True)]


def cold_seconds(command: Command) -> float:
    empty_cache()
    return run(command).seconds


def start_server(root: Path, **options: str) -> Client:
    client = Client([HEATLENS])
    client.initialize(root, **options)
    return client


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def percentile99(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=100)[-1]


def report(what: str, ours: float, peer: float, unit: str, most: float) -> None:
    """`most` is the largest ratio that meets the target."""
    ratio = ours / peer
    shown = f"1/{1 / ratio:.1f}" if ratio < 0.5 else f"{ratio:.2f}"
    target = f"1/{1 / most:.0f}" if most < 0.5 else f"{most:g}"
    verdict = "" if ratio <= most else "  MISSED"
    print(
        f"  {what:<50}{ours:9.3f} vs {peer:9.3f} {unit:<2} = {shown:>7} (at most {target}){verdict}",
        flush=True,
    )


def report_limit(what: str, value: float, unit: str, most: float) -> None:
    verdict = "" if value < most else "  MISSED"
    print(f"  {what:<50}{value:9.3f} {unit} (under {most:g}){verdict}", flush=True)
