"""heatlens record, branch records, and heatlens report."""

import json
import re
import shutil
from html.parser import HTMLParser

from recording.recorded import RecordingCase


class Record(RecordingCase):
    def run_record(self, *arguments, **options):
        self.need_perf()
        return self.heatlens("record", *arguments, "--", "./app", **options)

    def test_one_command_gives_annotated_source(self):
        self.spinner()
        done = self.run_record("--repeat", "5")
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
        self.assertIn("no samples", self.run_record("--event", "dummy", status=1).stderr)
        self.assertEqual({path: path.read_bytes() for path in self.root.iterdir()}, before)

    def test_the_programs_output_and_status(self):
        main = 'int puts(const char *); void spin(); int main() { spin(); puts("hi"); return 3; }'
        self.spinner(main=main)
        done = self.run_record("--json")
        self.assertEqual(json.loads(done.stdout)["status"], 3)
        self.assertIn("hi\n", done.stderr)

    def test_a_missing_perf(self):
        self.env["PATH"] = str(self.root)
        self.assertRegex(self.error("record", "--", "./app"), "perf is not installed.*linux-perf")

    def test_a_lack_of_permission(self):
        self.mock("perf", "echo 'Access to performance monitoring is limited.' >&2; exit 255")
        message = self.error("record", "--", "true")
        self.assertIn("Access to performance monitoring is limited.", message)
        self.assertIn("sysctl kernel.perf_event_paranoid", message)
        self.assertEqual(list(self.root.iterdir()), [])

    def test_only_user_code_where_the_kernel_is_forbidden(self):
        self.spinner()
        perf = shutil.which("perf")
        self.mock("perf", f'case "$*" in *"-e cpu-clock "*) exit 255;; esac; exec {perf} "$@"')
        summary = json.loads(self.run_record("--json").stdout)["profile"]
        self.assertEqual(summary["event"], "cpu-clock:u")

    def test_missing_debug_information(self):
        self.spinner("-g0")
        self.assertRegex(self.run_record().stderr, r"(?s)no debug information.* -g ")

    def test_broken_stacks(self):
        self.spinner("-fomit-frame-pointer")
        by_pointers = self.run_record("--call-graph", "fp")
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
