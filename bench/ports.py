"""A function's table in a running server, against llvm-objdump and llvm-mca."""

import json
import subprocess
import time
from functools import partial

from measure import (
    HEATLENS,
    SCRATCH,
    SQLITE,
    Command,
    in_turn,
    milliseconds,
    percentile99,
    report,
    report_limit,
    run,
    start_server,
)

CPUS = ["haswell", "alderlake", "znver4", "icelake-server", "znver2"]


def seconds_of(*commands: Command) -> float:
    return sum(run(command).seconds for command in commands)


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
        dump = ["llvm-objdump-22", f"--disassemble-symbols={name}", "--line-numbers", "lines"]
        mca = ["llvm-mca-22", "-mcpu=skylake", SCRATCH / "function.s"]
        params = {
            "textDocument": {"uri": source.as_uri()},
            "position": {"line": lines[name], "character": 0},
        }

        def table(cpu: str = "", params: dict = params) -> float:
            start = time.perf_counter()
            client.request("heatlens/instructionTable", {**params, "cpu": cpu})
            return time.perf_counter() - start

        table()
        tables = partial(seconds_of, dump, [*mca, "-instruction-tables"])
        report(f"{name}, against tables", *in_turn(table, tables, runs=15), "s", 1 / 10)
        cpus = iter(CPUS)
        new_cpu = in_turn(lambda: table(next(cpus)), partial(seconds_of, dump, mca), runs=len(CPUS))
        report("on a new CPU, against a simulation", *new_cpu, "s", 1 / 10)
        for cpu in "broadwell", "znver3", "btver2":
            request = client.start("heatlens/instructionTable", {**params, "cpu": cpu})
            while request not in client.replies:
                spent = milliseconds(lambda: client.hover(source, hot))
                # The last one also waits for this script to parse the table.
                hovers += [spent] * (request not in client.replies)
            client.finish(request)
    report_limit("hovers meanwhile, 99th percentile", percentile99(hovers), "ms", 5)
    client.close()
