"""record --branches, on a machine without branch records."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from recording.recorded import RecordingCase
from support.harness import HEATLENS, PROFILING_FLAGS, PROJECT
from support.processes import children_of, poll

TRIPS = """
    volatile unsigned long sink;
    __attribute__((noinline)) void once(void) {
      sink = sink * 3 + 1;
    }
    __attribute__((noinline)) void thrice(void) {
      sink = sink * 5 + 1;
    }
    __attribute__((noinline)) void slow(unsigned long by) {
      sink = (sink | -1UL) / by / by;
    }
    int main(int count, char **words) {
      for (long i = 0; i < ROUNDS; ++i) {
        once();
        thrice(); thrice(); thrice();
        slow(count + 2);
      }
      return count - 1;
    }
    """
LIBRARY = "volatile long {0}; long entry(long n) {{ while (n--) {0} += n; return {0}; }}\n"


def state_of(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0]


class TracingCase(RecordingCase):
    def setUp(self):
        super().setUp()
        # The hardware's records are not to be used, wherever this runs.
        self.mock("perf", "exit 1")

    def trips(self, *flags, rounds=30_000_000, compiler="clang-22"):
        self.source("a.c", TRIPS)
        self.tool(compiler, *(flags or PROFILING_FLAGS), f"-DROUNDS={rounds}", "a.c", "-o", "app")

    def trace(self, *arguments, **options):
        return self.json("record", "--branches", *arguments, **options)


class Profiles(TracingCase):
    def assert_trips(self):
        counts = self.counts("a.c")
        self.assertAlmostEqual(counts[6] / counts[3], 3, delta=0.06)
        self.assertAlmostEqual(counts[9] / counts[3], 1, delta=0.02)

    def test_known_trip_counts_contexts_and_the_compiler(self):
        for flags in PROFILING_FLAGS, ["-O2", "-g", "-fpseudo-probe-for-profiling"]:
            with self.subTest(flags[-1]):
                self.trips(*flags)
                result = self.trace("--", "./app")
                self.assertIn(flags[-1], result["flags"])
                self.assert_trips()
                self.assertEqual(self.json("function", "thrice")["callers"][0]["name"], "main")
                merged = self.json("reaggregate", "--threshold", 10**12, "-o", "merged.afdo")
                self.assertLess(merged["after"]["contexts"], merged["before"]["contexts"])
                command = ["clang-22", "-O2", "-DROUNDS=9", "a.c", "-S", "-emit-llvm", "-o", "-"]
                module = self.tool(*command, *result["flags"].split()).stdout
                self.assertRegex(module, r'"function_entry_count", i64 [1-9]')

    def test_callers_without_debug_information(self):
        self.trips(*PROFILING_FLAGS, "-static")
        self.trace("--", "./app")
        self.assert_trips()

    def test_gcc(self):
        self.trips("-O2", "-g", compiler="gcc")
        self.assertEqual(self.trace("--", "./app")["flags"], "")
        self.assert_trips()

    def test_missing_flags_get_their_fix(self):
        self.trips("-O2")
        self.assertIn("-g -fdebug-info", self.error("record", "--branches", "--", "./app"))
        self.trips("-O2", "-g")
        self.assertIn("-fdebug-info-for-profiling", str(self.trace("--", "./app")["problems"]))

    def test_too_few_samples_and_the_exit_status(self):
        self.trips()
        result = self.trace("--frequency", "100", "--", "./app", "a", "b", status=2)
        self.assertIn("too few", str(result["problems"]))

    def test_a_limit_on_the_overhead_spaces_the_samples(self):
        self.trips(rounds=200_000_000)
        limited = self.trace("--overhead", "10", "--", "./app")
        self.assertLess(limited["samples"], self.trace("--", "./app")["samples"] / 2)

    def test_only_a_profile_is_replaced(self):
        self.trips()
        self.assertIn(
            "not replaced", self.error("record", "--branches", "-o", "a.c", "--", "./app")
        )


class Attached(TracingCase):
    def setUp(self):
        super().setUp()
        self.trips(rounds=10**15)
        self.program = subprocess.Popen([self.root / "app"])
        self.addCleanup(self.program.wait)
        self.addCleanup(self.program.kill)

    def start(self, *arguments):
        command = [HEATLENS, "record", "--branches", *map(str, arguments)]
        tracer = subprocess.Popen(command, cwd=self.root, env=self.env, stdout=subprocess.PIPE)
        self.addCleanup(tracer.communicate)
        self.addCleanup(tracer.kill)
        return tracer

    def test_it_gets_a_profile_and_runs_on(self):
        self.assertGreater(self.trace("--pid", self.program.pid, "--seconds", "1")["samples"], 20)
        self.assertEqual(state_of(self.program.pid), "R")

    def test_a_long_pause_does_not_outlast_the_time_asked_for(self):
        # This overhead puts more than 11 seconds between samples.
        result = self.trace("--pid", self.program.pid, "--seconds", "1", "--overhead", "0.01")
        self.assertEqual(result["samples"], 1)
        self.assertLess(result["seconds"], 11)

    def test_killing_the_tracer_while_the_program_is_held(self):
        for _ in range(10):
            tracer = self.start("--pid", self.program.pid)
            poll(lambda: state_of(self.program.pid) == "t")
            tracer.kill()
            tracer.wait()
            self.assertEqual(state_of(self.program.pid), "R")

    def test_job_control_and_a_signal_pass_through(self):
        tracer = self.start("--json", "--", "./app")

        def program():
            children = children_of(tracer.pid)
            return next(
                (
                    id
                    for id in children
                    if Path(f"/proc/{id}/comm").exists()
                    and "(app) t" in Path(f"/proc/{id}/stat").read_text()
                ),
                None,
            )

        process = poll(program)
        for _ in range(20):
            os.kill(process, signal.SIGSTOP)
            poll(lambda: state_of(process) == "T")
            os.kill(process, signal.SIGCONT)
            poll(lambda: state_of(process) == "t")
        os.kill(process, signal.SIGUSR1)
        self.assertIn("SIGUSR1", json.loads(tracer.stdout.read())["ending"])
        self.assertEqual(tracer.wait(), 128 + signal.SIGUSR1)

    def test_a_process_that_has_a_tracer_is_refused(self):
        call = f"ctypes.CDLL(None).ptrace(0x4206, {self.program.pid}, 0, 0)"
        seize = f"import ctypes; {call}; print(flush=True); input()"
        with subprocess.Popen(
            ["python3", "-c", seize], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as other:
            other.stdout.readline()
            self.assertIn(
                "ptrace was refused", self.error("record", "--branches", "--pid", self.program.pid)
            )
            other.communicate(b"\n")


class Stress(TracingCase):
    def test_the_output_is_the_same(self):
        shutil.copy(PROJECT / "tests/data/stress/stress.cpp", self.root)
        self.tool("clang++-22", "-std=c++20", *PROFILING_FLAGS, "stress.cpp", "-o", "app")
        for name in "one", "two":
            source = self.write(f"{name}.c", LIBRARY.format(name))
            self.tool("clang-22", *PROFILING_FLAGS, "-shared", "-fPIC", source, "-o", f"{name}.so")
        for mode in "threads", "exceptions", "jumps", "signals", "libraries", "forks", "calls":
            with self.subTest(mode):
                expected = self.tool("./app", mode).stdout
                done = self.heatlens("record", "--branches", "--json", "--", "./app", mode)
                self.assertEqual(done.stderr.splitlines(keepends=True)[0], expected)
                binaries = {Path(path).name for path in json.loads(done.stdout)["binaries"]}
                if mode == "libraries":
                    self.assertLessEqual({"one.so", "two.so"}, binaries)
                elif mode != "calls":
                    self.assertIn("churn", self.top(profile="profile.afdo"))
