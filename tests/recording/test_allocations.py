"""record --allocations, and the heap profiles of other tools."""

import gzip
import json
import os
import shutil

from recording.test_pprof import Encoder, message
from support.harness import HEATLENS
from support.programs import ProgramCase, marked_counts
from support.toolchains import NEWER_GCC

KINDS = """
    #include <cstdio>
    #include <cstdlib>
    #include <new>
    #include <thread>
    #include <vector>
    #include <sys/wait.h>
    #include <unistd.h>
    struct alignas(128) Wide { char bytes[128]; };
    void *volatile sink;
    std::vector<void *> kept;
    __attribute__((noinline)) void temporaries() {
      for (int i = 0; i < 5000; ++i) {
        sink = new char[40]; // = 15000
        delete[] (char *)sink;
      }
    }
    __attribute__((noinline)) void regrowing(int size) {
      std::vector<long> values;
      for (int i = 0; i < size; ++i)
        values.push_back(i); // = 1100
      sink = values.data();
    }
    int main(int given, char **) {
      kept.reserve(10000); // = 1
      for (int i = 0; i < 1000; ++i) {
        kept.push_back(std::calloc(100, 100)); // = 1000
        kept.push_back(new Wide); // = 1000
        kept.push_back(new (std::nothrow) int); // = 1000
        kept.push_back(std::realloc(std::malloc(8), 24)); // = 2000
        kept.push_back(std::aligned_alloc(64, 64)); // = 1000
      }
      for (int i = 0; i < 100; ++i)
        regrowing(1000 + given);
      temporaries();
      std::thread(temporaries).join();
      if (fork() == 0) {
        temporaries();
        _exit(0);
      }
      wait(nullptr);
      try {
        sink = new char[1L << (60 + given)];
      } catch (const std::bad_alloc &) {
        write(1, "refused", 7);
      }
      for (volatile long i = 0; i < 30000000; i = i + 1) {}
    }
    """
MANY = """
    #include <stdlib.h>
    void *volatile sink;
    __attribute__((noinline)) void *wrapped(int size) { return sink = malloc(size), sink; }
    int main(void) {
      for (int i = 0; i < ROUNDS; ++i) {
        free(sink = malloc(16));
        if (i % 32 == 0) free(sink = malloc(200));
        if (i % 2 == 0) free(wrapped(32));
      }
      for (volatile long i = 0; i < 30000000; ++i) {}
      END;
    }
    """
