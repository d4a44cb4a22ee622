"""Memory, sizes and the number of jobs follow the work that was asked for."""

import gzip
import os
import random
import subprocess

from recording.test_pprof import Encoder
from support.harness import HEATLENS
from support.processes import poll
from support.programs import ProgramCase


def has_bytes(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


class Costs(ProgramCase):
    def megabytes(self, *arguments):
        # ASan would hold on to freed memory.
        self.env["ASAN_OPTIONS"] = self.env.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
        self.tool("/usr/bin/time", "-f", "%M", "-o", "../peak", HEATLENS, *arguments)
        return int((self.root.parent / "peak").read_text()) / 1024

    def test_a_name_of_nested_templates(self):
        aliases = "".join(f"using T{n + 1} = P<T{n}, T{n}>;" for n in range(40))
        self.source(
            "a.cpp",
            f"template <class, class> struct P; using T0 = int; {aliases}void work(T40 *) {{}}",
        )
        self.tool("clang++-22", "-c", "a.cpp")
        name = self.tool("nm", "a.o").stdout.split()[-1]
        self.profile(f"{name}:1:1\n 1: 1\n")
        self.assertIn("work", self.json("top")["functions"][0]["displayName"])

    def test_pprof_samples_are_not_held_one_by_one(self):
        def megabytes_for(samples):
            profile = Encoder()
            place = profile.lines((profile.function("f", "f.c", 1), 2))
            head = profile.bytes()
            profile.sample([place], 1)
            repeated = Encoder()
            repeated.fields = profile.fields[-1:]
            repeated.strings = {}
            self.write("a.pb.gz", gzip.compress(head + repeated.bytes() * samples, 1))
            return self.megabytes("top"), len(repeated.bytes()) * samples / 2**20

        (small, _), (large, size) = megabytes_for(1), megabytes_for(3_000_000)
        self.assertLess(large - small, 4 * size)

    def test_two_way_recursion_is_folded_and_keeps_its_totals(self):
        chance = random.Random(1)
        paths = (chance.choices(["eval;left", "eval;right"], k=60) for _ in range(4000))
        self.write("deep.prof", "".join(f"main;{';'.join(path)};eval 1\n" for path in paths))
        self.assertLess(self.json("index", "-o", "../deep.heatidx")["bytes"], 1 << 20)
        functions = self.json("top", "--sort", "inclusive")["functions"]
        self.assertEqual([function["inclusive"] for function in functions], [4000] * 4)

    def test_a_report_opens_the_binary_in_few_workers(self):
        for number in range(20):
            self.source(f"f{number}.c", f"int work{number}(int x) {{\n  return x * 3;\n}}\n")
        self.profile("".join(f"work{number}:5:0\n 1: 5\n" for number in range(20)))
        self.build()
        log = self.heatlens("report", "-o", "-", "--log-level", "debug").stderr
        self.assertIn(log.count("starting a worker"), range(1, 2 * os.cpu_count() + 3))

    def test_ports_does_not_take_the_copies_that_it_read_for_all(self):
        self.source("mix.h", "static inline int mix(int x) {\n  return x * x + 7;\n}\n")
        for number in range(20):
            self.source(
                f"f{number}.c", f'#include "mix.h"\nint w{number}(int x) {{ return mix(x); }}'
            )
        self.profile("".join(f"w{n}:5:0\n 0: mix:5\n  1: 5\n" for n in range(20)))
        self.build()
        self.assertIn("at least 16 functions", self.heatlens("ports", "mix.h:2").stderr)

    def test_a_workers_error_needs_no_temporary_folder(self):
        self.source("a.c", "#error nothing compiles\n")
        self.env["TMPDIR"] = "/proc/no-such-folder"
        self.assertIn("nothing compiles", self.error("evictions", "a.c"))

    def test_the_next_run_removes_what_a_killed_one_left(self):
        contexts = (f"[main:{n % 50} @ b{n}:3 @ f]:{n % 90 + 1}:1\n 1: 1\n" for n in range(200_000))
        self.profile("".join(contexts))
        command = [HEATLENS, "reaggregate", "--threshold", "5", "-o", "out.afdo"]
        with subprocess.Popen(
            command, cwd=self.root, env=self.env, stderr=subprocess.DEVNULL
        ) as run:
            poll(lambda: run.poll() is not None or any(map(has_bytes, self.root.glob("*.partial"))))
            run.kill()
        self.tool(*command)
        self.assertEqual(list(self.root.glob("*.partial")), [])

    def test_ports_starts_at_the_hot_loop_of_a_long_function(self):
        cold = "".join(f"  sink = {number};\n" for number in range(300))
        loop = "  while (n--)\n    sink ^= n;\n"
        self.source("a.c", f"volatile int sink;\nvoid work(int n) {{\n{loop}{cold}}}\n")
        self.profile("work:9000:0\n 1: 4000\n 2: 4000\n 3: 1\n")
        self.build("-O1", "-g", compiler="clang-22")
        brief = self.heatlens("ports", "work").stdout
        self.assertIn("sink ^= n", brief)
        self.assertNotIn("sink = 200", brief)
        self.assertIn("sink = 200", self.heatlens("ports", "work", "--all").stdout)
