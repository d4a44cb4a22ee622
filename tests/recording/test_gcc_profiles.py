"""Profiles for GCC, judged by what GCC makes of them."""

import json
import shlex

from support.programs import ProgramCase
from support.toolchains import NEWER_GCC

SOURCE = """
    volatile long sink;
    __attribute__((noinline)) void never(void) { sink = sink / 3; }
    __attribute__((noinline)) void often(long at) { sink += at; }
    int main(int given) {
      for (long at = 0; at < 150000000; ++at) {
        if (given > 5)
          never();
        often(at);
      }
    }
    """


class GccProfiles(ProgramCase):
    def assert_taken(self, compiler, flags):
        done = self.tool(
            compiler, "-O2", "-w", *flags, "-fdump-ipa-afdo-blocks-details", "-S", "app.c"
        )
        self.assertEqual(done.stderr, "")
        (dump,) = self.root.glob("app.c.*.afdo")
        self.assertRegex(dump.read_text(), r"count:? \d{4,} \((auto FDO|precise|adjusted)")
        dump.unlink()

    def test_gcc_takes_what_record_and_convert_write(self):
        self.source("app.c", SOURCE)
        for compiler in "gcc", NEWER_GCC:
            with self.subTest(compiler):
                self.tool(compiler, "-O2", "-g", "-w", "app.c", "-o", "app")
                answer = json.loads(
                    self.heatlens("record", "--json", "--branches", "--", "./app").stdout
                )
                self.assert_taken(compiler, shlex.split(answer["flags"]))
                counts = self.counts("app.c", "--profile", "profile.afdo", "--binary", "app")
                self.assertGreater(counts[8], 100 * counts.get(7, 0))

                self.heatlens("record", "--counts", "--", "./app")
                self.heatlens(
                    "convert", "--profile", "perf.data", "--format", "gcc", "-o", "exact.afdo"
                )
                self.assert_taken(compiler, ["-fauto-profile=exact.afdo"])
                exact = self.counts("app.c", "--profile", "exact.afdo", "--binary", "app")
                self.assertEqual(exact[3], 150000000)
