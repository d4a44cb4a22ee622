"""The command line and the server give one answer to each question, also after an edit."""

import re
import time

from support.harness import PROFILING_FLAGS, Case

PATH = "image.cpp"


class Agreement(Case):
    ORIGIN = "compiled"

    def setUp(self):
        super().setUp()
        self.copy_example()
        self.file = self.root / PATH
        self.prepare()
        self.editor = self.server()
        self.editor.open(self.file)
        self.hot_line = max(self.counts(PATH).items(), key=lambda pair: pair[1])[0]
        self.editor.heat(self.file)

    def prepare(self):
        """Without a binary, each front end compiles the file."""

    def insert(self, line, text):
        """In the editor, which then saves."""
        lines = self.file.read_text().splitlines(keepends=True)
        lines.insert(line - 1, text)
        self.editor.edit(self.file, (line, 0), (line, 0), text)
        self.file.write_text("".join(lines))
        self.editor.notify("textDocument/didSave", {"textDocument": {"uri": self.file.as_uri()}})
        self.hot_line += line <= self.hot_line

    def assert_same(self, ask_server, printed):
        """The server may need a moment to follow a save."""
        self.assertTrue(printed)
        deadline = time.monotonic() + 30
        while ask_server() != printed and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual(ask_server(), printed)

    def agree_on_heat(self):
        printed = self.json("annotate", PATH)
        self.assert_same(
            lambda: [(x["line"] + 1, x["count"], x["cost"]) for x in self.heat()["lines"]],
            [(x["line"], x["count"], x["cost"]) for x in printed["lines"]],
        )
        self.assert_same(
            lambda: [(x["name"], x["line"] + 1, x["total"]) for x in self.heat()["functions"]],
            [(x["name"], x["line"], x["total"]) for x in printed["functions"]],
        )

    def heat(self):
        return self.editor.heat(self.file)

    def agree_on_findings(self):
        def asked():
            findings = self.editor.request("heatlens/findings", {})["findings"]
            return [(x["kind"], x["share"], x["summary"], x["stale"]) for x in findings]

        printed = self.json("findings")["findings"]
        self.assert_same(
            asked, [(x["kind"], x["share"], x["summary"], x["stale"]) for x in printed]
        )

    def agree_on_the_hottest(self):
        def hottest(kind):
            return self.editor.request("heatlens/hottest", {"limit": 10})[kind]

        def place(line):
            return line["location"]["uri"], line["location"]["range"]["start"]["line"] + 1

        lines = self.json("top", "--lines", "--limit", "10")["lines"]
        self.assert_same(
            lambda: [(*place(x), x["cost"], x["stale"]) for x in hottest("lines")],
            [("file://" + x["file"], x["line"], x["cost"], x["stale"]) for x in lines],
        )
        functions = self.json("top", "--sort", "self", "--limit", "10")["functions"]
        self.assert_same(
            lambda: [(x["name"], x["self"]) for x in hottest("functions")],
            [(x["name"], x["self"]) for x in functions],
        )

    def agree_on_calls(self):
        contexts = self.editor.about("heatlens/contexts", self.file, self.hot_line, limit=3)
        printed = self.json("function", contexts["name"], "--limit", "3")
        self.assertEqual(
            [([frame["name"] for frame in x["frames"]], x["total"]) for x in contexts["contexts"]],
            [(x["frames"], x["total"]) for x in printed["contexts"]],
        )
        for direction in "callers", "callees":
            question = {"path": [contexts["name"]], "direction": direction}
            entries = self.editor.request("heatlens/calls", question)["entries"]
            self.assertEqual(
                [(x["name"], x["samples"], x["calls"]) for x in entries],
                [(x["name"], x["inclusive"], x["calls"]) for x in printed[direction]],
            )

    def agree_on_the_table(self):
        def digest(table):
            rows = [(row["address"], row.get("count") or 0) for row in table["instructions"]]
            loops = [(loop["caption"], loop["cyclesPerIteration"]) for loop in table["loops"]]
            return table["origin"], table["stale"], rows, loops

        printed = self.json("ports", f"{PATH}:{self.hot_line}")
        self.assert_same(
            lambda: digest(
                self.editor.about("heatlens/instructionTable", self.file, self.hot_line)
            ),
            digest(printed),
        )
        return printed["origin"]

    def agree_on_evictions(self):
        def is_about_spills(label):
            return re.search("spill|reload", label)

        notes = self.json("annotate", PATH, "--with", "evictions")["annotations"]
        printed = [(x["line"], x["label"]) for x in notes if x["kind"] == "hint"]
        self.assert_same(
            lambda: sorted(
                (hint["position"]["line"] + 1, hint["label"].strip())
                for hint in self.editor.hints(self.file)
                if is_about_spills(hint["label"])
            ),
            sorted(printed),
        )

    def agree(self):
        """Returns where the machine code is from."""
        self.agree_on_heat()
        self.agree_on_the_hottest()
        self.agree_on_findings()
        self.agree_on_calls()
        return self.agree_on_the_table()

    def test_as_profiled(self):
        self.assertIn(self.ORIGIN, self.agree())
        self.agree_on_evictions()
        summary = self.json("top")["profile"]
        self.assertEqual(self.editor.folder()["summary"], summary)

    def test_with_lines_added_above(self):
        self.insert(1, "// A comment.\n")
        self.assertIn(self.ORIGIN, self.agree())
        self.agree_on_evictions()

    def test_with_the_hot_function_edited(self):
        self.insert(self.hot_line, 'asm volatile("nop");\n')
        self.assertIn("compiled", self.agree())

    def test_on_a_comparison(self):
        profile = next(self.root.glob("*.prof"))
        self.heatlens("convert", "--profile", profile, "--format", "text", "-o", "../base.prof")
        base = self.root.parent / "base.prof"
        counts = self.counts(PATH)
        base.write_text(base.read_text().replace(f": {max(counts.values())}\n", ": 1\n"))
        self.insert(1, "// A comment.\n")
        self.editor.command("setOptions", base=str(base))
        lines = self.json("diff", "--base", base)["lines"]
        self.assert_same(
            lambda: {
                x["line"] + 1: (x["baseShare"], x["share"], x["trend"])
                for x in self.heat()["changes"]
                if x["significant"]
            },
            {
                x["line"]: (x["baseShare"], x["share"], x["trend"])
                for x in lines
                if x["file"] == str(self.file) and x["significant"]
            },
        )


class WithBinary(Agreement):
    ORIGIN = "binary"

    def prepare(self):
        flags = ["-std=c++20", *PROFILING_FLAGS, "-fPIC"]
        self.write("compile_flags.txt", "\n".join(flags))
        self.tool("clang++-22", *flags, "-shared", PATH, "-o", "image.so")
