"""What the tests of the built program share."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from .lsp_client import MARKDOWN, Client

PROJECT = Path(__file__).resolve().parents[2]
HEATLENS = Path(os.environ.get("HEATLENS", PROJECT / "build/bin/heatlens")).resolve()
EXAMPLE = PROJECT / "examples/raytracer"
SHARED = Path(os.environ["HEATLENS_SHARED_DIR"]) if os.environ.get("HEATLENS_SHARED_DIR") else None
WORKLOADS = Path(os.environ.get("HEATLENS_WORKLOADS", PROJECT / "build/workloads"))
PROFILING_FLAGS = ["-O2", "-g", "-fdebug-info-for-profiling"]

needs_shared = unittest.skipUnless(SHARED, "HEATLENS_SHARED_DIR is not set")


def read_counts(path):
    """Reads a table of file, line and count."""
    files = {}
    for row in path.read_text().splitlines():
        name, line, count = row.split("\t")
        files.setdefault(name, {})[int(line)] = int(count)
    return files


class Case(unittest.TestCase):
    """Each test has a folder and a cache of its own."""

    maxDiff = 4000

    def setUp(self):
        scratch = Path(tempfile.mkdtemp(prefix="heatlens-test-")).resolve()
        self.addCleanup(shutil.rmtree, scratch, ignore_errors=True)
        self.root = scratch / "project"
        self.root.mkdir()
        self.cache = scratch / "cache/heatlens"
        self.store = scratch / "data/heatlens"
        self.env = {**os.environ, "XDG_CACHE_HOME": str(self.cache.parent)}
        self.env["XDG_DATA_HOME"] = str(self.store.parent)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def copy_example(self):
        shutil.copytree(EXAMPLE, self.root, dirs_exist_ok=True)
        return read_counts(EXAMPLE / "expected.tsv")

    def tool(self, *command, status=0, cwd=None, **options):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.root,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
            **options,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}: {done.stderr[-2000:]}")
        return done

    def heatlens(self, *arguments, **options):
        return self.tool(HEATLENS, *arguments, **options)

    def json(self, command, *arguments, **options):
        return json.loads(self.heatlens(command, "--json", *arguments, **options).stdout)

    def error(self, *arguments, **options):
        return self.heatlens(*arguments, status=1, **options).stderr

    def counts(self, file, *arguments, **options):
        lines = self.json("annotate", file, *arguments, **options)["lines"]
        return {line["line"]: line["count"] for line in lines if line["count"]}

    def llvm_text(self, profile, *flags):
        return self.tool("llvm-profdata-22", "merge", "--sample", "--text", *flags, profile).stdout

    def client(self, *flags):
        client = Client([HEATLENS, *flags], env=self.env, cwd=self.root)
        self.addCleanup(client.close)
        return client

    def server(self, capabilities=MARKDOWN, **options):
        client = self.client()
        client.capabilities = client.initialize(self.root, capabilities, **options)
        return client
