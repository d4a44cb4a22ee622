"""The first hover on sqlite3.c from an empty cache, against clang -fsyntax-only."""

import random
import statistics
import time

from measure import (
    SQLITE,
    empty_cache,
    median,
    milliseconds,
    percentile99,
    report,
    report_limit,
    start_server,
)


def main() -> None:
    source = SQLITE / "sqlite3.c"
    rows = [row.split("\t") for row in (SQLITE / "lines-cs.expected.tsv").read_text().splitlines()]
    counts = {int(line): int(count) for name, line, count in rows if name == source.name}
    hottest = max(counts, key=counts.__getitem__)
    peer = median(["clang-22", "-fsyntax-only", source], runs=5)
    for name, route, most in (
        ("with a binary", {"binary": "lines"}, 1.0),
        ("without a binary", {"compileCommandsDir": "lines.db"}, 1.5),
    ):
        firsts, hovers = [], []
        for seed in range(5):
            empty_cache()
            start = time.perf_counter()
            client = start_server(SQLITE, profile="lines-cs.prof", **route)
            client.open(source)
            client.until(lambda: f"{counts[hottest]:,}" in client.hover(source, hottest))
            firsts.append(time.perf_counter() - start)
            for line in random.Random(seed).choices(list(counts), k=1000):
                hovers.append(milliseconds(lambda: client.hover(source, line)))
            client.close()
        report(f"first right hover, {name}", statistics.median(firsts), peer.seconds, "s", most)
        report_limit("later hovers, 99th percentile", percentile99(hovers), "ms", 5)
