"""Heat on data: fields, globals, spills and shared cache lines, from a plain recording."""

import os

from support.programs import ProgramCase
from support.toolchains import NEWER_GCC

SHAPES = """
    #include <memory>
    #include <vector>
    struct Tagged {
      long tag;
    };
    struct Motion {
      double speed;
      char unused[120];
    };
    template <typename Value> struct Body : Tagged {
      char name[56];
      Motion motion;
      Value mass;
      Body *next;
      char notes[56];
    };
    """
BODIES = """
    #include <cstdlib>
    #include <string>
    #include "shapes.h"
    #define APART __attribute__((noinline))
    using Planet = Body<long>;
    enum { count = 1 << 17 };
    long table[1 << 22];
    inline unsigned scrambled(unsigned long at) { return at * 0x9e3779b97f4a7c15 >> 40; }
    APART long walk(const Planet *planet, long n) {
      while (n--) planet = planet->next;
      return (long)planet;
    }
    APART double byIndex(const std::vector<Planet> &planets, long n) {
      unsigned at = 0;
      while (n--) at = scrambled(at + n + (long)planets[at].motion.speed) % count;
      return at;
    }
    APART long inOrder(const std::vector<Planet> &planets, int rounds) {
      long sum = 0;
      while (rounds--) for (size_t at = 0; at < planets.size(); ++at) sum ^= planets[at].mass;
      return sum;
    }
    APART long owned(const std::unique_ptr<Planet[]> &planets, long n) {
      unsigned at = 0;
      while (n--) at = scrambled(at + n + planets[at].tag) % count;
      return at;
    }
    APART long global(long n) {
      unsigned at = 0;
      while (n--) at = scrambled(at + n + table[at]) % std::size(table);
      return at;
    }
    volatile long sink;
    int main(int given, char **words) {
      const std::string way = words[1];
      const long n = 2000000 + given;
      std::vector<Planet> planets(count);
      for (unsigned at = 0; at < count; ++at)
        planets[at].next = &planets[(at * 1664525 + 1013904223) % count];
      if (way == "next") sink = walk(planets.data(), n);
      if (way == "motion.speed") sink = byIndex(planets, n);
      if (way == "mass") sink = inOrder(planets, 600 + given);
      if (way == "tag") sink = owned(std::make_unique<Planet[]>(count), n);
      if (way == "table[]") for (long &slot : table) slot = given, sink = &slot == table ? 0 : 1;
      if (way == "table[]") sink = global(2 * n);
    }
    """
COUNTERS = """
    #include <atomic>
    #include <thread>
    struct Counters {
      std::atomic<long> hits;
      alignas(APART) std::atomic<long> misses;
    };
    alignas(64) Counters counters;
    __attribute__((noinline)) void hit(Counters *all) {
      for (int i = 0; i < 40000000; ++i) ++all->hits;
    }
    __attribute__((noinline)) void miss(Counters *all) {
      for (int i = 0; i < 40000000; ++i) all->SECOND += 2;
    }
    int main() {
      std::jthread other(miss, &counters);
      hit(&counters);
    }
    """
SPILLS = """
    __attribute__((noinline)) void opaque(void) { __asm__ volatile("" ::: "memory"); }
    __attribute__((noinline)) double total(long n, double step, void (*call)(void)) {
      double sum = 0;
      while (n--) {
        sum = sum * 0.5 + step;
        call();
      }
      return sum;
    }
    void (*volatile chosen)(void) = opaque;
    int main(int given) { return total(60000000, given, chosen) < 0; }
    """


class Fields(ProgramCase):
    def test_the_cost_is_on_the_field_that_is_read(self):
        self.source("shapes.h", SHAPES)
        self.source("app.cpp", BODIES)
        for compiler in "g++", NEWER_GCC, "clang++-22":
            self.tool(
                compiler, "-O2", "-g", "app.cpp", "-lstdc++", "-static-libstdc++", "-o", "app"
            )
            for way in "next", "motion.speed", "mass", "tag", "table[]":
                with self.subTest(compiler=compiler, way=way):
                    self.heatlens("record", "--", "./app", way)
                    answer = self.json("fields")
                    named = answer["variables"] + [f for t in answer["types"] for f in t["fields"]]
                    cost = sum(each["cost"] for each in named if each["name"] == way)
                    self.assertGreater(cost, 0.9 * answer["outsideStack"])
                    self.assertGreater(cost, 0.4 * answer["profile"]["totalSamples"])

    def test_a_struct_has_its_layout_and_its_lines(self):
        self.source("shapes.h", SHAPES)
        self.source("app.cpp", BODIES)
        self.tool("g++", "-O2", "-g", "app.cpp", "-o", "app")
        self.heatlens("record", "--", "./app", "next")
        (body,) = self.json("fields", "Body")["types"]
        self.assertEqual(
            (os.path.basename(body["file"]), body["line"], body["size"]), ("shapes.h", 10, 264)
        )
        hottest = body["fields"][0]
        self.assertEqual(
            (hottest["offset"], hottest["size"], hottest["lines"][0]["line"]), (200, 8, 10)
        )
        self.assertRegex(self.heatlens("fields").stdout, r"264 bytes · 5 cache lines")
        self.assertIn(
            "Body<long int>::next",
            [x.get("data") for x in self.json("ports", "walk")["instructions"]],
        )
        self.assertIn("Comet", self.error("fields", "Comet"))

        notes = self.json("annotate", "shapes.h", "--with", "fields")["annotations"]
        self.assertIn((10, "lens"), [(note["line"], note["kind"]) for note in notes])
        self.assertIn((14, "hint"), [(note["line"], note["kind"]) for note in notes])
        # The figures must not land on whatever is on those lines now.
        header = self.root / "shapes.h"
        header.write_text("\n" + header.read_text())
        notes = self.json("annotate", "shapes.h", "--with", "fields")["annotations"]
        self.assertNotIn(14, [note["line"] for note in notes])

    def sharing(self, *flags):
        self.source("app.cpp", COUNTERS)
        self.tool("g++", "-std=c++20", "-O2", "-g", *flags, "app.cpp", "-o", "app")
        self.heatlens("record", "--", "./app")
        return [
            (each["kind"], {use["name"] for use in each["uses"]})
            for each in self.json("fields")["sharing"]
        ]

    def test_false_sharing_is_told_from_true_sharing_and_from_none(self):
        found = self.sharing("-DAPART=8", "-DSECOND=misses")
        self.assertEqual(found, [("false", {"Counters::hits", "Counters::misses"})])
        self.assertIn("false-sharing", [x["kind"] for x in self.json("findings")["findings"]])
        self.assertEqual(self.sharing("-DAPART=64", "-DSECOND=misses"), [])
        self.assertEqual(self.sharing("-DAPART=8", "-DSECOND=hits"), [("true", {"Counters::hits"})])

    def test_spills_are_named_from_any_compilers_binary(self):
        self.source("app.c", SPILLS)
        for compiler, *flags in ["gcc"], ["gcc", "-flto"], [NEWER_GCC]:
            with self.subTest(compiler=compiler, flags=flags):
                self.tool(compiler, "-O2", "-g", "-w", *flags, "app.c", "-o", "app")
                self.heatlens("record", "--", "./app")
                labels = {row.get("spill") for row in self.json("ports", "total")["instructions"]}
                self.assertLessEqual({"spill of sum", "reload of sum"}, labels)
