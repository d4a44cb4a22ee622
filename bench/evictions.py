"""The analysis of sqlite3.c, against Clang compiling it."""

import json
import random
import time

from measure import (
    HEATLENS,
    SCRATCH,
    SQLITE,
    cold_seconds,
    empty_cache,
    in_turn,
    median,
    milliseconds,
    percentile99,
    report,
    report_limit,
    run,
    start_server,
)


def main() -> None:
    source = SQLITE / "sqlite3.c"
    command = json.loads((SQLITE / "lines.db/compile_commands.json").read_text())[0]["command"]
    clang = [*command.split(), "-o", SCRATCH / "peer.o"]
    ours = [
        HEATLENS,
        "evictions",
        "sqlite3.c",
        "-p",
        "lines.db",
        "--profile",
        "lines-cs.prof",
        "--json",
    ]
    peer, first = in_turn(lambda: run(clang).seconds, lambda: cold_seconds(ours), runs=3)
    report("first analysis", first, peer, "s", 1.2)
    report("repeat", median(ours).seconds, peer, "s", 1 / 50)

    empty_cache()
    client = start_server(
        SQLITE, profile="lines-cs.prof", binary="lines", compileCommandsDir="lines.db"
    )
    client.open(source)
    lines = list(client.counts(source))
    chance = random.Random(0)
    hovers = []
    while not client.sent("textDocument/publishDiagnostics"):
        hovers.append(milliseconds(lambda: client.hover(source, chance.choice(lines), 8)))
        time.sleep(0.005)
    report_limit("hovers meanwhile, 99th percentile", percentile99(hovers), "ms", 5)
    hovers = [
        milliseconds(lambda: client.hover(source, chance.choice(lines), 8)) for _ in range(3000)
    ]
    report_limit("hovers afterwards, 99th percentile", percentile99(hovers), "ms", 5)
    client.close()
