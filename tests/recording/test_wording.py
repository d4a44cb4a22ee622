"""What tables, comparisons and reports say, where they once misled."""

import os
import re
import shutil
from collections import Counter

from cli.test_evictions import crowded
from recording.recorded import RecordingCase
from recording.test_pprof import Encoder
from support.harness import PROJECT


class Tables(RecordingCase):
    def test_a_table_agrees_with_the_editor_and_keeps_its_programs_name(self):
        shutil.copytree(PROJECT / "tests/data/fields", self.root, dirs_exist_ok=True)
        self.tool("g++", "-O2", "-g", "orders.cpp", "-o", "orders")
        self.heatlens("record", "--event", "cpu-clock:u", "--", "./orders")
        self.tool("g++", "-O1", "-g", "orders.cpp", "-o", "orders")
        hottest = self.json("top", "--lines")["lines"][0]
        table = self.json("ports", f"orders.cpp:{hottest['line']}")
        self.assertEqual(table["origin"], "from the binary orders")
        rows = [row for row in table["instructions"] if row["line"] == hottest["line"]]
        self.assertEqual(sum(row["weight"] for row in rows), hottest["cost"])

    def test_a_loop_with_too_few_samples_has_no_lens(self):
        source = """
            volatile unsigned long sink;
            __attribute__((noinline)) void brief(int rounds) {
              for (int i = 0; i < rounds; ++i) sink = sink * sink + i;
            }
            int main(int count, char **words) {
              brief(700000 * count);
              for (int i = 0; i < 60000000; ++i) sink = sink * sink + i;
            }"""
        self.source("a.c", source)
        self.compile("a.c")
        self.heatlens("record", "--counts", "--", "./app")
        notes = self.json("annotate", "a.c", "--with", "ports")["annotations"]
        labels = " ".join(note["label"] for note in notes)
        self.assertIn("cycles an iteration", labels)
        self.assertNotIn("not measured", labels)


class Comparisons(RecordingCase):
    def profile_of(self, name, counts):
        profile = Encoder()
        function = profile.function("hot", "a.c", 1)
        for line, count in counts.items():
            profile.sample([profile.lines((function, line))], count)
        self.write(name, profile.bytes())
        self.heatlens("annotate", "a.c", "--profile", name)

    def test_a_report_puts_the_largest_change_first_with_what_it_replaced(self):
        source = "void hot() {\n  kept();\n  slow();\n  last();\n  idle();\n}\n"
        self.write("a.c", source)
        self.profile_of("before", {2: 1000, 3: 30000, 4: 2000, 5: 3000})
        self.write("a.c", source.replace("slow", "quick"))
        self.profile_of("after", {2: 4000, 3: 3000, 4: 2000})
        page = self.heatlens("report", "--base", "before", "--profile", "after", "-o", "-").stdout
        words = re.sub(r"<[^>]*>|\s+", " ", page.partition("Against before")[2])
        self.assertRegex(words, r"between [\d.]+× faster and [\d.]+× faster")
        self.assertRegex(words, r"quick\(\);[^→]*in place of +slow\(\);.*kept\(\);")
        self.assertRegex(words, r"no samples now +idle\(\);")


class Evictions(RecordingCase):
    def test_a_report_gives_each_reason_once(self):
        self.copy_example()
        self.write("a.c", crowded(24))
        for file, function in ("a.c", "crowded"), ("image.cpp", "convolve"):
            report = self.heatlens("evictions", file, "--function", function).stdout
            reasons = Counter(re.findall(r"(?:In this|The winner is|It has to) [^.]*\.", report))
            self.assertEqual(max(reasons.values()), 1, report)
            self.assertNotRegex(report, r"(≈|about )<")
            self.assertNotRegex(report, r"(`\w+`) is \w+ here: \1 took")


class Choices(RecordingCase):
    def test_an_older_profile_is_not_called_the_newest(self):
        self.copy_example()
        os.utime(self.root / "raytracer.prof", (1, 1))
        self.heatlens("convert", "--format", "extbinary", "-o", "copy.afdo")
        chosen = self.server().folder()["profile"]
        self.assertEqual(chosen["path"], str(self.root / "raytracer.prof"))
        self.assertIn("did not make from another", chosen["origin"])

    def test_an_editor_is_told_of_settings_and_not_of_flags(self):
        fix = self.server().folder("noProfile")["problems"][0]["fix"]
        self.assertIn("the setting 'profile'", fix)
        self.assertNotIn("--profile", fix)
        self.assertIn("--profile", self.error("top"))

    def test_an_empty_or_relative_cache_home_is_unset(self):
        self.copy_example()
        cache = self.root.parent / ".cache/heatlens"
        for value in "", "relative":
            self.env["XDG_CACHE_HOME"] = value
            self.heatlens("top")
            self.assertNotEqual(list(cache.iterdir()), [])
            shutil.rmtree(cache)
