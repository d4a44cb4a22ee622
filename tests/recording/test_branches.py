"""Branch records become execution counts, and every public recording opens."""

import re

from recording.recorded import RecordingCase
from support import perf_file
from support.harness import SHARED, needs_shared
from support.perf_file import USER, PerfFile

LOOP = """
    volatile int sink;
    __attribute__((noinline)) void loop(int n) {
    #pragma nounroll
      for (int i = 0; i < n; ++i)
        sink = i;
    }
    int main(int count, char **words) { loop(count); }
    """


class Counted(RecordingCase):
    def record_loop(self, *flags, compiler="clang-22", fields=perf_file.FIELDS):
        """Ten samples, each of which saw the loop's body run three times."""
        self.source("loop.c", LOOP)
        self.compile("loop.c", "-fPIE", "-pie", "-fuse-ld=bfd", *flags, compiler=compiler)
        code = self.tool("objdump", "--disassemble=loop", "app").stdout
        jumps = [
            [int(x, 16) for x in ends] for ends in re.findall(r"(\w+):.*\tj\w+ +(\w+) <", code)
        ]
        base = 0x560000000000
        branch = next((base + source, base + target) for source, target in jumps if target < source)
        file = PerfFile(branches=perf_file.ALL_BRANCHES, fields=fields)
        file.map(self.root / "app", base)
        for _ in range(10):
            file.sample(USER, branch[1], branches=[branch] * 4)
        self.write("perf.data", file.bytes())

    def test_any_compiler_gives_execution_counts(self):
        flat = perf_file.FIELDS & ~perf_file.CALLCHAIN
        for compiler, *flags in ["gcc"], ["clang-22"], ["clang-22", "-fpseudo-probe-for-profiling"]:
            for fields in flat, perf_file.FIELDS:
                with self.subTest(compiler=compiler, flags=flags, fields=fields):
                    self.record_loop(*flags, compiler=compiler, fields=fields)
                    self.assertEqual(self.counts("loop.c")[5], 30)
                    self.assertEqual(self.json("top")["profile"]["unit"], "count")

    def test_llvm_profgen_is_not_needed(self):
        self.record_loop()
        self.env["PATH"] = "/nowhere"
        self.assertEqual(self.counts("loop.c")[5], 30)

    def test_a_failure_of_llvm_profgen_is_passed_on(self):
        self.record_loop()
        self.mock("llvm-profgen-22", "echo 'error: no samples in the binary' >&2; exit 1")
        message = self.error("top", "--profile", "perf.data")
        self.assertRegex(message, "(?s)perf.data: .*no samples in the binary.*--event")

    def test_an_event_or_a_missing_program_gives_samples(self):
        self.record_loop()
        self.assertEqual(self.top("--event", "cycles")["loop"]["self"], 10)
        (self.root / "app").unlink()
        self.write("perf.data", (self.root / "perf.data").read_bytes())
        self.assertEqual(self.top()["(app)"]["self"], 10)
        self.assertIn("samples are shown", self.problems())


@needs_shared
class Corpus(RecordingCase):
    def setUp(self):
        super().setUp()
        self.folder = SHARED / "corpus/recordings"

    def test_every_recording_opens(self):
        hottest = {
            "forks.linux-perf.txt": "(kernel)",
            "hierarchical_discriminator_test.x86_64.perf.data": "(hierarchical_discriminator_test)",
            "perf-kernel.data": "(kernel)",
            "perf-vertx-stacks-01-collapsed-all.txt": "hypercall_page",
            "propeller_sample_1.perfdata1": "(propeller_sample_1.bin.gen)",
            "rust-mangled.linux-perf.txt": "<alloc::vec::Vec<f64> as",
            "simple-with-header.linux-perf.txt": "beta",
            "system-wide.linux-perf.txt": "(kernel)",
            "test.lbr": "(test.binary)",
        }
        for name, function in hottest.items():
            with self.subTest(name):
                top = next(iter(self.top(profile=self.folder / name).values()))
                self.assertIn(function, top["displayName"])
