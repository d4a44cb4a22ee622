"""heatlens diff."""

from recording.recorded import FLAGS, RecordingCase
from recording.test_pprof import Encoder

PLANTED = "    for (volatile int wait = 0; wait < 40; wait = wait + 1) {}\n"


class PlantedSlowdown(RecordingCase):
    def build_and_record(self, *changed):
        self.tool("clang++-22", "-std=gnu++20", *FLAGS, "-c", *changed)
        self.tool("clang++-22", *self.root.glob("*.o"), "-o", "raytracer")
        # A fast CPU renders a frame in 7 ms, and significance takes hundreds of samples.
        self.heatlens("record", "--", "./raytracer", "120")

    def test_it_is_found_with_its_line(self):
        self.need_perf()
        self.copy_example()
        self.build_and_record(*self.root.glob("*.cpp"))
        image = self.root / "image.cpp"
        lines = image.read_text().splitlines(keepends=True)
        at = next(at for at, line in enumerate(lines) if "value = std::sqrt" in line)
        image.write_text("".join([*lines[:at], PLANTED, *lines[at:]]))
        self.build_and_record(image)

        both = "--base", "perf.data.old", "--profile", "perf.data"
        result = self.json("diff", *both)
        function, line = result["functions"][0], result["lines"][0]
        print(f"planted in toneMap: {function['baseShare']:.1%} to {function['share']:.1%}")
        self.assertEqual((function["name"], function["significant"]), ("_Z7toneMapR5Image", True))
        self.assertEqual((line["file"], line["line"]), (str(image), at + 1))
        self.assertTrue(line["significant"])
        self.assertIn(f"image.cpp:{at + 1}  for (volatile", self.heatlens("diff", *both).stdout)
        self.assertEqual(self.json("diff"), result)
        self.assertIn("toneMap", self.error("diff", *both, "--fail-above", "2"))
        self.heatlens("diff", *both, "--fail-above", "99")


class Significance(RecordingCase):
    def saved(self, name, **samples):
        sample = "app 7 1.0: 1000 cpu-clock:\n\t10 {}+0x1 ([unknown])\n\n"
        self.write(name, "".join(sample.format(f) * count for f, count in samples.items()))

    def significant(self, *flags):
        result = self.json("diff", "--base", "before", "--profile", "after", *flags)
        return {function["name"] for function in result["functions"] if function["significant"]}

    def test_the_same_change_needs_enough_samples(self):
        self.saved("before", f=50, g=50)
        self.saved("after", f=60, g=40)
        self.assertEqual(self.significant("--fail-above", "1"), set())
        self.saved("before", f=5000, g=5000)
        self.saved("after", f=6000, g=4000)
        self.assertEqual(self.significant(), {"f", "g"})

    def test_a_longer_run_is_no_change(self):
        self.saved("before", f=1000, g=3000)
        self.saved("after", f=3000, g=9000)
        self.assertEqual(self.significant(), set())

    def test_a_new_function(self):
        self.saved("before", f=1000)
        self.saved("after", f=1000, g=200)
        self.assertEqual(self.significant(), {"f", "g"})

    def test_time_that_only_moves_within_a_function_needs_more_evidence(self):
        def record(name, first_line):
            profile = Encoder()
            hot, rest = profile.function("hot", "a.c", 1), profile.function("rest", "a.c", 4)
            for function, line, count in (hot, 2, first_line), (hot, 3, 1000), (rest, 5, 9000):
                profile.sample([profile.lines((function, line))], count)
            self.write(name, profile.bytes())

        def lines():
            result = self.json("diff", "--base", "before", "--profile", "after")
            return {line["line"] for line in result["lines"] if line["significant"]}

        self.write("a.c", "void hot() {\n  a();\n  b(); }\nvoid rest() {\n  c(); }\n")
        record("before", 150)
        record("after", 400)
        self.assertEqual(lines(), set())
        record("after", 700)
        self.assertEqual(lines(), {2})

    def test_time_is_not_compared_with_execution_counts(self):
        self.saved("before", f=10)
        self.write("after", "f:10:0\n 1: 10\n")
        message = self.error("diff", "--base", "before", "--profile", "after")
        self.assertIn("cannot be compared", message)
