"""Merging 100 profiles, against llvm-profdata."""

import os
import subprocess
from pathlib import Path

from measure import HEATLENS, SCRATCH, SQLITE, median, report, run

COUNT = 100


def main() -> None:
    scale = Path(os.environ["HEATLENS_SHARED_DIR"]) / "tools/scale-profile.py"
    for kind, copies in ("flat", 10), ("cs", 5):
        text, binary = SCRATCH / f"{kind}.prof", SCRATCH / f"{kind}.afdo"
        text.write_bytes(
            subprocess.check_output([scale, SQLITE / f"lines-{kind}.prof", str(copies)])
        )
        merge = ["llvm-profdata-22", "merge", "--sample", "--extbinary"]
        run([*merge, text, "-o", binary])
        peer = run([*merge, *[binary] * COUNT, "-o", SCRATCH / "peer.afdo"])
        ours, few = (
            median([HEATLENS, "merge", *[binary] * count, "-o", SCRATCH / "ours.afdo"])
            for count in (COUNT, COUNT // 5)
        )
        report(
            f"{kind}, {binary.stat().st_size / 1e6:.1f} MB each",
            ours.seconds,
            peer.seconds,
            "s",
            0.1,
        )
        report("memory against a fifth of the profiles", ours.megabytes, few.megabytes, "MB", 1.2)
