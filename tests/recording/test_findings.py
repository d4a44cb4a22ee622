"""What to do first: each kind of finding, on the user's line."""

import os
import subprocess

from support.programs import ProgramCase

HEADER = """
    struct Table {
      unsigned *slots;
      unsigned operator[](unsigned at) const { return slots[at]; }
    };
    """
PROGRAM = """
    #include <cstdlib>
    #include <cstring>
    #include <unistd.h>
    #include "table.h"
    #define APART extern "C" __attribute__((noinline))
    enum { slots = 1 << 24 };
    void *volatile kept;
    unsigned long counter;
    APART unsigned chase(Table table, long n) {
      unsigned at = 0;
      while (n--) at = table[at]; // chase
      return at;
    }
    APART void allocate(long n) {
      while (n--) free(kept = malloc(2000 + n % 64)); // allocate
    }
    APART void count(long n) {
      while (n--) __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST); // count
    }
    APART unsigned long mix(unsigned long h) { // mix
      h = ((h * h + 1) * h + 3) * h ^ h >> 7;
      return h * h * h;
    }
    APART unsigned long mixAll(long n) {
      unsigned long h = n;
      while (n--) h = mix(h); // mixAll
      return h;
    }
    int main(int given, char **) {
      Table table = {(unsigned *)malloc(slots * sizeof(unsigned))};
      for (unsigned at = 0; at < slots; ++at)
        table.slots[at] = (at * 1664525u + 1013904223u) % slots; // fill
      do kept = (void *)(size_t)chase(table, 2000000 + given); while (given > 1);
      allocate(6000000);
      count(30000000);
      kept = (void *)mixAll(20000000 + given);
      usleep(150000); // sleep
    }
    """


class Findings(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("table.h", HEADER)
        self.source("app.cpp", PROGRAM)
        self.tool("g++", "-O2", "-g", "app.cpp", "-o", "app")

    def line_of(self, mark):
        lines = (self.root / "app.cpp").read_text().splitlines()
        return next(at for at, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))

    def findings(self):
        found = self.json("findings", "--limit", "0")["findings"]
        shares = [each["share"] for each in found]
        self.assertEqual(shares, sorted(shares, reverse=True))
        self.assertLessEqual(sum(shares), 1.02)
        self.assertTrue(all(each["summary"] and each["next"] for each in found))
        return {(each["kind"], each["line"]): each for each in found}

    def test_a_plain_recording_ends_with_them(self):
        self.assertIn("What to do first", self.heatlens("record", "--", "./app").stdout)
        found = self.findings()
        # The accessor's time is its caller's.
        chase = found["line", self.line_of("chase")]
        self.assertEqual(os.path.basename(chase["file"]), "app.cpp")
        self.assertIn("--counts", chase["next"])
        self.assertIn(("allocator", self.line_of("allocate")), found)
        self.assertIn(("wait", self.line_of("sleep")), found)
        self.assertIsNone(self.json("loops")["loops"][0]["measured"])

    def test_with_counts_each_has_its_cause(self):
        self.heatlens("record", "--counts", "--", "./app")
        found = self.findings()
        chase = found["loop", self.line_of("chase")]
        self.assertEqual(chase["cause"], "memory")
        self.assertRegex(chase["evidence"][0], r"app.cpp.* ranges over about ([4-9]\d|1[0-3]\d)")
        count = found["loop", self.line_of("count")]
        self.assertEqual(count["cause"], "atomics")
        self.assertNotIn("vectoris", count["next"])
        self.assertEqual(found["function", self.line_of("mix")]["cause"], "core")
        if not self.json("top")["profile"]["event"].endswith(":u"):
            self.assertIn(("page-faults", self.line_of("fill")), found)
        # A small function is a part of the loop around it.
        self.assertEqual(self.json("ports", "mixAll")["loops"][0]["measured"]["cause"], "core")

        source = self.root / "app.cpp"
        source.write_text("\n" + source.read_text().replace("at = table[at];", "at += 1;"))
        edited = self.findings()
        self.assertFalse(edited["loop", self.line_of("count")]["stale"])
        stale = [each for each in edited.values() if each["stale"]]
        self.assertEqual([each["cause"] for each in stale], [None])

    def test_an_attached_process_gets_causes_and_runs_on(self):
        with subprocess.Popen(["./app", "for ever"], cwd=self.root) as server:
            try:
                self.heatlens("record", "--pid", str(server.pid), "--seconds", "1.5", "--counts")
                self.assertIsNone(server.poll())
            finally:
                server.kill()
        loop = self.json("loops")["loops"][0]
        self.assertEqual(
            (loop["line"], loop["measured"]["cause"]), (self.line_of("chase"), "memory")
        )
        self.assertFalse(loop["measured"]["counted"])
        self.assertIn("simulated", loop["verdict"])
