"""What heatlens's own recorder sees: callers, threads, daemons and the kernel's time."""

import os
import signal

from recording.recorded import HAS_EVENTS, RecordingCase
from support.harness import HEATLENS
from support.processes import has_ended, poll
from support.toolchains import PERFS

# Each unit of work is a millisecond of CPU time, however fast or busy the machine is.
WORK = """
    #define _GNU_SOURCE
    #include <fcntl.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    #define APART __attribute__((noipa))
    volatile unsigned long sink;
    APART long micros(clockid_t clock) {
      struct timespec now;
      clock_gettime(clock, &now);
      return now.tv_sec * 1000000 + now.tv_nsec / 1000;
    }
    #define USED micros(CLOCK_THREAD_CPUTIME_ID)
    // As in SPIN, the CPU clock is seldom read.
    #define FOR(units) for (long end = USED + 1000 * (units), until = 0, now; \\
      (now = micros(CLOCK_MONOTONIC)) < until || now < (until = now + end - USED);)
    #define WORK(units) FOR(units) for (int i = 0; i < 100000; ++i) sink += i
    """


class RecorderCase(RecordingCase):
    def run_program(self, source, *flags, before=()):
        self.write("a.c", WORK + source)
        self.tool("gcc", "-O2", "-g", *flags, "a.c", "-o", "app")
        return self.tool(*before, HEATLENS, "record", "--", "./app")


class Recorder(RecorderCase):
    def shares(self):
        top = self.top("--sort", "inclusive")
        return {name: function["inclusiveShare"] for name, function in top.items()}

    def test_callers_past_a_large_frame(self):
        self.run_program("""
            APART int buffered(int units) { volatile char b[100000]; WORK(units); return b[9] = 0; }
            APART int load(void) { return buffered(200) + 1; }
            APART int draw(void) { return buffered(600) + 1; }
            int main(void) { return load() + draw() == 1; }""")
        shares = self.shares()
        self.assertGreater(shares["main"], 0.95)
        self.assertAlmostEqual(shares["load"], 0.25, delta=0.1)

    def test_a_large_frame_that_lives_briefly_gets_no_false_caller(self):
        self.run_program("""
            #define LOOP for (int i = 0; i < 5000; ++i) sink += i
            APART int buffered(void) { volatile char b[100000]; LOOP; return b[9] = 0; }
            APART int plain(void) { LOOP; return 0; }
            APART int load(void) { return buffered() + 1; }
            APART int draw(void) { return plain() + 1; }
            int main(void) { FOR(600) for (int i = 0; i < 50; ++i) load(), draw(); }""")
        self.assertEqual(
            [c["name"] for c in self.json("function", "buffered")["callers"]], ["load"]
        )
        self.assertGreater(self.shares()["main"], 0.6)

    def test_callers_of_a_frame_whose_top_page_was_never_touched(self):
        self.run_program(
            """
            #define LOOP for (int i = 0; i < 5000000; ++i) sink += i
            APART int buffered(void) { volatile char b[1000000]; LOOP; return b[999999] = 0; }
            APART int load(void) { return buffered() + 1; }
            int main(void) { FOR(400) load(); }""",
            "-fno-stack-clash-protection",
        )
        self.assertGreater(self.shares().get("load", 0), 0.8)

    def test_callers_of_a_deep_recursion(self):
        self.run_program("""
            APART int down(int depth) {
              volatile char frame[256];
              if (depth) return down(depth - 1) + (frame[0] = 0);
              WORK(400);
              return 0;
            }
            int main(void) { return down(2000) == 1; }""")
        self.assertGreater(self.shares()["main"], 0.9)

    def test_callers_in_an_epilogue(self):
        source = """
            APART long leaf(long x) { return x * 3 + 1; }
            APART long inner(long x) { return leaf(x) ^ leaf(x + sink); }
            int main(void) { FOR(500) for (int i = 0; i < 100000; ++i) sink = inner(i); }"""
        self.run_program(source, "-fno-omit-frame-pointer")
        self.assertGreater(self.shares()["main"], 0.98)

    def test_the_kernels_time_is_sampled_or_named(self):
        done = self.run_program("""
            int main(void) {
              static char bytes[1 << 20];
              int zeros = open("/dev/zero", O_RDONLY);
              WORK(200);
              FOR(400) sink = read(zeros, bytes, sizeof bytes);
            }""")
        doctor = self.json("doctor")
        hidden = doctor["summary"]["event"].endswith(":u")
        time = doctor["summary"]["notSampled"] if hidden else doctor["counts"]["kernel"]
        self.assertGreater(time, 300e6)
        if hidden:
            self.assertRegex(done.stderr, "not sampled.*in the kernel")
            self.assertNotIn("waiting", done.stderr)

    def test_a_daemon_is_followed(self):
        done = self.run_program("""
            APART void serve(void) { WORK(400); }
            int main(void) { WORK(100); if (daemon(1, 0)) return 1; usleep(500000); serve(); }""")
        self.assertIn("background", done.stderr)
        self.assertAlmostEqual(self.shares()["serve"], 0.8, delta=0.1)

    def test_an_idle_daemon_is_left_running_unharmed(self):
        done = self.run_program(
            """
            int main(void) {
              WORK(50);
              if (daemon(1, 0)) return 1;
              sigset_t go; int signal;
              sigemptyset(&go), sigaddset(&go, SIGUSR1), sigprocmask(SIG_BLOCK, &go, 0);
              sigwait(&go, &signal);
              WORK(50);
              fclose(fopen("done", "w"));
            }""",
            "-include",
            "signal.h",
        )
        daemon = int(done.stderr.split("record --pid ")[1].split()[0])
        os.kill(daemon, signal.SIGUSR1)
        poll(lambda: has_ended(daemon))
        self.assertTrue((self.root / "done").exists())

    def test_perf_reads_the_small_file(self):
        self.run_program("APART void work(void) { WORK(300); } int main(void) { work(); }")
        samples = self.json("top")["profile"]["totalSamples"] / (1e6 if HAS_EVENTS else 4e6)
        self.assertLess((self.root / "perf.data").stat().st_size, 16384 * samples / 20)
        for perf in filter(lambda path: os.access(path, os.X_OK), PERFS.values()):
            report = self.tool(perf, "report", "--stdio", "--children", "-g", "none").stdout
            self.assertRegex(report, r"(9\d|100)\.\d+% +(9\d|100)\.\d+% +app +app +\[\.\] work")
            self.assertRegex(report, r"(9\d|100)\.\d+% +0\.00% +app +app +\[\.\] main")
