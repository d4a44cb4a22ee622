"""One program gets the same lines as perf and llvm-symbolizer give, whatever built or recorded it.

Nothing here is skipped: scripts/test installs all that it needs.
"""

import math
import os
import re
import shutil

from recording.recorded import RecordingCase
from support.harness import HEATLENS, PROJECT
from support.toolchains import NEWER_GXX, PERFS, RUSTC

FLAGS = ["-std=c++20", "-O2", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id"]


class Toolchains(RecordingCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROJECT / "tests/data/mixed", self.root, dirs_exist_ok=True)
        self.env["OMP_WAIT_POLICY"] = "passive"

    def need_perf(self):
        pass

    def each_perf(self):
        for version, perf in PERFS.items():
            self.env["PATH"] = f"{perf.parent}:{os.environ['PATH']}"
            self.assertRegex(self.tool("perf", "--version").stdout, rf" {re.escape(version)}\.")
            self.record()
            yield version

    def assert_near_reference(self, binary, source):
        total = sum(self.sampled_addresses(binary).values())
        error = 0
        for file, expected in self.expected_lines(binary).items():
            if os.path.exists(file):
                found = self.counts(file, "--profile", "perf.data")
                error += sum(abs(found.get(n, 0) - expected.get(n, 0)) for n in {*found, *expected})
        print(f"{self.id()} {binary}: {error / total:.3%} off")
        self.assertLessEqual(error, 0.005 * total)

        counts = self.counts(source, "--profile", "perf.data")
        for number, line in enumerate((self.root / source).read_text().splitlines(), 1):
            if re.search(r"[;)] // \w+$", line):
                # A timer may always strike in the head of the loop.
                near = counts.get(number, 0) + counts.get(number - 1, 0)
                self.assertGreater(near, total / 100, line)

    def check(self, compiler, version, *flags):
        self.assertRegex(self.tool(compiler, "-dumpversion").stdout, rf"^{version}\b")
        self.tool(compiler, *FLAGS, "-fPIC", "-shared", "library.cpp", "-o", "libmix.so")
        linking = ["-L.", "-lmix", f"-Wl,-rpath,{self.root}", "-pthread", "-fopenmp", *flags]
        self.tool(compiler, *FLAGS, "app.cpp", *linking, "-o", "app")
        self.assert_own_recorder_agrees("app.cpp", "library.cpp")
        for perf in self.each_perf():
            with self.subTest(perf=perf):
                self.assert_near_reference("app", "app.cpp")
                self.assert_near_reference("libmix.so", "library.cpp")
                self.assertNotRegex(self.problems(), r"app has no debug|stacks are missing")
                for function in self.top("--inlined").values():
                    self.assertNotRegex(function["displayName"], r"_Z|^operator\(\)$")
                self.assert_saved_text_agrees("app.cpp")

    def assert_own_recorder_agrees(self, *sources):
        """Both sample the very same run, so only the error of sampling is between them."""
        ours = [
            HEATLENS,
            "record",
            "--event",
            "cpu-clock:u",
            "--frequency",
            "4001",
            "-o",
            "own.data",
        ]
        self.record(*ours, "--", "./app", hertz=4999)
        for source in sources:
            expected = self.counts(source, "--profile", "perf.data")
            found = self.counts(source, "--profile", "own.data")
            self.assertTrue(found)
            for line in {*expected, *found}:
                one, other = expected.get(line, 0), found.get(line, 0)
                deviation = math.sqrt((one + other) * 250_000)
                self.assertLess(abs(one - other), 5 * deviation + 1e6, f"{source}:{line}")

    def assert_saved_text_agrees(self, source):
        expected = self.counts(source, "--profile", "perf.data")
        for flags in [], ["--show-mmap-events"], ["-F", "comm,tid,period,event,ip,sym,dso"]:
            self.write("saved.txt", self.tool("perf", "script", "--no-inline", *flags).stdout)
            self.assertEqual(self.counts(source, "--profile", "saved.txt"), expected, flags)

    def test_gcc_12(self):
        self.check("g++-12", 12)

    def test_gcc_16(self):
        self.check(NEWER_GXX, 16, f"-Wl,-rpath,{NEWER_GXX.parents[1]}/lib")

    def test_clang_14(self):
        self.check("clang++-14", 14)

    def test_clang_22(self):
        self.check("clang++-22", 22)

    def test_rust(self):
        self.tool(RUSTC, "-O", "-g", "-Cforce-frame-pointers=yes", "app.rs", "-o", "app")
        self.assert_own_recorder_agrees("app.rs")
        for perf in self.each_perf():
            with self.subTest(perf=perf):
                self.assert_near_reference("app", "app.rs")
                hottest = next(iter(self.top().values()))["displayName"]
                self.assertRegex(hottest, r"^<app::Mixer<\(u64, ?&\[u8; 2\]\)> as app::Mix>::mix$")
