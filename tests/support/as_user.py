"""Runs a suite of tests as an ordinary user who has no perf.

Root becomes `nobody`, who may not be able to read the project's folder, so the tests and the
program are copied first.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NOBODY = 65534


def lay_out(top):
    for folder in "tests", "examples":
        shutil.copytree(PROJECT / folder, top / folder)
    (top / "bin").mkdir()
    heatlens = Path(os.environ.get("HEATLENS", PROJECT / "build/bin/heatlens"))
    shutil.copy(heatlens, top / "bin")
    shutil.copytree(heatlens.parents[1] / "lib/heatlens", top / "lib/heatlens")
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("perf", "heatlens")):
            (top / "bin" / program.name).symlink_to(program)
    top.chmod(0o755)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--forbid-with", help="The source of a launcher that forbids perf_event")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="heatlens-user-") as folder:
        top = Path(folder)
        lay_out(top)
        command = ["python3", "-B", "-m", "unittest", options.suite]
        env = {"PATH": str(top / "bin"), "HEATLENS": str(top / "bin/heatlens"), "HOME": folder}
        if options.forbid_with:
            subprocess.run(["gcc", options.forbid_with, "-o", top / "forbid"], check=True)
            command.insert(0, str(top / "forbid"))
            env["HEATLENS_TEST_WITHOUT_EVENTS"] = "yes"
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        return subprocess.run(command, cwd=top / "tests", env=env, check=False, **user).returncode


if __name__ == "__main__":
    sys.exit(main())
