"""record --counts: exact counts from each engine, their uses, and what can go wrong."""

import json
import signal

from support.programs import ProgramCase
from support.toolchains import NEWER_GCC

RELOCATIONS = "-Wl,--emit-relocs"
# heatlens's own engine only counts functions that have such tables.
UNMOVABLE = "-fno-asynchronous-unwind-tables"
WORK = """
    #include <stdio.h>
    #include <stdlib.h>
    #ifndef ROUNDS
    #define ROUNDS 3000000
    #endif
    volatile long sink;
    __attribute__((noinline)) static void rare(long i) { sink += i; }
    __attribute__((noinline)) void work(long n) {
      for (long i = 0; i < n; ++i) {
        switch (i % 8) {
        case 0: rare(i); break;
        case 1: sink ^= 3; break;
        case 2: sink *= 5; break;
        case 3: sink -= 7; break;
        case 4: sink <<= 1; break;
        default: sink = sink / 3 + i;
        }
      }
    }
    __attribute__((noinline)) void other(long n) {
      for (long i = 0; i < n; ++i)
        sink = sink * 3 + 1;
    }
    """
PLAIN = WORK + 'int main(void) { work(ROUNDS + sink); printf("%ld\\n", sink); }\n'


class Counting(ProgramCase):
    def program(self, source=PLAIN, *flags, compiler="clang-22"):
        self.source("app.c", source)
        self.tool(compiler, "-O1", "-g", "-gdwarf-4", *flags, "app.c", "-o", "app")

    def record(self, *flags, **options):
        return self.heatlens("record", "--json", "--counts", *flags, "--", "./app", **options)

    def counts_of(self, *flags):
        return json.loads(self.record(*flags).stdout)["profile"]["counts"]

    def table(self, function="work", profile="perf.data"):
        return self.json("ports", function, "--profile", profile)

    def executions(self, **options):
        rows = self.table(**options)["instructions"]
        return [(row["executions"], row.get("taken")) for row in rows if "nop" not in row["text"]]

    def test_all_engines_agree_on_every_instruction(self):
        for compiler in ("clang-22", NEWER_GCC):
            with self.subTest(compiler):
                self.program(PLAIN, RELOCATIONS, compiler=compiler)
                self.assertEqual(self.counts_of()["engine"], "heatlens")
                fast = self.executions()
                measured = self.table()["loops"][0]["measured"]
                self.assertEqual((measured["iterations"], measured["entries"]), (3000000, 1))
                for engine in "BOLT", "Callgrind":
                    self.assertEqual(self.counts_of("--engine", engine.lower())["engine"], engine)
                    self.assertEqual(self.executions(), fast)

    def test_the_slow_engine_says_how_to_get_the_fast_one(self):
        self.program(PLAIN, UNMOVABLE)
        done = self.record()
        self.assertRegex(done.stderr, "with Callgrind; that should take about .*--emit-relocs")
        # The program's output is shown once.
        self.assertEqual(done.stderr.count(self.tool("./app").stdout), 1)
        self.assertIn("work", self.tool("perf", "report", "--stdio", "--no-children").stdout)

    def test_without_an_engine_the_time_is_kept(self):
        self.program(PLAIN, UNMOVABLE)
        (self.root / "bin").mkdir()
        self.env["PATH"] = str(self.root / "bin")
        message = self.record(status=1).stderr
        self.assertRegex(message, "perf.data has the time, but no counts.*bolt-22.*valgrind")
        self.assertEqual(self.json("top")["functions"][0]["name"], "work")

    def test_a_crash_keeps_the_time(self):
        self.program(WORK + "int main(void) { work(ROUNDS); abort(); }", RELOCATIONS)
        self.assertRegex(self.record(status=1).stderr, "no counts.*" + signal.SIGABRT.name)
        self.assertEqual(self.json("top")["functions"][0]["name"], "work")

    def test_an_instruction_that_valgrind_lacks(self):
        # Every x86-64 CPU runs this, and Valgrind does not.
        strange = 'int main(void) { work(ROUNDS); __asm__("enter $0, $1; leave" ::: "memory"); }'
        self.program(WORK + strange)
        message = self.record("--engine", "callgrind", status=1).stderr
        self.assertIn("an instruction that Valgrind cannot run", message)
        self.assertEqual(self.json("top")["functions"][0]["name"], "work")

    def test_threads_and_children_add_up(self):
        main = """
            #include <pthread.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static void *run(void *unused) { work(ROUNDS + (long)unused); return 0; }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, 0, run, 0);
              run(0);
              pthread_join(thread, 0);
              if (fork() == 0) run(0); else wait(0);
            }
            """
        self.program(WORK + main, RELOCATIONS)
        for engine in ("heatlens", "bolt", "callgrind"):
            with self.subTest(engine):
                self.record("--engine", engine)
                self.assertEqual(self.table()["loops"][0]["measured"]["iterations"], 9000000)

    def test_fixed_work_that_counting_does_not_slow_has_cycles(self):
        source = """
            volatile double sink;
            __attribute__((noinline)) void work(double x) {
              for (long i = 0; i < 30000000; ++i)
                x = 3 / (x + 1.5) + 0.25;
              sink = x;
            }
            int main(void) { work(sink); }
            """
        self.program(source, RELOCATIONS)
        self.assertNotIn("different work", self.record().stderr)
        self.assertGreater(self.table()["loops"][0]["measured"]["cyclesPerIteration"], 0)

    def test_packed_fields_do_not_make_a_vector_loop(self):
        source = """
            struct Point { float x, y, z; } points[64];
            volatile float sink;
            __attribute__((noinline)) void work(struct Point *p, struct Point to) {
              for (long i = 0; i < 60000000; ++i) {
                typedef float Pair __attribute__((vector_size(8), aligned(4)));
                Pair d = *(Pair *)&p[i & 63] - (Pair){to.x, to.y};
                float z = p[i & 63].z - to.z;
                sink = (d[0] * z + d[1]) * z + z * z;
              }
            }
            int main(void) { work(points, (struct Point){sink, sink, sink}); }
            """
        self.program(source, RELOCATIONS)
        self.record()
        table = self.heatlens("ports", "work", "--profile", "perf.data").stdout
        self.assertRegex(table, r"subps[\s\S]*mulss")
        self.assertNotIn("wider vectors", table)

    def test_other_work_gives_no_cycles(self):
        mains = {
            "never ran": """int main(void) {
                FILE *mark = fopen("mark", "wx");
                other(1);
                if (mark) work(40000000); else { work(1); other(40000000); }
              }""",
            "(instructions|in one run)": """int main(void) {
                FILE *history = fopen("history", "a");
                fputc('x', history);
                work(40000000 * (1 + ftell(history)));
              }""",
            "by the clock": """
              #include <time.h>
              int main(void) { while (clock() < 400000) work(100000 + sink % 2); }""",
        }
        for sign, main in mains.items():
            with self.subTest(sign):
                self.program(WORK + main, RELOCATIONS)
                self.assertRegex(self.record().stderr, "did different work.*" + sign)
                measured = self.table()["loops"][0]["measured"]
                self.assertEqual(
                    (measured["cyclesPerIteration"], measured["cause"]), (None, "unknown")
                )

    def record_with_noise(self, is_slow):
        """All runs count about the same. The slow ones spend their extra time in the kernel."""
        main = """
            #include <fcntl.h>
            #include <time.h>
            #include <unistd.h>
            char zeros[1 << 24];
            int main(void) {
              FILE *history = fopen("history", "a");
              fputc('x', history);
              long run = ftell(history), source = open("/dev/zero", O_RDONLY);
              other(10000000);
              volatile long end = 1200000 * IS_SLOW;
              do sink = read(source, zeros, sizeof zeros); while (clock() < end);
            }"""
        (self.root / "history").unlink(missing_ok=True)
        self.program(WORK + main, f"-DIS_SLOW=({is_slow})")
        said = self.record().stderr
        return said, self.json("top")["profile"]["counts"]["sameWork"]

    def test_noise_in_later_runs_is_settled_by_running_again(self):
        for is_slow in ("run != 2", "run == 1 || run > 5"):
            with self.subTest(is_slow):
                said, is_same_work = self.record_with_noise(is_slow)
                self.assertIn("its counts agree but its times do not", said)
                self.assertNotIn("different work", said)
                self.assertTrue(is_same_work)

    def test_a_time_that_no_later_run_repeats_gives_no_cycles_and_no_blame(self):
        said, is_same_work = self.record_with_noise("run == 1")
        self.assertRegex(said, "Either the runs did different work, or other programs")
        self.assertFalse(is_same_work)

    def test_the_gate_on_instructions_has_no_noise(self):
        self.program(PLAIN, RELOCATIONS)
        self.record()
        self.record()
        same = self.json("diff", "--fail-instructions", "0")
        self.assertEqual(same["instructions"], same["baseInstructions"])
        self.program(PLAIN, RELOCATIONS, "-DROUNDS=3060000")
        self.record()
        self.heatlens("diff", "--fail-instructions", "2.1")
        self.assertIn("grew by more than 1.9", self.error("diff", "--fail-instructions", "1.9"))

    def test_counts_become_a_profile_for_the_compiler(self):
        for compiler, flags in (("clang-22", ["-fdebug-info-for-profiling"]), (NEWER_GCC, [])):
            with self.subTest(compiler):
                self.program(PLAIN, RELOCATIONS, *flags, compiler=compiler)
                self.record()
                self.heatlens(
                    "convert", "--profile", "perf.data", "--format", "extbinary", "-o", "a.afdo"
                )
                self.assertRegex(self.llvm_text("a.afdo"), r"(?m)^rare:\d+:375000$")
                counts = self.counts("app.c", "--profile", "a.afdo", "--binary", "app")
                self.assertEqual(counts[13], 375000)

    def test_an_exported_index_and_a_damaged_end(self):
        self.program(PLAIN, RELOCATIONS)
        self.record()
        self.heatlens("index", "--profile", "perf.data", "-o", "kept.heatidx")
        self.assertEqual(self.executions(profile="kept.heatidx"), self.executions())
        content = bytearray((self.root / "perf.data").read_bytes())
        content[-40] ^= 1
        self.write("damaged.data", bytes(content))
        done = self.heatlens("doctor", "--profile", "damaged.data")
        self.assertIn("exact counts are damaged", done.stdout)

    def test_callgrind_files(self):
        self.program(PLAIN, "-DROUNDS=80000")
        callgrind = ["valgrind", "--tool=callgrind", "--callgrind-out-file=counts é.out"]
        for flags in ([], ["--dump-instr=yes", "--collect-jumps=yes"]):
            with self.subTest(flags):
                self.tool(*callgrind, *flags, "./app")
                content = (self.root / "counts é.out").read_text()
                self.write("crlf.out", content.replace("\n", "\r\n"))
                listing = self.tool("callgrind_annotate", "--auto=no", "counts é.out").stdout
                row = next(row for row in listing.splitlines() if "app.c:work" in row)
                for name in ("counts é.out", "crlf.out"):
                    hottest = self.json("top", "--profile", name)["functions"][0]
                    self.assertEqual(
                        f"{hottest['name']} {hottest['total']:,}", f"work {row.split()[0]}"
                    )
                self.assertEqual(self.counts("app.c", "--profile", "crlf.out")[13] % 10000, 0)
        self.assertEqual(
            self.table(profile="crlf.out")["loops"][0]["measured"]["iterations"], 80000
        )
        self.write("bad.out", "events: Ir\nfn=main\n12 many\n")
        self.assertIn("bad.out:3:", self.error("top", "--profile", "bad.out"))
