"""record --branches, on a machine without branch records."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from recording.recorded import HAS_EVENTS, RecordingCase
from support.harness import EXAMPLE, HEATLENS, PROFILING_FLAGS
from support.processes import descendants_of, poll
from support.toolchains import PERFS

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
# Without perf_event, no way to attach is safe.
ATTACH = ["--pid"] if HAS_EVENTS else ["--interrupt", "--pid"]


def stat_of(process):
    try:
        return Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return ""


def state_of(process):
    return stat_of(process).rpartition(") ")[2][0]


class TracingCase(RecordingCase):
    def trips(self, *flags, rounds=60_000_000, compiler="clang-22"):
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
        self.assertIn("-fauto-profile=", self.trace("--", "./app")["flags"])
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

    def test_traces_outlive_a_failure_and_count_as_in_llvm_profgen(self):
        self.tool("clang++-22", "-std=c++20", *PROFILING_FLAGS, *EXAMPLE.glob("*.cpp"), "-o", "app")
        path = self.env["PATH"]
        self.mock("llvm-profgen-22", "echo 'error: out of memory' >&2; exit 1")
        # The timer takes far fewer samples a second.
        work = "40" if HAS_EVENTS else "240"
        said = self.error("record", "--branches", "-o", "my profile", "--", "./app", work)
        self.assertIn("out of memory", said)
        self.env["PATH"] = f"{HEATLENS.parent}:{path}"
        self.tool("sh", "-c", re.search("heatlens convert.*", said)[0])
        self.assertIn("intersect", str(self.top(profile="my profile")))

        traces = ["-i", "my profile.traces", "-F", "ip,brstack", "--show-mmap-events"]
        # llvm-profgen wants the mapping to start where the code does.
        script = self.tool(PERFS["6.1"], "script", "-G", *traces).stdout
        start = int(re.search(r"\[(\w+)\(.*/app$", script, re.MULTILINE)[1], 16)
        code = self.segments("app")[1][0]
        mapping = f"[{start + code:#x}(0x1000000) @ {code:#x} 00:00 0 0]: r-xp {self.root}/app"
        traces = [line for line in script.splitlines() if "PERF_RECORD" not in line]
        self.write("script", "\n".join([f"PERF_RECORD_MMAP2 1/1: {mapping}", *traces]))
        inputs = ["--perfscript=script", "--binary=app", "--ignore-stack-samples"]
        self.tool("llvm-profgen-22", *inputs, "--format=text", "--output=reference")
        expected = self.counts(EXAMPLE / "image.cpp", "--profile", "reference", "--binary", "app")
        found = self.counts(EXAMPLE / "image.cpp", "--profile", "my profile", "--binary", "app")
        self.assertGreater(len(expected), 5)
        # With stacks, llvm-profgen adds the entries of inlined iterators to this range-for's line.
        expected.pop(10, None)
        error = sum(abs(found.get(line, 0) - count) for line, count in expected.items())
        self.assertLess(error, 0.05 * sum(expected.values()), f"{found} for {expected}")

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
        self.assertGreater(self.trace(*ATTACH, self.program.pid, "--seconds", "1")["samples"], 20)
        self.assertEqual(state_of(self.program.pid), "R")

    def test_a_long_pause_does_not_outlast_the_time_asked_for(self):
        # This overhead puts more than 11 seconds between samples.
        result = self.trace(*ATTACH, self.program.pid, "--seconds", "1", "--overhead", "0.01")
        self.assertEqual(result["samples"], 1)
        self.assertLess(result["seconds"], 11)

    def test_killing_the_tracer_while_the_program_is_held(self):
        for _ in range(10):
            tracer = self.start(*ATTACH, self.program.pid)
            poll(lambda: state_of(self.program.pid) == "t")
            tracer.kill()
            tracer.wait()
            self.assertEqual(state_of(self.program.pid), "R")
            self.assertIsNone(self.program.poll())

    def test_job_control_and_a_signal_pass_through(self):
        tracer = self.start("--json", "--", "./app")

        def has_started():
            named = (id for id in descendants_of(tracer.pid) if "(app)" in stat_of(id))
            return next(named, None)

        def rests():
            before = stat_of(process)
            time.sleep(0.05)
            return stat_of(process) == before

        process = poll(has_started)
        for _ in range(10):
            os.kill(process, signal.SIGSTOP)
            poll(rests)
            self.assertTrue(rests())
            os.kill(process, signal.SIGCONT)
            poll(lambda: not rests())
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
                "ptrace was refused", self.error("record", "--branches", *ATTACH, self.program.pid)
            )
            other.communicate(b"\n")
