"""How many of real programs' loads and stores get a name, and how soon."""

import json
import socket
import subprocess
import time
from pathlib import Path

import programs
from measure import HEATLENS, SCRATCH, SQLITE, Command, in_turn, report, run

PROFILE = SCRATCH / "fields.data"


def report_named(name: str, folder: Path) -> None:
    command: Command = [HEATLENS, "fields", "--json", "--profile", PROFILE]
    answer = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    share = 1 - answer["unresolved"]
    verdict = "" if share >= 0.8 else "  MISSED"
    print(f"  {name}: {share:.0%} of loads and stores have a name (at least 80%){verdict}")


def memcached() -> None:
    folder = programs.memcached()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command: Command = [folder / "memcached", "-l", "127.0.0.1", "-p", str(port), "-u", "nobody"]
    load = f"memcslap --servers=127.0.0.1:{port} --concurrency=4 --execute-number=30000"
    with subprocess.Popen(command) as server:
        try:
            time.sleep(0.5)
            attach = ["--pid", str(server.pid), "--load", load, "--frequency", "10000"]
            run([HEATLENS, "record", "-o", PROFILE, *attach], cwd=SCRATCH)
        finally:
            server.terminate()
    report_named("memcached", folder)


def main() -> None:
    memcached()
    for make in programs.minisat, programs.lua, programs.sqlite:
        program = make()
        record: Command = [HEATLENS, "record", "-o", PROFILE, "--", *program.command]
        run(record, cwd=program.folder)
        report_named(program.name, program.folder)

    def first_answer() -> float:
        run([HEATLENS, "record", "-o", PROFILE, "--", *programs.sqlite().command])
        return run([HEATLENS, "fields", "--profile", PROFILE]).seconds

    parse = ["clang-22", "-fsyntax-only", "sqlite3.c"]
    ours, peer = in_turn(first_answer, lambda: run(parse, cwd=SQLITE).seconds, runs=3)
    report("SQLite's fields, against parsing it", ours, peer, "s", 1)
