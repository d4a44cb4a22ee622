"""Writes small recordings of each layout into the folder that is given."""

import subprocess
import sys
from pathlib import Path

from support import perf_file
from support.perf_file import DEFERRED, KERNEL, USER, PerfFile

folder = Path(sys.argv[1])
work = ["sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i + 1)); done; /bin/true"]
record = ["perf", "record", "-q", "-N", "--no-bpf-event", "-F", "1000"]
layouts = {
    "stacks": ["-e", "cpu-clock", "-g"],
    "zstd": ["-e", "cpu-clock", "-g", "-z"],
    "unwound": ["-e", "cpu-clock:u", "--call-graph", "dwarf,512"],
    "group": ["-e", "{cpu-clock,task-clock}:S"],
}
for name, flags in layouts.items():
    subprocess.run([*record, *flags, "-o", folder / name, *work], check=True)
with open(folder / "pipe", "wb") as pipe:
    subprocess.run([*record, *layouts["stacks"], "-o", "-", *work], stdout=pipe, check=True)

for branches in perf_file.ALL_BRANCHES, perf_file.BRANCH_CALL_STACK:
    file = PerfFile("cpu_core/cycles/", "cpu_atom/cycles/", branches=branches)
    file.map("/app", 0x1000)
    file.fork(8)
    file.sample(USER, 0x1100, 0x1200, branches=[(0x1180, 0x1100)] * 3)
    file.end_round()
    file.sample(KERNEL, 2**63 + 1, DEFERRED, 5, event=2, pid=8)
    (folder / f"branches-{branches}").write_bytes(file.bytes())
