"""Counts follow their lines through edits, saves and restarts."""

import random
import shutil
from dataclasses import dataclass

from recording.recorded import RecordingCase
from support.harness import WORKLOADS, needs_shared, read_counts


@dataclass
class Line:
    text: str
    # The count that belongs here, if the line is as it was profiled.
    count: int = 0
    # The line that this is the first half of.
    whole: "Line | None" = None


def text_of(lines):
    return "".join(f"{line.text}\n" for line in lines)


def counts_of(lines):
    return {number: line.count for number, line in enumerate(lines, 1) if line.count}


class RandomEdits(RecordingCase):
    """Every count is different, so it tells which line it came from."""

    def make_program(self):
        lines, profile = [Line("volatile int sink;")], ""
        for function in range(6):
            lines.append(Line(f"void f{function}(void) {{"))
            counts = {offset: 1000 + 100 * function + offset for offset in range(1, 11)}
            for offset, count in counts.items():
                # Each function has a few lines that the others have too.
                lines.append(Line(f"  sink += {count if offset % 3 else offset};", count))
            lines += [Line("}"), Line("")]
            profile += f"f{function}:{sum(counts.values())}:0\n"
            profile += "".join(f" {offset}: {count}\n" for offset, count in counts.items())
        self.file = self.source("a.c", text_of(lines))
        self.write("app.prof", profile)
        self.build()
        return lines

    def edit(self, client, lines, rng):
        at = rng.randrange(1, len(lines) - 4)
        number, size, text = at + 1, rng.randint(1, 3), lines[at].text
        fresh = [Line(f"  sink ^= {rng.randrange(10**9)};") for _ in range(size)]
        match rng.choice(["insert", "delete", "replace", "type", "split", "join", "indent"]):
            case "insert":
                client.edit(self.file, (number, 0), (number, 0), text_of(fresh))
                lines[at:at] = fresh
            case "delete":
                client.edit(self.file, (number, 0), (number + size, 0), "")
                del lines[at : at + size]
            case "replace":
                client.edit(self.file, (number, 0), (number + 2, 0), text_of(fresh))
                lines[at : at + 2] = fresh
            case "type":
                client.edit(self.file, (number, len(text)), (number, len(text)), " sink = 0;")
                lines[at] = Line(f"{text} sink = 0;")
            case "split" if (column := text.find("+=")) > 0:
                client.edit(self.file, (number, column), (number, column), "\n")
                lines[at : at + 1] = Line(text[:column], whole=lines[at]), Line(text[column:])
            case "join" if text.strip() and lines[at + 1].text.strip():
                client.edit(self.file, (number, len(text)), (number + 1, 0), "")
                joined, whole = Line(text + lines[at + 1].text), lines[at].whole
                lines[at : at + 2] = [whole if whole and whole.text == joined.text else joined]
            case "indent":
                client.edit(self.file, (number, 0), (number, 0), "  ")
                lines[at].text = f"  {text}"

    def start(self, route):
        client = self.server(profile="app.prof", **route)
        client.open(self.file)
        return client

    def run_edits(self, seed, route):
        """Returns how many counts could be shown, were shown, and were on a wrong line."""
        rng, lines = random.Random(seed), self.make_program()
        shutil.rmtree(self.cache, ignore_errors=True)
        client = self.start(route)
        self.assertEqual(client.counts(self.file), counts_of(lines))
        possible, shown, wrong = 0, 0, []
        for step in range(30):
            self.edit(client, lines, rng)
            if rng.random() < 0.2:
                self.file.write_text(text_of(lines))
                client.notify("textDocument/didSave", {"textDocument": {"uri": self.file.as_uri()}})
                if rng.random() < 0.5:
                    client.close()
                    client = self.start(route)
            expected, found = counts_of(lines), client.counts(self.file)
            wrong += [(seed, step, *pair) for pair in found.items() - expected.items()]
            possible += len(expected)
            shown += len(found)
        client.close()
        return possible, shown, wrong

    def check(self, name, seeds, **route):
        possible, shown, wrong = zip(*(self.run_edits(seed, route) for seed in seeds))
        wrong, share = sum(wrong, []), sum(shown) / sum(possible)
        print(f"random edits, {name}: {len(wrong)} of {sum(shown)} wrong, {share:.1%} shown")
        self.assertEqual(wrong, [], "seed, step, line and count")
        self.assertGreater(share, 0.95)

    def test_with_a_binary(self):
        self.check("binary", range(5), binary="app")

    def test_with_a_compile_database(self):
        self.check("compile database", range(5, 8), binary="none", compileCommandsDir=".")

    def test_a_changed_line_is_stale_until_it_is_changed_back(self):
        expected = counts_of(self.make_program())
        client = self.start({"binary": "app"})
        client.heat(self.file)
        client.edit(self.file, (3, 2), (3, 2), "-")
        self.assertEqual(client.heat(self.file)["staleLines"], [2])
        self.assertNotIn(3, client.counts(self.file))
        client.edit(self.file, (3, 2), (3, 3), "")
        self.assertEqual(client.counts(self.file), expected)


