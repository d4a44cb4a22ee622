"""A recording as a profile for the compiler."""

import itertools

from recording.recorded import RecordingCase
from support.harness import PROFILING_FLAGS

RECURSIVE = """
    #include <unistd.h>
    volatile long sink;
    long odd(long n);
    __attribute__((noinline)) long even(long n) {
      if (n < 2) return sink % 64 ? ++sink : ++sink + getppid();
      return even(n - 1) * sink + odd(n - 2) * sink;
    }
    __attribute__((noinline)) long odd(long n) {
      return n < 2 ? sink : even(n - 1) * sink + odd(n - 1) * sink;
    }
    int main(void) { return even(30) == 7; }
    """


class Converting(RecordingCase):
    def setUp(self):
        super().setUp()
        self.need_perf()
        self.source("a.c", RECURSIVE)
        self.tool("clang-22", *PROFILING_FLAGS, "a.c", "-o", "app")
        self.recorded = self.json("record", "--frequency", "5000", "--", "./app")

    def assert_usable(self, profile):
        heads = (line for line in self.llvm_text(profile).splitlines() if line.startswith("["))
        contexts = [head[1:].partition("]")[0].split(" @ ") for head in heads]
        names = {frame.partition(":")[0] for frames in contexts for frame in frames}
        self.assertLessEqual({"even", "odd"}, names)
        self.assertFalse([name for name in names if "(" in name or "syscall_64" in name])
        for frames in contexts:
            for start, end in itertools.combinations(range(len(frames)), 2):
                self.assertNotEqual(frames[start:end], frames[end : 2 * end - start])
        self.tool("clang-22", *PROFILING_FLAGS, f"-fprofile-sample-use={profile}", "-c", "a.c")

    def test_the_compiler_takes_it(self):
        done = self.heatlens("convert", "--format", "extbinary", "-o", "a.afdo")
        self.assertIn("--branches", done.stderr)
        self.assert_usable("a.afdo")
        total = self.json("top", "--profile", "a.afdo")["profile"]["totalSamples"]
        self.assertLessEqual(total, 11 * self.recorded["samples"])

    def test_reaggregating_merges_something_and_follows_the_name(self):
        result = self.json("reaggregate", "-o", "a.afdo")
        self.assertLess(result["after"]["contexts"], result["before"]["contexts"])
        self.assertIn(
            "ExtBinary", self.json("top", "--profile", "a.afdo")["profile"]["description"]
        )
        self.assert_usable("a.afdo")

    def test_a_traced_profile_has_no_repeats_either(self):
        self.heatlens("record", "--branches", "--", "./app")
        self.assert_usable("profile.afdo")
