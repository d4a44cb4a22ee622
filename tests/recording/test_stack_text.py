"""Stacks as text: what any perf prints, and folded stacks."""

import os

from recording.recorded import RecordingCase
from support.toolchains import PERFS

CLONED = """
    __attribute__((noinline)) static unsigned long hot(unsigned long n, int shift) {
      unsigned long x = 1;
      for (unsigned long i = 0; i < n; i++) x = x * x + (x >> shift) + i;
      return x;
    }
    int main(int count, char **words) { return hot(count * 30000000UL, 7) == 1; }
    """


def frame(address, rest):
    return f"\t{address:16x} {rest}\n"


class Text(RecordingCase):
    def weights(self, text, *arguments):
        self.write("saved.txt", text)
        found = self.top(*arguments, profile="saved.txt")
        return {name: function["self"] for name, function in found.items() if function["self"]}

    def callers(self, function):
        return self.contexts(function, profile="saved.txt")[0]["frames"]


class PerfScript(Text):
    def test_no_name_of_a_thread_hides_its_samples(self):
        names = ["#worker", "# 1", "", "12", "a 1 b:", "x 1/2 [3]", "\tt", "a\nb", "pool 3", ":7"]
        stack = frame(0x10, "work+0x1 (/gone)") + "\n"
        samples = {name: f"{name} 7/8 [001] 1.5: 10 cycles:\n{stack}" for name in names}
        everything = "".join(samples.values())
        self.assertEqual(self.weights(everything), {"work": 10 * len(names)})
        for name, sample in samples.items():
            with self.subTest(name=name):
                self.assertEqual(self.weights(sample), {"work": 10})
        self.assertEqual(self.weights(everything, "--thread", "a 1 b:"), {"work": 10})

    def test_names_stay_when_the_binaries_are_elsewhere(self):
        lines = [
            frame(0xFFFFFFFFC0001000, "bpf_prog_1_filter+0x4 (bpf_prog_1_filter)"),
            frame(0xFFFFFFFF81000010, "do_fault ([kernel.kallsyms])"),
            frame(0x7F0000001010, "Lcom/Shop;::buy (/tmp/perf-7.map)"),
            frame(0x1150, "inner+0x10 (inlined)"),
            frame(0x1150, "outer(int (*)(char))+0x10 (/gone/my app (deleted))"),
            frame(0x1250, "main"),
            frame(0xFFFFFFFFFFFFFFFF, "[unknown] ([unknown])"),
        ]
        self.weights("app 7 1.0: 5 cycles:\n" + "".join(lines))
        expected = ["main", "outer(int (*)(char))", "inner", "Lcom/Shop;::buy", "do_fault"]
        self.assertEqual(self.callers("bpf_prog_1_filter")[:-1], expected)

    def test_a_frame_that_perf_calls_inlined_keeps_its_lines(self):
        self.source("hot.c", CLONED)
        self.compile("-O2", "hot.c", compiler="gcc")
        for perf in PERFS.values():
            self.env["PATH"] = f"{perf.parent}:{os.environ['PATH']}"
            self.record(flags=["--call-graph", "dwarf,4096"], hertz=1000)
            for flags in [], ["--show-mmap-events"]:
                with self.subTest(perf=perf, flags=flags):
                    self.write("saved.txt", self.tool("perf", "script", *flags).stdout)
                    self.assert_lines(file="hot.c", profile="saved.txt")

    def test_lost_samples(self):
        self.weights("app 7 1.0: 5 cycles: 10 f (/gone)\napp 7 1.1: PERF_RECORD_LOST lost 3\n")
        self.assertIn("lost 3 samples, 75.0%", self.problems(profile="saved.txt"))


class Folded(Text):
    STACKS = "main;load file;parse 30\nmain;draw 60\n\nmain;draw 5\nmain;read_[k] 5\nidle 0\n"

    def test_they_give_functions_and_contexts(self):
        for text in self.STACKS, "\ufeff" + self.STACKS.replace("\n", " \r\n"):
            self.assertEqual(self.weights(text), {"draw": 65, "parse": 30, "read": 5})
            self.assertEqual(self.callers("parse"), ["main", "load file", "parse"])
            self.assertEqual(self.accounts("--profile", "saved.txt"), {"noSource": 95, "kernel": 5})

    def test_a_bad_line_is_named(self):
        self.write("saved.txt", self.STACKS * 5 + "main;draw many\n")
        self.assertIn("saved.txt:31:", self.error("top", "--profile", "saved.txt"))

    def test_a_difference_is_refused(self):
        self.write("saved.txt", "main;draw 60 70\n")
        self.assertIn("difference", self.error("top", "--profile", "saved.txt"))
