"""Comparisons in time."""

from recording.recorded import RecordingCase
from recording.test_pprof import Encoder

SOURCE = """void parse() {
  scan();
}
void plan() {
  search();
  finish();
}
"""
PARSE, SEARCH, FINISH = ("parse", 1, 2), ("plan", 4, 5), ("plan", 4, 6)
BOTH = "--base", "before", "--profile", "after"


class Times(RecordingCase):
    def saved(self, name, counts, source=SOURCE):
        """A key is a function, its first line and a line; or several, inlined into the last."""
        self.write("a.c", source)
        profile = Encoder()
        for frames, count in counts.items():
            inlined = frames if isinstance(frames[0], tuple) else [frames]
            lines = [(profile.function(f, "a.c", start), line) for f, start, line in inlined]
            profile.sample([profile.lines(*lines)], count)
        self.write(name, profile.bytes())
        self.heatlens("annotate", "a.c", "--profile", name)

    def trends(self, kind="lines", key="line"):
        changes = self.json("diff", *BOTH)[kind]
        return {change[key]: change["trend"] for change in changes if change["trend"] != "steady"}

    def gate(self, status):
        return self.heatlens("diff", *BOTH, "--fail-slower", "10", status=status).stderr

    def test_a_faster_line_is_faster_and_an_untouched_one_is_steady(self):
        self.saved("before", {PARSE: 2340, SEARCH: 8000})
        self.saved("after", {PARSE: 2320, SEARCH: 1000})
        self.assertEqual(self.trends(), {5: "faster"})
        line = self.json("diff", *BOTH)["lines"][-1]
        self.assertEqual(line["baseTime"], 8 * line["time"])
        self.assertIn("8.0× faster", self.heatlens("diff", *BOTH).stdout)
        self.gate(0)

        client = self.server(profile="after", base="before")
        client.open(self.root / "a.c")
        marks = client.heat(self.root / "a.c")["marks"]
        self.assertEqual([mark.get("trend") for mark in marks], [None, "faster"])
        self.assertRegex(client.hover(self.root / "a.c", 5), "(?s)line.*→.*function.*→.*program.*→")
        self.assertIn("→", client.folder()["comparison"]["label"])
        self.assertEqual(client.request("heatlens/hottest", {})["lines"][1]["trend"], "faster")
        self.assertIn("8.0× faster", self.heatlens("report", *BOTH, "-o", "-").stdout)

    def test_an_even_slowdown_fails_by_time_and_not_by_share(self):
        self.saved("before", {PARSE: 2000, SEARCH: 8000})
        self.saved("after", {PARSE: 4000, SEARCH: 16000})
        self.assertIn("the program is slower", self.gate(1))
        self.heatlens("diff", *BOTH, "--fail-above", "0")

    def test_a_slower_function_fails_although_the_program_is_faster(self):
        self.saved("before", {PARSE: 1000, SEARCH: 8000})
        self.saved("after", {PARSE: 2000, SEARCH: 4000})
        self.assertIn("parse is slower", self.gate(1))

    def test_inlining_is_no_change_and_a_change_is_listed_once(self):
        self.saved("before", {PARSE: 4000, SEARCH: 4000})
        self.saved("after", {(PARSE, FINISH): 4000, SEARCH: 4000})
        self.assertEqual(self.trends("functions", "name"), {})
        self.gate(0)
        self.saved("after", {(PARSE, FINISH): 9000, SEARCH: 4000})
        self.assertEqual(self.trends("functions", "name"), {"parse": "slower"})
        self.assertEqual(self.trends(), {2: "slower"})

    def test_renaming_is_no_change(self):
        self.saved("before", {PARSE: 4000, SEARCH: 4000})
        self.saved("after", {("read", 1, 2): 4000, SEARCH: 4000}, SOURCE.replace("parse", "read"))
        self.assertEqual(self.trends("functions", "name"), {})
        self.assertIn("read (was parse)", self.heatlens("diff", *BOTH, "--fail-above", "0").stdout)

    def test_rewritten_lines_are_compared_with_what_they_replaced(self):
        self.saved("before", {PARSE: 1000, SEARCH: 8000})
        rewritten = SOURCE.replace("  search();\n", "  sort();\n  prepare();\n  bisect();\n")
        self.saved("after", {PARSE: 1000, SEARCH: 100, ("plan", 4, 7): 900}, rewritten)
        self.assertEqual(self.trends(), {7: "faster"})

    def test_a_base_of_another_program(self):
        self.saved("before", {("other", 1, 2): 1000})
        self.saved("after", {SEARCH: 1000})
        self.assertIn("another program", self.heatlens("diff", *BOTH).stderr)
        self.assertIn("another program", self.gate(1))

    def test_a_base_without_lines(self):
        for name, flag in ("before", "-g0"), ("after", "-g"):
            self.spinner(flag)
            self.record(output=name)
            self.heatlens("index", "--profile", name)
        self.assertRegex(self.heatlens("diff", *BOTH).stderr, "base .*before has no lines")
        self.assertEqual(self.json("diff", *BOTH)["lines"], [])

    def test_sample_profiles_go_by_share(self):
        self.write("before", "f:90000:0\n 1: 90000\ng:90000:0\n 1: 90000\n")
        self.write("after", "f:90000:0\n 1: 90000\ng:900:0\n 1: 900\n")
        self.assertIn("by share, not time", self.heatlens("diff", *BOTH).stdout)
        self.assertIsNone(self.json("diff", *BOTH)["functions"][0]["time"])
        self.assertIn("needs two recordings", self.gate(1))
