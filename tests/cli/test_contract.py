"""What scripts rely on: JSON fields, exit statuses, and which stream gets what."""

import os
import re
import subprocess

from support.harness import HEATLENS
from support.programs import ProgramCase


def fields(entries, *keys):
    return [tuple(entry[key] for key in keys) for entry in entries]


class Contract(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source(
            "a.cpp",
            """
            volatile int sink;
            void leaf(int) {
              sink = 1; // = 330
              sink = 2; // = 70
            }
            int main() {
              leaf(1); // = 5
              leaf(2);
            }
            """,
        )
        self.profile("""
            [main]:5:1
             1: 5 _Z4leafi:5
            [main:1 @ _Z4leafi]:360:5
             1: 300
             2: 60
            [main:2 @ _Z4leafi]:40:1
             1: 30
             2: 10
            """)

    def test_annotate(self):
        result = self.json("annotate", "a.cpp")
        self.assertEqual(fields(result["lines"], "line", "count"), [(3, 330), (4, 70), (7, 5)])
        self.assertEqual(
            fields(result["functions"], "name", "displayName", "line", "total"),
            [("_Z4leafi", "leaf", 2, 400), ("main", "main", 6, 5)],
        )
        self.assertRegex(self.heatlens("annotate", "a.cpp").stdout, r"330 .* 3 +sink = 1;")

    def test_top(self):
        def ranked(*flags):
            return fields(self.json("top", *flags)["functions"], "name", "total", "inclusive")

        self.assertEqual(ranked(), [("_Z4leafi", 400, 400), ("main", 5, 405)])
        self.assertEqual(ranked("--limit", 1), [("_Z4leafi", 400, 400)])
        self.assertEqual(ranked("--limit", 1, "--sort", "inclusive"), [("main", 5, 405)])

    def test_function_needs_no_source(self):
        (self.root / "a.cpp").unlink()
        for name in "_Z4leafi", "leaf", "leaf(int)":
            result = self.json("function", name)
            self.assertEqual(fields(result["offsets"], "offset", "count"), [(1, 330), (2, 70)])
            self.assertEqual(
                fields(result["contexts"], "frames", "depth", "total"),
                [(["main", "_Z4leafi"], 2, 360), (["main", "_Z4leafi"], 2, 40)],
            )

    def test_names_for_people(self):
        shown = {
            "_ZN3geo3BoxIiE3getEv.llvm.12": "geo::Box<…>::get",
            "_ZN12_GLOBAL__N_14stepEv": "step",
            "_ZZ3runvENK3$_0clEv": "run::lambda",
            "_ZNK3BoxltERKS_": "Box::operator<",
            "_ZL6helperv.__uniq.1234": "helper",
            "_ZN5scene5trace17h0f4f2cc6631d2a1fE": "scene::trace",
            "_RNvCs1234_5scene5shade": "scene::shade",
        }
        self.profile("".join(f"{name}:1:0\n 1: 1\n" for name in shown))
        self.assertEqual(dict(fields(self.json("top")["functions"], "name", "displayName")), shown)

    def test_an_overloaded_name_lists_the_choices(self):
        self.profile("_Z4leafi:1:0\n 1: 1\n_Z4leafd:2:0\n 1: 2\n")
        self.assertRegex(self.error("function", "leaf"), r"_Z4leafd\s+_Z4leafi")

    def test_a_recursive_sample_counts_once(self):
        self.profile("[f]:1:0\n 1: 1\n[f:1 @ g]:10:0\n 1: 10\n[f:1 @ g:1 @ f]:100:0\n 1: 100\n")
        self.assertEqual(
            fields(self.json("top")["functions"], "name", "self", "inclusive"),
            [("f", 101, 111), ("g", 10, 110)],
        )

    def test_inline_stacks_are_contexts(self):
        self.profile("f:111:0\n 1: 1\n 2: g:110\n  1: 10\n  2: f:100\n   1: 100\n")
        result = self.json("function", "f")
        self.assertEqual((result["self"], result["total"]), (101, 111))
        self.assertEqual(
            fields(result["contexts"], "frames", "total"), [(["f"], 111), (["f", "g", "f"], 100)]
        )

    def test_hot_and_cold_are_the_compilers(self):
        counts = [10**7, 10**6, 10**5, 10**4, 50, 20, 5, 1, 0]
        self.profile("f:1:0\n" + "".join(f" {at}: {count}\n" for at, count in enumerate(counts)))
        shown = self.tool(*"llvm-profdata-22 show --sample --detailed-summary app.prof".split())
        cutoffs = {
            percent: int(count)
            for count, percent in re.findall(r">= (\d+) account for ([\d.]+)", shown.stdout)
        }
        summary = self.json("top")["profile"]
        self.assertEqual(summary["hotThreshold"], cutoffs["99"])
        self.assertEqual(summary["coldThreshold"], cutoffs["99.9999"])

    def test_common_flags_may_precede_the_subcommand(self):
        self.write("other", "other:1:0\n 1: 1\n")
        self.assertIn('"other"', self.heatlens("--profile", "other", "--json", "top").stdout)

    def test_bad_usage_is_status_2(self):
        for words in (
            "frobnicate",
            "annotate",
            "top --limit -1",
            "top --limit many",
            "top --no-such-flag",
            "convert -o out",
            "convert --format yaml -o out",
            "reaggregate --depth 2",
            "reaggregate --depth 99999999999 -o out",
            "reaggregate --no-merge -o out",
            "reaggregate --max-contexts 5 --depth 2 -o out",
            "--stdio --pipe name",
        ):
            with self.subTest(words=words):
                done = self.heatlens(*words.split(), status=2, stdin=subprocess.DEVNULL)
                self.assertEqual(done.stdout, "")
                self.assertNotEqual(done.stderr, "")

    def test_bad_input_is_status_1_and_names_the_file(self):
        self.write("broken/compile_commands.json", "[{")
        self.write("hollow/compile_commands.json", '[{"file": 1}]')
        os.mkfifo(self.root / "fifo")
        for words, named in (
            ("annotate missing.c", "missing.c: No such file"),
            ("annotate broken", "broken: is a directory"),
            ("annotate a.cpp --binary missing", "missing: No such file"),
            ("annotate a.cpp --binary app.prof", "app.prof: "),
            ("annotate a.cpp -p missing", "missing/compile_commands.json"),
            ("annotate a.cpp -p broken", "broken/compile_commands.json"),
            ("annotate a.cpp -p hollow", "hollow/compile_commands.json"),
            ("top --profile missing", "missing: No such file"),
            ("top --profile fifo", "fifo: is a pipe"),
            ("function absent", "app.prof: no function 'absent'"),
            ("convert --format text -o missing/out", "missing/out: cannot write"),
            ("index -o broken", "broken: cannot write"),
        ):
            with self.subTest(words=words):
                done = self.heatlens(*words.split(), status=1)
                self.assertIn(named, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_full_standard_output_is_an_error(self):
        done = self.tool("sh", "-c", '"$0" top >/dev/full', HEATLENS, status=1)
        self.assertIn("standard output", done.stderr)

    def test_colour_only_on_request_in_a_pipe(self):
        self.assertNotIn("\x1b", self.heatlens("annotate", "a.cpp").stdout)
        self.assertIn("\x1b[", self.heatlens("annotate", "a.cpp", "--color", "always").stdout)

    def test_escapes_in_names_paths_and_source_never_reach_the_terminal(self):
        escape = "\x1b[31m\x07\x9b"
        name, file, profile = f"evil{escape}", f"b{escape}.c", f"p{escape}.prof"
        self.write(file, f"void work(void) {{ /* {escape} */\n}}\n")
        self.write(profile, f"[{name}:1 @ work]:9:0\n 0: 9 {name}:9\n[{name}]:5:0\n 1: 5\n")
        self.write("bad", f"f:1:0\n {escape}\n")
        for words in (
            ["top"],
            ["doctor"],
            ["annotate", file],
            ["annotate", f"missing{escape}"],
            ["function", "work"],
            ["function", name],
            ["index", "-o", f"index{escape}"],
            ["reaggregate", "-o", f"merged{escape}"],
        ):
            with self.subTest(words=words):
                done = self.heatlens(*words, "--profile", profile, status=None)
                self.assertRegex(done.stdout + done.stderr, r"\A[^\x1b\x07\x9b]+\Z")
        self.assertRegex(self.error("top", "--profile", "bad"), r"\A[^\x1b\x07\x9b]+\Z")