HOST = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      for (int round = 0; round < 4; ++round) {
        void *library = dlopen(round % 2 ? "./one.so" : "./other.so", RTLD_NOW | RTLD_LOCAL);
        printf("%d\\n", ((int (*)(void))dlsym(library, "work"))());
        dlclose(library);
      }
      for (volatile long i = 0; i < 30000000; ++i) {}
    }
    """
PLUGIN = """
    int *volatile sink;
    extern "C" int work() {
      volatile char frame[SIZE] = {};
      for (int i = 0; i < SIZE; ++i) delete (sink = new int);
      return frame[0] + SIZE;
    }
    """


class AllocationCase(ProgramCase):
    def record(self, *command, **options):
        return self.heatlens("record", "--allocations", "--", *(command or ["./app"]), **options)

    def lines(self, *arguments):
        return {line["line"]: line for line in self.json("allocations", *arguments)["lines"]}

    def many(self, rounds, *flags, end="return 0"):
        self.source("app.c", MANY)
        defines = f"-DROUNDS={rounds}", f"-DEND={end}"
        self.tool("gcc", "-O2", "-g", *defines, *flags, "app.c", "-o", "app")

    def assert_kinds(self, lines):
        expected = marked_counts(self.sources["app.cpp"])
        self.assertEqual({line: lines[line]["count"] for line in expected}, expected)


class Counting(AllocationCase):
    def test_each_kind_is_counted_on_its_line_under_each_allocator(self):
        self.source("app.cpp", KINDS)
        for compiler, level in ("g++", "-O2"), ("clang++-22", "-O2"), ("g++", "-O0"):
            self.tool(compiler, level, "-g", "-w", "app.cpp", "-o", "app")
            for preloaded in "", "libjemalloc.so.2":
                with self.subTest(compiler=compiler, level=level, preloaded=preloaded):
                    self.env["LD_PRELOAD"] = preloaded
                    self.assertEqual(self.record().stdout, "refused")
                    self.env["LD_PRELOAD"] = ""
                    lines = self.lines()
                    self.assert_kinds(lines)
                    self.assertEqual(lines[13]["bytes"], 15000 * 40)
                    marked = [
                        [
                            number
                            for number, line in lines.items()
                            if line[mark] and line["count"] > 9
                        ]
                        for mark in ("regrows", "holdsPeak")
                    ]
                    self.assertEqual(marked, [[20], [26]])
                    self.assertEqual((lines[13]["temporary"], lines[26]["temporary"]), (15000, 0))
                    self.assertAlmostEqual(lines[26]["peak"], 10_000_000, delta=300_000)

    def test_the_events_are_the_cost_of_lines(self):
        self.many(6400)
        self.record()
        for event, size in ("allocations", 1), ("allocated-bytes", 200):
            lines = self.json("top", "--lines", "--event", event)["lines"]
            self.assertEqual({x["line"]: x["cost"] for x in lines}[7], 200 * size)
        self.assertEqual(self.lines()[3]["callers"][0]["line"], 8)
        notes = self.json("annotate", "app.c", "--with", "allocations")["annotations"]
        self.assertRegex(
            {x["line"]: x["label"] for x in notes}[6], r"^6\.40?k allocations.*temporary"
        )
        self.assertNotIn("allocations.so", self.heatlens("top", "--by", "library").stdout)

    def test_sampling_keeps_a_rare_line_within_two_percent(self):
        self.many(12_800_000)
        self.record()
        self.assertTrue(self.json("allocations")["sampled"])
        for line, count in (6, 12_800_000), (7, 400_000), (3, 6_400_000):
            self.assertAlmostEqual(self.lines()[line]["count"], count, delta=count / 50)

    def test_a_crash_a_script_and_a_rebuild_lose_nothing(self):
        self.many(6400, end="abort()")
        self.record("sh", "-c", "./app; ./app")
        self.many(1)
        self.assertEqual(self.lines()[6]["count"], 12800)

    def test_a_c_program_may_open_and_close_libraries_in_cpp(self):
        self.source("app.c", HOST)
        self.source("plugin.cpp", PLUGIN)
        self.tool("gcc", "-O2", "-g", "app.c", "-o", "app")
        for name, size in ("one.so", 300), ("other.so", 2000):
            self.tool(
                "g++", "-O2", "-g", "-shared", "-fPIC", f"-DSIZE={size}", "plugin.cpp", "-o", name
            )
        self.assertEqual(self.record().stdout, self.tool("./app").stdout)
        self.assertEqual(self.lines()[4]["count"], 4600)
        self.assertEqual([(x["line"], x["count"]) for x in self.lines()[4]["callers"]], [(6, 4600)])

    def test_what_cannot_be_counted_is_said(self):
        self.many(10, "-static")
        self.assertRegex(self.record(status=1).stderr, "app.*linked statically")
        self.assertFalse((self.root / "perf.data").exists())
        self.write(
            "own.c", "void *__libc_malloc(long); void *malloc(long n) { return __libc_malloc(n); }"
        )
        self.many(10, "-w", "own.c")
        self.assertIn("malloc of its own", self.record().stderr)
        self.assertIn("has no allocations", self.error("allocations"))
        self.heatlens("record", "--", "./app")
        self.assertIn("record --allocations", self.error("allocations"))
        self.assertIn("record --allocations", self.error("top", "--event", "allocations"))

    def test_the_gate(self):
        for rounds, status in (1000, None), (1040, 0), (1200, 1), (600, 0):
            self.many(rounds)
            self.record()
            if status is not None:
                done = self.heatlens("diff", "--json", "--fail-allocations", "5", status=status)
                self.assertGreater(json.loads(done.stdout)["allocations"]["count"], 1.5 * rounds)
        self.heatlens("record", "--", "./app")
        self.assertIn("counting its allocations", self.error("diff", "--fail-slower", "5"))


class Elsewhere(AllocationCase):
    def test_an_installation_with_spaces_and_a_sanitized_program(self):
        prefix = self.root.parent / "my tools"
        shutil.copytree(HEATLENS.parents[1] / "lib/heatlens", prefix / "lib/heatlens")
        (prefix / "bin").mkdir()
        moved = shutil.copy(HEATLENS, prefix / "bin")
        self.many(640, "-fsanitize=address")
        self.env["ASAN_OPTIONS"] = "detect_leaks=0"
        self.tool(moved, "record", "--allocations", "--", "./app")
        self.assertEqual(self.lines()[7]["count"], 20)

    def test_the_newest_gcc(self):
        self.source("app.cpp", KINDS)
        self.tool(NEWER_GCC, "-O2", "-g", "-w", "app.cpp", "-lstdc++", "-o", "app")
        self.record()
        self.assert_kinds(self.lines())

    def test_heaptracks_file_shows_the_same(self):
        self.many(6400)
        self.tool("heaptrack", "-o", "heaptrack.app", "./app")
        (made,) = self.root.glob("heaptrack.app*")
        theirs = self.lines()
        self.record()
        for number, line in self.lines("--profile", "perf.data").items():
            for key in "count", "bytes", "temporary":
                self.assertEqual(theirs[number][key], line[key], (number, key))
        self.assertEqual(self.json("top", "--lines", "--profile", made)["lines"][0]["cost"], 6400)

        os.truncate(made, made.stat().st_size - 5)
        self.assertIn(made.name, self.heatlens("doctor", "--profile", made, status=None).stdout)
        self.write("bad.gz", gzip.compress(b"v 10400 3\r\na 10 0\r\n+ 7\r\n"))
        self.assertRegex(self.error("top", "--profile", "bad.gz"), "bad.gz.*line 3")

    def test_pprofs_heap_profile_shows_the_same(self):
        self.many(1)
        encoder = Encoder()
        encoder.fields = [
            (1, message((1, encoder.string(kind)), (2, encoder.string(unit))))
            for kind, unit in (("alloc_objects", "count"), ("alloc_space", "bytes"))
        ]
        encoder.sample([encoder.lines((encoder.function("main", self.root / "app.c", 4), 6))], 70)
        self.write("heap.pb", encoder.bytes())
        line = self.lines()[6]
        self.assertEqual((line["count"], line["bytes"], line["peak"]), (70, 70000, None))
        self.assertEqual(
            self.json("top", "--lines", "--event", "allocations")["lines"][0]["cost"], 70
        )
