"""100,000 mixed requests with edits, cancellations, profile swaps and killed workers."""

import contextlib
import os
import random
import shutil
import signal
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from generated import generate
from measure import PROJECT, SCRATCH, percentile99, report, report_limit, start_server

# measure puts tests/support on the path.
# isort: split
from processes import children_of, resident_bytes

REQUESTS = 100_000
MOST_IN_FLIGHT = 8
MOST_OPEN = 20
GENERATED_FILES = 3000
REQUESTS_PER_VISIT = 30
REQUESTS_PER_SWAP = 5000
REQUESTS_PER_SEARCH_FOR_WORKERS = 100
# The errors that a valid request may get.
OUTCOMES = {-32800: "cancellations", -32803: "refusals"}

Request = tuple[str, dict[str, Any]]


def command(name: str, /, **argument: object) -> Request:
    return "workspace/executeCommand", {"command": f"heatlens.{name}", "arguments": [argument]}


class Soak:
    def __init__(self, root: Path) -> None:
        self.rng = random.Random(1)
        self.profile = next(root.glob("*.prof"))
        self.original = self.profile.read_text()
        rows = [row.split("\t") for row in (root / "expected.tsv").read_text().splitlines()]
        self.counts = {(root / name, int(line)): int(count) for name, line, count in rows}
        every_file = sorted({file for file, _ in self.counts})
        self.files, self.closed = every_file[:MOST_OPEN], every_file[MOST_OPEN:]
        self.places = [place for place in self.counts if place[0] in self.files]
        self.inserted: dict[Path, int] = {}
        self.in_flight: list[int] = []
        self.hovers: list[float] = []
        self.memory: list[int] = []
        self.events: Counter[str] = Counter()
        self.client = start_server(root, profile=self.profile.name)

    def run(self) -> None:
        for file in self.files:
            self.client.open(file)
        self.check_counts()
        for number in range(REQUESTS):
            if number % REQUESTS_PER_SWAP == 0:
                self.swap_profile()
            if number % REQUESTS_PER_SEARCH_FOR_WORKERS == 0:
                self.kill_a_worker()
                self.memory.append(resident_bytes(self.client.process.pid))
            if number % REQUESTS_PER_VISIT == 0 and self.closed:
                self.visit_next_file()
            self.step()
        while self.in_flight:
            self.collect(self.in_flight.pop())
        self.restore()
        self.check_counts()
        self.client.request("shutdown")
        self.client.notify("exit")
        with contextlib.suppress(EOFError, BrokenPipeError):
            self.client.wait(lambda: False)
        if self.client.replies:
            sys.exit(f"These requests were answered twice: {list(self.client.replies)}")
        if status := self.client.process.wait():
            sys.exit(f"The server ended with status {status}")

    def step(self) -> None:
        file, line = self.rng.choice(self.places)
        if self.rng.random() < 0.1:
            self.edit(file, line)
        method, params = self.choose_request(file, line)
        start = time.perf_counter()
        request = self.client.start(method, params)
        if method == "textDocument/hover":
            self.collect(request)
            self.hovers.append((time.perf_counter() - start) * 1000)
            return
        self.in_flight.append(request)
        if self.rng.random() < 0.1:
            self.client.notify("$/cancelRequest", {"id": self.rng.choice(self.in_flight)})
        if len(self.in_flight) > MOST_IN_FLIGHT:
            self.collect(self.in_flight.pop(0))

    def choose_request(self, file: Path, line: int) -> Request:
        position = {"line": line - 1, "character": self.rng.randrange(40)}
        document = {"textDocument": {"uri": file.as_uri()}}
        here = {**document, "position": position}
        below = {**document, "range": {"start": position, "end": {"line": 999, "character": 0}}}
        direction = self.rng.choice(["callers", "callees"])
        weighted: list[tuple[float, Request]] = [
            (55, ("textDocument/hover", here)),
            (10, ("textDocument/inlayHint", below)),
            (8, ("textDocument/codeLens", document)),
            (8, ("textDocument/codeAction", below)),
            (8, ("heatlens/fileHeat", document)),
            (3, ("heatlens/status", {})),
            (3, ("heatlens/contexts", here)),
            (2, ("heatlens/calls", {"path": ["main"], "direction": direction})),
            (1, ("heatlens/instructionTable", here)),
            (0.5, ("heatlens/hottest", {"limit": 10})),
            (0.5, ("heatlens/flameGraph", {})),
            (0.5, ("heatlens/previewReaggregation", {"threshold": 5000})),
            (0.5, command("openFrame", name="main")),
            (0.05, command("pinContext", frames=[{"name": "main"}])),
            (0.05, command("unpinContext")),
            (0.02, command("reaggregateColdContexts", depth=2, threshold=5000)),
            (0.02, command("undoReaggregation")),
        ]
        weights, requests = zip(*weighted, strict=True)
        return self.rng.choices(requests, weights)[0]

    def collect(self, request: int) -> None:
        """A request that is never answered ends the run with a time-out."""
        self.client.wait(lambda: request in self.client.replies)
        self.client.messages.clear()
        error = self.client.replies.pop(request).get("error")
        if error and error["code"] not in OUTCOMES:
            sys.exit(f"A request failed: {error}")
        self.events["results" if not error else OUTCOMES[error["code"]]] += 1

    def edit(self, file: Path, line: int) -> None:
        """Inserts a line or takes it out again, so that files do not grow."""
        self.events["edits"] += 1
        if at := self.inserted.pop(file, None):
            self.client.edit(file, (at, 0), (at + 1, 0), "")
        else:
            self.inserted[file] = line
            self.client.edit(file, (line, 0), (line, 0), "// é😀\n")

    def visit_next_file(self) -> None:
        self.events["visited files"] += 1
        old, new = self.files.pop(0), self.closed.pop(0)
        self.inserted.pop(old, None)
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": old.as_uri()}})
        self.closed.append(old)
        self.files.append(new)
        self.client.open(new)
        self.client.heat(new)
        self.places = [place for place in self.places if place[0] != old]
        self.places += [place for place in self.counts if place[0] == new]

    def swap_profile(self) -> None:
        """Each profile is new to the cache, so its files are mapped again, in workers."""
        self.events["profile swaps"] += 1
        count = self.events["profile swaps"]
        update = self.profile.with_name("update")
        update.write_text(f"{self.original}[elsewhere]:{count}:0\n 1: {count}\n")
        update.replace(self.profile)

    def kill_a_worker(self) -> None:
        workers = children_of(self.client.process.pid)
        if workers and self.rng.random() < 0.3:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.rng.choice(workers), signal.SIGKILL)
                self.events["killed workers"] += 1

    def restore(self) -> None:
        for file, line in list(self.inserted.items()):
            self.edit(file, line)
        self.client.command("unpinContext")
        self.client.command("reload")

    def check_counts(self) -> None:
        def shown() -> dict[tuple[Path, int], int]:
            counts = {file: self.client.counts(file) for file in self.files}
            return {(file, line): n for file in counts for line, n in counts[file].items()}

        self.client.until(lambda: shown() == {place: self.counts[place] for place in self.places})


def soak_in(root: Path) -> None:
    print(f"  {root.name}:")
    soak = Soak(root)
    try:
        soak.run()
    finally:
        soak.client.close()
    print(
        "  each request was answered once:", ", ".join(f"{n:,} {k}" for k, n in soak.events.items())
    )
    tenth = len(soak.memory) // 10
    early, late = (statistics.mean(soak.memory[at * tenth :][:tenth]) / 1e6 for at in (1, 9))
    report("memory, last tenth against second tenth", late, early, "MB", 1.1)
    report_limit("hovers, 99th percentile", percentile99(soak.hovers), "ms", 5)


def main() -> None:
    soak_in(Path(shutil.copytree(PROJECT / "examples/raytracer", SCRATCH / "raytracer")))
    generate(SCRATCH / "generated", GENERATED_FILES)
    soak_in(SCRATCH / "generated")
