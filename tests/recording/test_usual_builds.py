"""Builds and recordings as other tools make them by default."""

import subprocess

from recording.recorded import SPIN, RecordingCase

MAIN = "int main(void) { spin(); spin(); return 0; }\n"


class UsualBuilds(RecordingCase):
    def test_a_weak_alias_is_not_folded_code(self):
        self.source("a.c", SPIN + 'void twirl(void) __attribute__((weak, alias("spin")));\n' + MAIN)
        self.compile("a.c", compiler="gcc")
        self.record()
        self.assertIn("spin", self.top())
        self.assertNotIn("folded", self.problems())

    def test_gcc_with_lto_and_a_prefix_map_has_one_candidate_for_a_file(self):
        source = self.source("src/a.c", SPIN + MAIN)
        (self.root / "build").mkdir()
        flags = "-O2", "-g", "-flto", f"-ffile-prefix-map={self.root}=."
        self.tool("gcc", *flags, source, "-o", "app", cwd=self.root / "build")
        self.record("build/app")
        self.assertTrue(self.counts("src/a.c"))

    def test_a_recording_may_list_its_mappings_last(self):
        self.need_perf()
        self.spinner(main="void spin(void);\nint main(void) { for (;;) spin(); }")
        program = subprocess.Popen([self.root / "app"])
        self.addCleanup(program.wait)
        self.addCleanup(program.kill)
        flags = "-q", "-N", "--tail-synthesize", "-e", "cpu-clock:u", "-p", program.pid
        self.tool("perf", "record", *flags, "-o", "perf.data", "--", "sleep", "0.3")
        self.assertTrue(self.counts("spin.c"))

    def test_self_does_not_depend_on_the_order(self):
        self.spinner()
        self.record()

        def self_of_spin(*flags):
            rows = [row.split() for row in self.heatlens("top", *flags).stdout.splitlines()]
            return next(next(w for w in row if "%" in w) for row in rows if "spin" in row[1:])

        self.assertEqual(self_of_spin(), self_of_spin("--sort", "inclusive"))

    def test_ports_takes_a_file_by_its_name_alone(self):
        self.source("src/core/a.c", SPIN + MAIN)
        self.compile("src/core/a.c")
        self.record()
        self.assertEqual(self.json("ports", "a.c:12"), self.json("ports", "src/core/a.c:12"))

    def test_callgrinds_file_is_found_and_a_stub_adds_no_iterations(self):
        self.source(
            "a.c",
            """
            #include <stdlib.h>
            __attribute__((noinline)) long roll(long times) {
              long total = 0;
              while (times--) total += rand();
              return total;
            }
            int main(int n, char **v) { return roll(50000L * n) == 1; }
            """,
        )
        self.compile("a.c", "-gdwarf-4")
        flags = "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes"
        self.tool("valgrind", "-q", *flags, "./app")
        loop = self.json("ports", "roll")["loops"][0]
        self.assertAlmostEqual(loop["measured"]["iterations"], 50000, delta=2)

    def test_the_hottest_line_may_be_in_an_included_file(self):
        self.write("turn.inc", "\n" * 20 + "for (int k = 0; k < 99; k++)\n  x = x * x + n;\n")
        self.source(
            "a.c", 'long f(long x, long n) {\n  n += x;\n#include "turn.inc"\n  return x;\n}'
        )
        self.build()
        self.profile("f:2010:1\n 1: 10\n 20: 1000\n 21: 1000\n")
        hottest = self.json("top", "--lines", "--binary", "app")["lines"][0]
        self.assertRegex(hottest["file"], "turn.inc$")

    def test_gccs_intel_syntax_is_read(self):
        self.write("a.c", "float at(float *all, int place) { return all[place]; }")
        self.tool("gcc", "-O2", "-masm=intel", "-S", "a.c")
        self.assertIn("movsx", (self.root / "a.s").read_text())
        self.assertIn("movsxd", self.heatlens("ports", "--cpu", "skylake", "--asm", "a.s").stdout)

    def test_the_binary_tells_whether_it_has_frame_pointers(self):
        self.source("a.c", SPIN + MAIN)
        for flag in "-fomit-frame-pointer", "-fno-omit-frame-pointer":
            self.tool("clang-22", "-O2", "-g", flag, "a.c", "-o", "app")
            self.record()
            (function,) = self.json("evictions", "a.c", "--function", "spin")["functions"]
            self.assertTrue(function["matchesBinary"], flag)
