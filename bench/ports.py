"""A function's table in a running server, against llvm-objdump and llvm-mca."""

import json
import statistics
import subprocess
import time

from measure import (
    HEATLENS,
    SCRATCH,
    SQLITE,
    median,
    milliseconds,
    percentile99,
    report,
    report_limit,
    start_server,
)

CPUS = ["haswell", "alderlake", "znver4", "icelake-server", "znver2"]


def main() -> None:
    source = SQLITE / "sqlite3.c"
    client = start_server(
        SQLITE, profile="lines-cs.prof", binary="lines", cpu="skylake", evictions=False
    )
    client.open(source)
    lines = {function["name"]: function["line"] for function in client.heat(source)["functions"]}
    hot = next(iter(client.counts(source)))
    hovers = []
    for name in "sqlite3VdbeExec", "sqlite3BtreeIndexMoveto":
        inputs = ["--binary", "lines", "--profile", "lines-cs.prof", "--json"]
        rows = json.loads(subprocess.check_output([HEATLENS, "ports", name, *inputs], cwd=SQLITE))[
            "instructions"
        ]
        (SCRATCH / "function.s").write_text("".join(row["text"] + "\n" for row in rows))
        dump = median(
            ["llvm-objdump-22", f"--disassemble-symbols={name}", "--line-numbers", "lines"]
        ).seconds
        mca = ["llvm-mca-22", "-mcpu=skylake", SCRATCH / "function.s"]
        tables, simulation = median([*mca, "-instruction-tables"]).seconds, median(mca).seconds
        params = {
            "textDocument": {"uri": source.as_uri()},
            "position": {"line": lines[name], "character": 0},
        }

        def table(cpu: str = "", params: dict = params) -> float:
            start = time.perf_counter()
            client.request("heatlens/instructionTable", {**params, "cpu": cpu})
            return time.perf_counter() - start

        table()
        report(
            f"{name}, against -instruction-tables",
            statistics.median(table() for _ in range(9)),
            dump + tables,
            "s",
            1 / 10,
        )
        report(
            "on a new CPU, against a simulation",
            statistics.median(map(table, CPUS)),
            dump + simulation,
            "s",
            1 / 10,
        )
        for cpu in "broadwell", "znver3", "btver2":
            request = client.start("heatlens/instructionTable", {**params, "cpu": cpu})
            while request not in client.replies:
                spent = milliseconds(lambda: client.hover(source, hot))
                # The last one also waits for this script to parse the table.
                hovers += [spent] * (request not in client.replies)
            client.finish(request)
    report_limit("hovers meanwhile, 99th percentile", percentile99(hovers), "ms", 5)
    client.close()
