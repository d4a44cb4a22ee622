"""heatlens record, branch records, and heatlens report."""

import json
import re
from html.parser import HTMLParser

from recording.recorded import HAS_EVENTS, RecordingCase


class Record(RecordingCase):
    def run_record(self, *arguments, **options):
        return self.heatlens("record", *arguments, "--", "./app", **options)

    def test_one_command_gives_annotated_source(self):
        self.spinner()
        done = self.run_record("--repeat", "5" if HAS_EVENTS else "20")
        self.assertIn("spin", done.stdout)
        self.assertNotIn("warning", done.stderr)
        self.assertEqual(self.counts("spin.c"), self.expected_lines()[str(self.root / "spin.c")])

    def test_the_earlier_recording_is_kept(self):
        self.spinner()
        self.run_record("-o", "my.data")
        first = (self.root / "my.data").read_bytes()
        self.assertIn("diff --profile my.data", self.run_record("-o", "my.data").stdout)
        self.assertEqual((self.root / "my.data.old").read_bytes(), first)

    def test_a_failure_replaces_nothing(self):
        self.spinner()
        self.run_record()
        before = {path: path.read_bytes() for path in self.root.iterdir()}
        self.assertIn("./missing", self.error("record", "--", "./missing"))
        self.assertIn("spin.c", self.run_record("-o", "spin.c", status=1).stderr)
        self.assertIn("no samples", self.error("record", "--frequency", "1", "--", "true"))
        self.assertEqual({path: path.read_bytes() for path in self.root.iterdir()}, before)

    def test_the_programs_output_and_status(self):
        main = 'int puts(const char *); void spin(); int main() { spin(); puts("hi"); return 3; }'
        self.spinner(main=main)
        done = self.run_record("--json")
        self.assertEqual(json.loads(done.stdout)["status"], 3)
        self.assertIn("hi\n", done.stderr)

    def test_the_sampler_is_named(self):
        self.spinner()
        done = self.run_record("--json")
        self.assertEqual(json.loads(done.stdout)["sampler"], "perf_event" if HAS_EVENTS else "timer")
        if not HAS_EVENTS:
            self.assertRegex(done.stderr, "timers.*seccomp")
            self.assertNotIn("sysctl", done.stderr)

    def test_the_setting_event_only_filters(self):
        self.spinner()
        self.write(".heatlens.yaml", "event: page-faults\n")
        self.assertIn("cpu-clock", json.loads(self.run_record("--json").stdout)["profile"]["event"])
        self.assertIn("no sample has the chosen event", self.error("top"))

    def test_the_flag_event_chooses_what_is_recorded(self):
        self.spinner()
        done = self.run_record("--json", "--event", "page-faults", status=0 if HAS_EVENTS else 1)
        self.assertIn("page-faults", done.stdout if HAS_EVENTS else done.stderr)

    def test_missing_debug_information(self):
        self.spinner("-g0")
        self.assertRegex(self.run_record().stderr, r"(?s)no debug information.* -g ")

    def test_broken_stacks(self):
        self.spinner("-fomit-frame-pointer")
        by_pointers = self.run_record("--call-graph", "fp")
        if HAS_EVENTS:
            self.assertRegex(by_pointers.stderr, "(?s)call stacks.*-fno-omit-frame-pointer")
        self.assertNotIn("call stacks", self.run_record().stderr)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return {value for name, value in self.attributes if name in names}


class Report(RecordingCase):
    def page(self, profile):
        self.heatlens("report", "--profile", profile, "-o", "report.html")
        html = (self.root / "report.html").read_text()
        page = Page(html)
        self.assertLessEqual(page.values("href", "src"), {f"#{id}" for id in page.values("id")})
        self.assertIsNone(re.search(r"url\(|@import", html))
        return page

    def test_a_recording(self):
        self.spinner()
        self.record()
        text = self.page("perf.data").text
        for part in "Hottest functions", "Hottest lines", "Flame graph", "sink = sink * 31 + 7;":
            self.assertIn(part, text)

    def test_the_example(self):
        self.copy_example()
        self.assertIn("dot(toCenter, ray.direction)", self.page("raytracer.prof").text)

    def test_names_and_source_are_escaped(self):
        markup = "\"'><img src=x onerror=f()>"
        self.source("<marquee>.c", f"void work(void) {{\n  work(); // </td>{markup}\n}}\n")
        self.write("<blink>.prof", f"[work]:10:0\n 1: 10\n[work:1 @ {markup}]:5:0\n 1: 5\n")
        page = self.page("<blink>.prof")
        self.assertFalse(page.tags & {"img", "marquee", "blink"})
        self.assertFalse(page.values("onerror"))
        for part in f"</td>{markup}", "<marquee>.c", "<blink>.prof":
            self.assertIn(part, page.text)