class EditedRecording(RecordingCase):
    def test_counts_outlive_an_edit_and_a_new_build(self):
        self.need_perf()
        for compiler in "clang-22", "gcc":
            with self.subTest(compiler):
                self.spinner(compiler=compiler)
                self.heatlens("record", "--", "./app")
                before = self.expected_lines()[str(self.root / "spin.c")]
                self.write("spin.c", "// One.\n// Two.\n" + self.sources["spin.c"])
                self.compile("main.c", "spin.c", compiler=compiler)
                found = self.counts("spin.c", "--profile", "perf.data")
                self.assertEqual(found, {line + 2: count for line, count in before.items()})


@needs_shared
class Sqlite(RecordingCase):
    """100 lines are added and 100 removed, each next to one of the 2,000 hottest."""

    def setUp(self):
        super().setUp()
        self.folder = WORKLOADS / "sqlite"
        for name in "sqlite3.c", "sqlite3.h", "lines":
            shutil.copy(self.folder / name, self.root)
        self.write(".heatlens.yaml", f"pathMap:\n  {self.folder.resolve()}: .\n")
        self.database({"sqlite3.c": ["clang-22", "-O2", "-c", "sqlite3.c"]})

    def found(self, *route):
        return self.counts("sqlite3.c", "--profile", self.folder / "lines-cs.prof", *route)

    def edit(self, counts):
        rng, source = random.Random(7), (self.root / "sqlite3.c").read_text().split("\n")[:-1]
        lines = [Line(text, counts.get(number, 0)) for number, text in enumerate(source, 1)]
        hottest = sorted(counts, key=counts.get)[-2000:]
        statements = [number for number in hottest if source[number - 1].endswith(";")]
        for serial, number in enumerate(sorted(rng.sample(statements, 200), reverse=True)):
            if serial % 2:
                del lines[number - 1]
            else:
                indent = " " * (len(source[number - 1]) - len(source[number - 1].lstrip()))
                lines.insert(number, Line(f"{indent}sqlite3_sleep({serial});"))
        self.write("sqlite3.c", text_of(lines))
        return counts_of(lines)

    def check(self, name, before, *route):
        """Returns the share of counts that are on a wrong line."""
        expected, found = self.edit(before), self.found(*route)
        kept = found.items() & expected.items()
        share = sum(count for _, count in kept) / sum(expected.values())
        wrong = sum(count for _, count in found.items() - kept) / sum(expected.values())
        print(
            f"sqlite3.c, {name}: {share:.2%} of counts and {len(kept) / len(expected):.2%} of lines"
            f" stay in place; {wrong:.2%} of counts are on a wrong line"
        )
        self.assertGreaterEqual(share, 0.95)
        return wrong

    def test_seen_before_with_a_binary(self):
        route = "--binary", "lines"
        self.assertEqual(self.check("seen before, --binary", self.found(*route), *route), 0)

    def test_seen_before_with_a_compile_database(self):
        route = "--binary", "none", "-p", "."
        self.assertEqual(self.check("seen before, -p", self.found(*route), *route), 0)

    def test_never_seen(self):
        before = read_counts(self.folder / "lines-cs.expected.tsv")["sqlite3.c"]
        self.assertLess(self.check("never seen, --binary", before, "--binary", "lines"), 0.02)
