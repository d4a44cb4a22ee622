"""Text profiles as tools and people write them, and files that are no profile."""

import gzip

from support.extbinary import magic, numbers
from support.formats import FormatCase
from support.profiles import many_functions

NESTED = """\
main:1000:1
 1: 10
 2.3: 20 ns::callee(int, char):15 other:5
 3: inlined fn:300
  1: 300
  !CFGChecksum: 22
  !Attributes: 1
 !CFGChecksum: 11
other:5:5
 1: 5
 !CFGChecksum: 33
"""
CONTEXTS = """\
[main:2.1 @ middle:3 @ leaf]:90:4
 1: 90
 !Attributes: 1
[main]:7:1
 2.1: 7 middle:7
"""
VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n  \n"),
    "blank lines with CRLF": lambda text: text.replace("\n", "\r\n\r\n"),
    "trailing space": lambda text: text.replace("\n", " \t \n"),
    "no final newline": lambda text: text.rstrip(),
    "byte order mark": lambda text: "\ufeff" + text,
    "comments": lambda text: "# made by a tool\n" + text.replace("\n", "\n# a:1:1\n  # 1: 1\n"),
}


class Reading(FormatCase):
    def test_variants_read_like_clean_text(self):
        for clean in NESTED, CONTEXTS:
            self.assertEqual(self.text_of(clean), clean)
            for name, vary in VARIANTS.items():
                with self.subTest(variant=name):
                    self.assertEqual(self.text_of(vary(clean)), clean)

    def test_variants_of_a_file_that_is_read_in_chunks(self):
        clean = many_functions(20_000)
        expected = self.text_of(clean)
        self.assertTrue(sorted(expected.splitlines()) == sorted(clean.splitlines()))
        for name, vary in VARIANTS.items():
            self.assertTrue(self.text_of(vary(clean)) == expected, name)

    def test_a_record_that_is_longer_than_a_chunk(self):
        lines = (f" {offset}.{copy}: 1\n" for offset in range(60_000) for copy in range(1, 5))
        text = "large:240000:0\n" + "".join(lines) + "small:1:0\n 1: 1\n"
        self.assertTrue(self.text_of(text) == text)

    def test_repeated_records_add_up_and_saturate(self):
        most = 2**64 - 1
        self.assertEqual(
            self.text_of(f"f:{most}:1\n 1: {most} g:2\n 2: 3\n" * 2),
            f"f:{most}:2\n 1: {most} g:4\n 2: 6\n",
        )

    def test_the_content_decides_the_format(self):
        self.write("text.afdo", "main:1000:1\n 1: 1000\n")
        self.llvm_write("text.afdo", "binary.txt", "--extbinary")
        self.llvm_write("text.afdo", "raw.prof", "--binary")
        for name, kind in ("text.afdo", "text"), ("binary.txt", "Ext"), ("raw.prof", "raw"):
            result = self.json("top", "--profile", name)
            self.assertTrue(result["profile"]["description"].startswith(kind), name)
            self.assertEqual(result["functions"][0]["total"], 1000)


class Refusing(FormatCase):
    def test_an_error_names_its_line(self):
        for bad in (
            "f:1",
            "f:x:1",
            ":1:1",
            "[]:1:1",
            "f:-1:0",
            " 1:",
            " x: 1",
            " 1: -1",
            " 1: 1.5",
            " 1: 1 callee",
            f" 1: {2**64}",
            " 65536: 1",
            f" 1.{2**32}: 1",
            "\t1: 1",
            " !Colour: 3",
            " !CFGChecksum: x",
            "<<<<<<< HEAD",
        ):
            with self.subTest(line=bad):
                self.assertIn("input:4: ", self.refusal(f"# one\r\ng:1:1\n 1: 1\n{bad}\n 2: 1\n"))

    def test_the_first_error_of_a_large_file_is_reported(self):
        good = many_functions(12_000)
        self.assertIn("input:192001: ", self.refusal(f"{good}oops\n{good}oops\n"))

    def test_a_body_before_any_header(self):
        self.assertIn("input:1: ", self.refusal(" 1: 1\n"))

    def test_other_files_are_told_for_what_they_are(self):
        self.write("counters.txt", ":ir\nmain\n# Func Hash:\n1\n# Num Counters:\n1\n5\n")
        self.tool("llvm-profdata-22", "merge", "counters.txt", "-o", "indexed")
        for content, words in (
            (b"", "empty"),
            (b"# Only a comment.\n", "empty"),
            ((self.root / "counters.txt").read_bytes(), "instrumentation"),
            ((self.root / "indexed").read_bytes(), "instrumentation"),
            (b"\x81rforpl\xff" + bytes(64), "instrumentation"),
            (magic(2) + numbers(103), "obsolete"),
            (magic() + numbers(106) + bytes(8), "version 106"),
            (magic(255) + numbers(106) + bytes(8), "version"),
            (gzip.compress(NESTED.encode()), "compressed"),
            (NESTED.encode("utf-16"), "UTF-8"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
            (b"\x7fELF" + bytes(60), "program"),
        ):
            with self.subTest(start=content[:12]):
                self.assertRegex(self.refusal(content), f"input:.*{words}")


class Limits(FormatCase):
    def assert_limit(self, profile_of, limit):
        """At the limit, both formats are written and read, and queries work."""
        self.write("largest", profile_of(limit))
        self.convert("largest", "extbinary", "binary")
        self.assertTrue(self.text_of((self.root / "binary").read_bytes()) == profile_of(limit))
        self.assertTrue(self.json("function", "f", "--limit", 1, "--profile", "binary")["offsets"])
        self.assertRegex(self.refusal(profile_of(limit + 1)), rf"input:\d+: .*limit of {limit:,}")

    def test_inlining(self):
        def nested(depth):
            calls = "".join(f"{' ' * level}1: f:1\n" for level in range(1, depth + 1))
            return f"f:1:0\n{calls}{' ' * depth} 1: 1\n"

        self.assert_limit(nested, 1024)

    def test_contexts(self):
        self.assert_limit(lambda depth: f"[{'f:1 @ ' * (depth - 1)}f]:1:0\n 1: 1\n", 4096)
        result = self.json("reaggregate", "--profile", "largest", "--max-contexts", 1, "-o", "out")
        self.assertEqual(result["after"]["contexts"], 1)

    def test_names(self):
        self.assert_limit(lambda size: f"f:1:0\n 1: 1 {'g' * size}:1\n", 1 << 20)

    def test_a_name_that_nests_too_deeply_to_demangle(self):
        names = [f"_Z1f{'P' * depth}i" for depth in (8000, 500_000)]
        self.write("input", "".join(f"{name}:1:0\n 1: 1\n" for name in names))
        self.assertIn("Total 1 ", self.heatlens("function", names[0], "--profile", "input").stdout)
        self.assertEqual(len(self.json("top", "--profile", "input")["functions"]), 2)
