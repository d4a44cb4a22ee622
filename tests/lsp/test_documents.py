"""What an open document shows, and how that follows unsaved edits."""

import random

from support.served import COUNTS, ServerCase

WIDTHS = {
    "utf-8": lambda text: len(text.encode()),
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
}


def shifted(lines):
    return {line + lines: count for line, count in COUNTS.items()}


class Annotations(ServerCase):
    def test_hover(self):
        client = self.opened()
        self.assertRegex(client.hover(self.file, 3), r"(?s)\*\*1,230\*\*.*#1 of 6.*3 contexts")
        self.assertRegex(client.hover(self.file, 12), r"(?s)11\.2% .*middle")
        self.assertIsNone(client.about("textDocument/hover", self.file, 1))

    def test_a_client_without_markdown_gets_plain_text(self):
        contents = self.opened({}).about("textDocument/hover", self.file, 3)["contents"]
        self.assertEqual(contents["kind"], "plaintext")
        self.assertIn("count 1,230", contents["value"])

    def test_md5_names_are_shown_as_the_source_has_them(self):
        self.tool(*"llvm-profdata-22 merge --sample --extbinary --use-md5 app.prof -o md5".split())
        self.build()
        for binary in "app", "none":
            client = self.opened(profile="md5", binary=binary)
            self.assertIn("`main` › `leaf`", client.hover(self.file, 3))
            self.assertEqual(client.heat(self.file)["functions"][0]["displayName"], "leaf")

    def test_file_heat(self):
        heat = self.opened().heat(self.file)
        first = heat["lines"][0]
        self.assertEqual((first["line"], first["label"], first["temperature"]), (2, "1.2k", "hot"))
        self.assertAlmostEqual(heat["lines"][-1]["callShare"], 253 / 2261)
        keys = "name", "line", "endLine", "self", "inclusive", "state"
        self.assertEqual(
            [tuple(map(function.get, keys)) for function in heat["functions"]],
            [
                ("leaf", 1, 4, 2230, 2230, "ok"),
                ("middle", 5, 8, 23, 253, "ok"),
                ("main", 9, 12, 8, 2261, "ok"),
            ],
        )
        self.assertEqual((heat["version"], heat["problems"]), (1, []))

    def test_hints_stay_within_the_range_that_was_asked_for(self):
        span = {"start": {"line": 3, "character": 0}, "end": {"line": 6, "character": 99}}
        hints = self.opened().about("textDocument/inlayHint", self.file, range=span)
        labels = {(hint["position"]["line"], hint["label"]) for hint in hints}
        self.assertLessEqual({(3, "1.0k"), (6, "20")}, labels)
        self.assertTrue(all(3 <= line <= 6 for line, _ in labels))

    def test_every_lens_is_a_code_action_too(self):
        client = self.opened()
        lenses = client.about("textDocument/codeLens", self.file)
        self.assertTrue(any("98.6% self" in lens["command"]["title"] for lens in lenses))
        for lens in lenses:
            name = lens["command"]["command"]
            self.assertIn(name, client.capabilities["executeCommandProvider"]["commands"])
            actions = client.about("textDocument/codeAction", self.file, range=lens["range"])
            self.assertIn(name, [action["command"]["command"] for action in actions])

    def test_an_empty_answer_has_a_reason(self):
        client = self.server()
        for name in "other.c", "notes.txt":
            heat = client.heat(self.write(name, "int other;\n"))
            self.assertEqual(heat["lines"], [])
            self.assertTrue(heat["problems"][0]["fix"])


class Edits(ServerCase):
    def test_counts_follow_their_lines(self):
        client = self.opened()
        client.edit(self.file, (1, 0), (1, 0), "// one\n// two\n")
        self.assertEqual(client.counts(self.file), shifted(2))
        self.assertIn("1,230", client.hover(self.file, 5))
        self.assertEqual(client.heat(self.file)["version"], 2)
        self.assertEqual(client.command("openFrame", name="leaf")["range"]["start"]["line"], 3)

    def test_an_edited_line_is_stale_until_the_edit_is_undone(self):
        client = self.opened()
        client.edit(self.file, (3, 9), (3, 10), "5")
        self.assertNotIn(3, client.counts(self.file))
        self.assertEqual(client.heat(self.file)["staleLines"], [2])
        client.edit(self.file, (3, 9), (3, 10), "1")
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_a_buffer_that_is_opened_with_unsaved_changes(self):
        client = self.server()
        for ending in "\n", "\r\n", "\r":
            client.open(self.file, ("\n" + self.sources["a.c"]).replace("\n", ending))
            self.assertEqual(client.counts(self.file), shifted(1))
        client.notify("textDocument/didClose", {"textDocument": {"uri": self.file.as_uri()}})
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_a_change_without_a_range_replaces_everything(self):
        client = self.opened()
        for text, counts in ("", {}), ("\n" + self.sources["a.c"], shifted(1)):
            document = {"uri": self.file.as_uri(), "version": 2}
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            client.notify("textDocument/didChange", change)
            self.assertEqual(client.counts(self.file), counts)

    def test_random_edits_and_their_undoing_in_both_encodings(self):
        original = self.sources["a.c"].replace("sink = 1;", "/* é€😀 */ sink = 1;")
        self.write("a.c", original)
        for encoding, width in WIDTHS.items():
            with self.subTest(encoding=encoding):
                client = self.opened({"general": {"positionEncodings": [encoding]}})
                self.assertEqual(client.capabilities["positionEncoding"], encoding)
                self.edit_and_undo(client, original, width)
                self.assertEqual(client.counts(self.file), COUNTS)
                end = {"line": 2, "character": width(original.split("\n")[2])}
                self.assertIn(end, [hint["position"] for hint in client.hints(self.file)])

    def edit_and_undo(self, client, text, width):
        def replace(start, end, inserted):
            nonlocal text
            places = (text[:at].split("\n") for at in (start, end))
            client.edit(self.file, *((len(lines), width(lines[-1])) for lines in places), inserted)
            inverse = start, start + len(inserted), text[start:end]
            text = text[:start] + inserted + text[end:]
            return inverse

        rng, undos = random.Random(1), []
        for _ in range(60):
            start = rng.randrange(len(text))
            end = min(len(text), start + rng.choice([0, 0, 1, 9]))
            undos.append(replace(start, end, rng.choice(["", "x", "\n", "y😀", "é;\n€;"])))
            for line, count in client.counts(self.file).items():
                self.assertIn(f"// = {count}", text.split("\n")[line - 1])
        for undo in reversed(undos):
            replace(*undo)
