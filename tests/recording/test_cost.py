"""A line's cost: its own, and that of the library code under it."""

from recording.recorded import RecordingCase
from recording.test_pprof import Encoder
from support.programs import ProgramCase

SEARCH = """
    #include <algorithm>
    #include <numeric>
    #include <vector>
    int main(int count, char **) {
      std::vector<int> ids(30000 * count);
      std::iota(ids.begin(), ids.end(), 0);
      int twice = 0;
      for (size_t i = 0; i < ids.size(); ++i)
        twice += std::find(ids.begin() + i + 1, ids.end(), ids[i]) != ids.end();
      return twice;
    }
    """
APPEND = """
    #include <string.h>
    static char text[1 << 21];
    __attribute__((noinline)) void append(const char *word) {
      strcat(text, word);
      text[0] |= 1;
    }
    int main(int count, char **words) {
      for (int i = 0; i < 60000; i++) append(words[0]);
    }
    """
DIVIDE = """
    int main(int count, char **words) {
      unsigned long x = count, by = count + 2;
      for (long i = 0; i < 30000000; ++i) {
        asm volatile("or $-1, %0; xor %%edx, %%edx; div %1" : "+a"(x) : "r"(by) : "rdx");
        asm volatile("nop");
      }
    }
    """


class Recorded(RecordingCase):
    def record_source(self, name, text, compiler):
        self.need_perf()
        self.source(name, text)
        self.tool(compiler, "-O2", "-g", name, "-o", "app")
        self.total = self.json("record", "--", "./app")["profile"]["totalSamples"]

    def shares(self, name, field="cost"):
        lines = self.json("annotate", name)["lines"]
        return {line["line"]: line[field] / self.total for line in lines}

    def test_inlined_library_code(self):
        for compiler in "g++", "clang++-22":
            with self.subTest(compiler):
                self.record_source("a.cpp", SEARCH, compiler)
                self.assertGreater(self.shares("a.cpp")[9], 0.8)
                self.assertLess(self.shares("a.cpp", "count")[9], 0.2)
                lines = self.json("top", "--lines")["lines"]
                self.assertEqual({line["file"] for line in lines}, {str(self.root / "a.cpp")})
                lines = self.json("top", "--lines", "--libraries")["lines"]
                self.assertIn("/include/c++/", lines[1]["file"])

    def test_libc_without_frame_pointers(self):
        self.record_source("a.c", APPEND, "gcc")
        self.assertGreater(self.shares("a.c")[4], 0.8)
        self.assertEqual(self.json("function", "append")["callers"][0]["name"], "main")
        self.assertRegex(self.json("top", "--by", "library")["groups"][0]["name"], r"^libc\.")

    def test_a_timers_sample_moves_back_and_its_count_stays(self):
        self.record_source("a.c", DIVIDE, "clang-22")
        self.assertGreater(self.shares("a.c")[4], 0.7)
        self.assertEqual(self.counts("a.c"), self.expected_lines()[str(self.root / "a.c")])
        self.assertLessEqual(sum(self.shares("a.c").values()), 1.0001)


class Stacks(RecordingCase):
    """Each stack is given as (file, first line of the function, line), the outermost first."""

    def saved(self, *stacks):
        profile, functions = Encoder(), {}
        for count, *frames in stacks:
            for file, start, _ in frames:
                self.write(file, "code();\n" * 20)
                if (file, start) not in functions:
                    name = f"{file[-3]}{start}"
                    functions[file, start] = profile.function(name, self.root / file, start)
            places = [profile.lines((functions[file, start], line)) for file, start, line in frames]
            profile.sample(places[::-1], count)
        self.write("app.pb", profile.bytes())

    def costs(self):
        answer = self.json("top", "--lines")
        total = answer["profile"]["totalSamples"]
        return {(row["file"][-3:], row["line"]): row["cost"] / total for row in answer["lines"]}

    def test_settings_say_what_is_the_projects(self):
        main, sort = ("src/a.c", 1, 2), ("vendor/v.c", 1, 5)
        self.saved((50, main, sort), (25, main, sort, ("src/a.c", 10, 11)), (25, main))
        self.assertEqual(self.costs(), {("v.c", 5): 0.5, ("a.c", 2): 0.25, ("a.c", 11): 0.25})
        for setting in "libraryPaths: [vendor]", "projectPaths: src":
            self.write(".heatlens.yaml", setting)
            self.assertEqual(self.costs(), {("a.c", 2): 0.75, ("a.c", 11): 0.25})

    def test_a_lambda_on_the_line_of_its_call_counts_once(self):
        host, closure = ("a.c", 1, 3), ("a.c", 3, 3)
        self.saved((30, host, closure, ("a.c", 10, 11)), (20, host, closure), (50, ("a.c", 1, 4)))
        self.assertIn("← 30.0% in calls", self.heatlens("annotate", "a.c").stdout)
        self.assertEqual(self.costs()["a.c", 3], 0.2)

    def test_callers_go_by_all_the_time_under_a_function(self):
        api = "b.c", 1, 2
        self.saved((90, ("a.c", 1, 2), api, ("b.c", 10, 11)), (10, ("a.c", 5, 6), api))
        callers = self.json("function", "b1")["callers"]
        self.assertEqual([caller["name"] for caller in callers], ["a1", "a5"])
        self.assertEqual(callers[0]["inclusive"], 9 * callers[1]["inclusive"])
        client = self.server()
        client.open(self.root / "b.c")
        client.heat(self.root / "b.c")
        for line in 1, 2:
            self.assertRegex(client.hover(self.root / "b.c", line), r"(?s)90\.0%.*a1.*10\.0%.*a5")

    def test_one_sample_is_not_hot(self):
        self.saved((1, ("a.c", 1, 2)), (9, ("a.c", 1, 3)))
        lines = self.json("annotate", "a.c")["lines"]
        self.assertEqual([line["temperature"] for line in lines], ["cold", "hot"])


class SampleProfiles(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("mix.h", "template <int N> inline int mix(int x) {\n  return x * N;\n}\n")
        users = "".join(
            f"int work{n}(int x) {{\n  return mix<{n}>(x);\n}}\n" for n in range(10, 70)
        )
        self.source("a.cpp", '#include "mix.h"\n' + users)
        record = "_Z6work{0}i:190:0\n 0: 100\n 1: _Z3mixILi{0}EEii:90\n  1: 90\n"
        self.profile("".join(map(record.format, range(10, 70))))
        self.build()

    def test_a_templates_line_is_summed_over_its_instances(self):
        line = self.json("top", "--lines", "--limit", "3")["lines"][0]
        self.assertEqual((line["file"][-5:], line["line"], line["cost"]), ("mix.h", 2, 5400))

    def test_a_part_of_a_name(self):
        self.assertEqual(self.json("function", "rk42")["name"], "_Z6work42i")
        self.assertIn("part of the name of 10 functions", self.error("function", "work4"))
