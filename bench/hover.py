"""The first hover on sqlite3.c from an empty cache, against clang -fsyntax-only."""

import random
import time
from functools import partial

from measure import SQLITE, empty_cache, in_turn, milliseconds, percentile99, report, report_limit
from measure import run, start_server

SOURCE = SQLITE / "sqlite3.c"


def first_hover(route: dict[str, str], counts: dict[int, int], later: list[float]) -> float:
    """Adds the milliseconds of a thousand more hovers to `later`."""
    hottest = max(counts, key=counts.__getitem__)
    empty_cache()
    start = time.perf_counter()
    client = start_server(SQLITE, profile="lines-cs.prof", **route)
    client.open(SOURCE)
    client.until(lambda: f"{counts[hottest]:,}" in client.hover(SOURCE, hottest))
    seconds = time.perf_counter() - start
    for line in random.Random(len(later)).choices(list(counts), k=1000):
        later.append(milliseconds(partial(client.hover, SOURCE, line)))
    client.close()
    return seconds


def main() -> None:
    rows = [row.split("\t") for row in (SQLITE / "lines-cs.expected.tsv").read_text().splitlines()]
    counts = {int(line): int(count) for name, line, count in rows if name == SOURCE.name}
    for name, route, most in (
        ("with a binary", {"binary": "lines"}, 1.0),
        ("without a binary", {"compileCommandsDir": "lines.db"}, 1.5),
    ):
        later: list[float] = []
        ours, peer = in_turn(
            partial(first_hover, route, counts, later),
            lambda: run(["clang-22", "-fsyntax-only", SOURCE]).seconds,
            runs=9,
        )
        report(f"first right hover, {name}", ours, peer, "s", most)
        report_limit("later hovers, 99th percentile", percentile99(later), "ms", 5)
