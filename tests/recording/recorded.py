"""Makes recordings, and reads them without heatlens."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from support.programs import ProgramCase

FLAGS = ["-O1", "-g", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"]
# tests/support/as_user.py forbids perf_event for some runs.
HAS_EVENTS = not os.environ.get("HEATLENS_TEST_WITHOUT_EVENTS")
RECORD = ["perf", "record", "--quiet", "--no-bpf-event"]

# It runs for 30 ms of CPU time, however fast or busy the machine is. It seldom reads its CPU clock:
# on a shared core, each look can end its turn between two ticks, until no timer sees it at all.
SPIN = """
    #include <time.h>
    static volatile unsigned sink;
    static inline __attribute__((always_inline)) void mix(void) {
      sink = sink * 31 + 7;
    }
    __attribute__((noinline)) void spin(void) {
      #define NOW(id) ({ struct timespec t; clock_gettime(id, &t); t.tv_sec * 1000000000 + t.tv_nsec; })
      long end = NOW(CLOCK_THREAD_CPUTIME_ID) + 30000000, now, until = 0;
      do {
        for (int i = 0; i < 200000; ++i) {
          mix();
          sink ^= i;
        }
        if ((now = NOW(CLOCK_MONOTONIC)) >= until) until = now + end - NOW(CLOCK_THREAD_CPUTIME_ID);
      } while (now < until);
    }
    """
MAIN = """
    void spin(void);
    int main(void) {
      spin();
      return 0;
    }
    """


@functools.cache
def can_record():
    with tempfile.TemporaryDirectory() as folder:
        command = [*RECORD, "-B", "-N", "-e", "cpu-clock:u", "-o", f"{folder}/data", "true"]
        try:
            return subprocess.run(command, capture_output=True).returncode == 0
        except OSError:
            return False


class RecordingCase(ProgramCase):
    # Copying binaries to ~/.debug takes longer than most of these recordings.
    PERF_FLAGS = ("--no-buildid-cache",)

    def setUp(self):
        super().setUp()
        # perf keeps copies of binaries in ~/.debug.
        self.env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
        self.env.update(HOME=str(self.root.parent), DEBUGINFOD_URLS="")

    def need_perf(self):
        if not can_record() and not os.environ.get("CI"):
            self.skipTest("perf cannot record here")

    def compile(self, *arguments, compiler="clang-22", output="app"):
        self.tool(compiler, *FLAGS, *arguments, "-o", output)

    def spinner(self, *flags, main=MAIN, **options):
        self.source("spin.c", SPIN)
        self.source("main.c", main)
        self.compile("main.c", "spin.c", *flags, **options)

    def record(self, *command, flags=("-g",), event="cpu-clock:u", hertz=5000, output="perf.data"):
        self.need_perf()
        options = ["-e", event, "-F", hertz, *self.PERF_FLAGS, *flags, "-o", output]
        self.tool(*RECORD, *options, "--", *(command or ["./app"]))

    def mock(self, name, script):
        """Puts a shell script first on PATH."""
        path = self.write(f"../mocks/{name}", f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        self.env["PATH"] = f"{path.parent}:{os.environ['PATH']}"

    def top(self, *arguments, profile="perf.data"):
        functions = self.json("top", "--profile", profile, "--limit", "0", *arguments)["functions"]
        return {function["name"]: function for function in functions}

    def problems(self, *arguments, profile="perf.data"):
        problems = self.json("doctor", "--profile", profile, *arguments)["problems"]
        return "\n".join(f"{problem['message']} {problem['fix']}" for problem in problems)

    def segments(self, binary):
        """The file offset, address and size of each."""
        headers = self.tool("llvm-readelf-22", "-lW", binary).stdout
        rows = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", headers)
        return [[int(word, 16) for word in row] for row in rows]

    def sampled_addresses(self, binary, profile="perf.data"):
        """The sum of periods at each address of the binary, as it was linked."""
        path = str((self.root / binary).resolve())
        fields = ["-G", "--show-mmap-events", "-F", "period,ip,dso"]
        mappings, sampled = [], Counter()
        perf = shutil.which("perf", path=self.env["PATH"]) or "/usr/bin/perf"
        for line in self.tool(perf, "script", "-i", profile, *fields).stdout.splitlines():
            if line.endswith(f" {path}"):
                words = re.search(r"\[(\w+)\((\w+)\) @ (\w+)", line).groups()
                mappings.append([int(word, 16) for word in words])
            elif line.endswith(f"({path})"):
                period, address = line.split()[:2]
                sampled[int(address, 16)] += int(period)
        segments, weights = self.segments(binary), Counter()
        for address, weight in sampled.items():
            place = next(address - at + to for at, size, to in mappings if 0 <= address - at < size)
            linked = next(place - at + to for at, to, size in segments if 0 <= place - at < size)
            weights[linked] += weight
        return weights

    def expected_lines(self, binary="app", profile="perf.data"):
        """The sum of periods on each innermost line, by file."""
        weights = self.sampled_addresses(binary, profile)
        command = ["llvm-symbolizer-22", "--output-style=JSON", f"--obj={binary}"]
        command.append(f"--debug-file-directory={self.root}")
        answers = self.tool(*command, input="".join(f"{address:#x}\n" for address in weights))
        files = {}
        for answer, weight in zip(answers.stdout.splitlines(), weights.values(), strict=True):
            frame = json.loads(answer)["Symbol"][0]
            if frame["Line"]:
                lines = files.setdefault(os.path.normpath(frame["FileName"]), Counter())
                lines[frame["Line"]] += weight
        return {file: dict(lines) for file, lines in files.items()}

    def assert_lines(self, *arguments, file="spin.c", binary="app", profile="perf.data"):
        expected = self.expected_lines(binary)[str(self.root / file)]
        self.assertEqual(self.counts(file, "--profile", profile, *arguments), expected)

    def contexts(self, function, *arguments, profile="perf.data"):
        return self.json("function", function, "--profile", profile, *arguments)["contexts"]

    def assert_called_from(self, caller, function, *arguments, **options):
        contexts = self.contexts(function, *arguments, **options)
        self.assertRegex(json.dumps(contexts[0]["frames"]), rf'"{caller}\b')
