"""A program does the same under every way of observing it as it does alone."""

import json
import shutil
import signal
from pathlib import Path

from recording.recorded import HAS_EVENTS, RecordingCase
from support.harness import HEATLENS, PROFILING_FLAGS, PROJECT

LIBRARY = "volatile long {0}; long entry(long n) {{ while (n--) {0} += n; return {0}; }}\n"
MODES = ["threads", "exceptions", "jumps", "signals", "libraries", "forks", "calls"]
MODES += ["children", "ignored", "datagrams", "blocked", "execs"]
WAYS = [["record"], ["record", "--branches"]]


class Harmless(RecordingCase):
    def stress(self, *flags):
        shutil.copy(PROJECT / "tests/data/stress/stress.cpp", self.root)
        self.tool("clang++-22", "-std=c++20", *PROFILING_FLAGS, *flags, "stress.cpp", "-o", "app")

    def test_the_result_is_the_same(self):
        self.stress()
        for name in "one", "two":
            source = self.write(f"{name}.c", LIBRARY.format(name))
            self.tool("clang-22", *PROFILING_FLAGS, "-shared", "-fPIC", source, "-o", f"{name}.so")
        for mode in MODES:
            expected = self.tool("./app", mode).stdout
            for way in WAYS:
                with self.subTest(mode=mode, way=way):
                    done = self.heatlens(*way, "-o", way[-1].strip("-"), "--", "./app", mode)
                    self.assertEqual(done.stdout, expected)
            if mode in ("threads", "blocked", "execs"):
                for profile in "record", "branches":
                    self.assertEqual(next(iter(self.top(profile=profile))), "churn")
            if mode == "libraries":
                done = self.json("record", "--branches", "--", "./app", mode)
                self.assertLessEqual({"one.so", "two.so"}, {Path(p).name for p in done["binaries"]})

    def test_the_result_is_the_same_in_a_race_and_when_counted(self):
        self.stress("-Wl,--emit-relocs")
        for mode in "calls", "children", "ignored", "execs":
            with self.subTest(mode):
                script = f'[ "$(./app {mode})" = {self.tool("./app", mode).stdout.strip()} ] || '
                self.write("check", f"#!/bin/sh\n{script} touch failed\n").chmod(0o755)
                self.heatlens("race", "./check", "true", "--seconds", "0.01", status=1)
                self.assertFalse((self.root / "failed").exists())
        done = self.heatlens("record", "--counts", "--", "./app", "calls")
        self.assertEqual(done.stdout, "0\n")

    def test_the_leak_checker_still_works(self):
        main = "void *malloc(long), spin(); int main(int c) { spin(); return c > 1 && !malloc(9); }"
        self.spinner("-fsanitize=address", "-O0", "-w", main=main, compiler="gcc")
        for way in WAYS:
            with self.subTest(way):
                self.assertEqual(self.json(*way, "--", "./app")["status"], 0)
                leaky = self.heatlens(*way, "--", "./app", "leak", status=None)
                self.assertIn("9 byte(s) leaked", leaky.stderr)

    def test_a_program_can_trace_its_child(self):
        main = """
            #include <signal.h>
            #include <sys/ptrace.h>
            #include <sys/wait.h>
            #include <unistd.h>
            void spin(void);
            int main(void) {
              spin();
              int status = 0, child = fork();
              if (child == 0) _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) != 0);
              wait(&status);
              return status != 0;
            }
            """
        self.spinner(main=main)
        for way in WAYS:
            self.assertEqual(self.json(*way, "--", "./app")["status"], 0)

    def test_signals_limits_and_files_are_inherited_as_from_a_shell(self):
        self.spinner()
        script = "./app; trap; ulimit -Sn; ls /proc/self/fd; grep SigBlk /proc/self/status"
        setting = f'trap "" HUP; ulimit -Sn 200; exec "$@" bash -c "{script}"'
        expected = self.tool("sh", "-c", setting, "sh").stdout
        self.assertIn("SIGHUP", expected)
        for way in WAYS:
            self.assertEqual(
                self.tool("sh", "-c", setting, "sh", HEATLENS, *way, "--").stdout, expected
            )

    def test_the_programs_own_profiling_timer_is_left_alone(self):
        main = """
            #include <signal.h>
            #include <sys/time.h>
            void spin(void);
            int main(void) {
              setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 100000}}, 0);
              for (;;) spin();
            }
            """
        self.spinner(main=main)
        done = json.loads(self.heatlens("record", "--json", "--", "./app").stdout)
        self.assertIn(signal.SIGPROF.name, done["ending"])
        self.assertEqual(done["sampler"] == "timer", not HAS_EVENTS)
