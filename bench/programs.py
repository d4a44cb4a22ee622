"""Real programs from Debian's sources, each built in its own way, with some work to do."""

import json
import os
import random
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from measure import HEATLENS, PROJECT, SCRATCH, SQLITE, WORKLOADS, Command, run

SHARED = Path(os.environ.get("HEATLENS_SHARED_DIR", ""))


@dataclass
class Program:
    name: str
    folder: Path
    command: list[str]


def built(package: str, program: str, script: str) -> Path:
    folder = WORKLOADS / package
    if not (folder / program).exists():
        run([SHARED / "tools/debian-source", package, folder], cwd=PROJECT)
        run(["sh", "-c", script], cwd=folder)
    return folder


def write_formula(path: Path, seed: int, variables: int = 245) -> None:
    """Random 3-SAT at the ratio where it is hardest."""
    chance = random.Random(seed)
    clauses = [
        " ".join(str(chance.choice((v, -v))) for v in chance.sample(range(1, variables + 1), 3))
        for _ in range(int(variables * 4.4))
    ]
    path.write_text(f"p cnf {variables} {len(clauses)}\n" + "".join(f"{c} 0\n" for c in clauses))


# Today's compilers refuse a default argument in a friend's declaration.
MEND_MINISAT = (
    "sed -i '/friend Lit mkLit/s/ = false//; /^inline *Lit *mkLit/s/bool sign/& = false/' "
    "minisat/core/SolverTypes.h"
)


def minisat() -> Program:
    script = f"{MEND_MINISAT} && make -j2 r CXXFLAGS=-g MINISAT_RELSYM=-g"
    folder = built("minisat2", "build/release/bin/minisat", script)
    write_formula(folder / "hard.cnf", 2)
    return Program("MiniSat", folder, ["build/release/bin/minisat", "-verb=0", "hard.cnf"])


def brotli() -> Program:
    script = "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo && ninja -C out brotli"
    folder = built("brotli", "out/brotli", script)
    (folder / "text").write_bytes((SQLITE / "sqlite3.c").read_bytes()[:1_200_000])
    return Program("brotli", folder, ["out/brotli", "-c", "text"])


def jsoncpp() -> Program:
    script = """cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo \\
          -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF && ninja -C out jsontestrunner_exe"""
    folder = built("libjsoncpp", "out/bin/jsontestrunner_exe", script)
    chance = random.Random(1)
    records = [
        {"id": id, "name": f"item {chance.random()}", "tags": [chance.randrange(99), "a", None]}
        for id in range(120_000)
    ]
    (folder / "records.json").write_text(json.dumps(records))
    return Program("jsoncpp", folder, ["out/bin/jsontestrunner_exe", "records.json"])


def lua() -> Program:
    folder = built("lua5.4", "src/lua", "make -j2 posix MYCFLAGS=-g")
    return Program("Lua", folder, ["src/lua", str(SHARED / "workloads/lua/train.lua"), "30"])


def sqlite() -> Program:
    if not (SQLITE / "by-gcc").exists():
        run(["gcc", "-g", "-O2", "sqlite3.c", "driver.c", "-lm", "-o", "by-gcc"])
    return Program("SQLite", SQLITE, ["./by-gcc", "3"])


def record_memcached(*options: str | Path) -> Path:
    """Records the server under a load, and returns its folder."""
    folder = built("memcached", "memcached", "./configure --disable-docs && make -j2 memcached")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command: Command = [folder / "memcached", "-l", "127.0.0.1", "-p", str(port), "-u", "nobody"]
    load = f"memcslap --servers=127.0.0.1:{port} --concurrency=4 --execute-number=30000"
    with subprocess.Popen(command) as server:
        try:
            time.sleep(0.5)
            attach = "--pid", str(server.pid), "--load", load
            run([HEATLENS, "record", *attach, *options], cwd=SCRATCH)
        finally:
            server.terminate()
    return folder
