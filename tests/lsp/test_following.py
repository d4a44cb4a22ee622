"""Every answer that names a line names it as the user has the file now."""

import os
import re
from pathlib import Path

from support.served import COUNTS, ServerCase

THREE_LINES = "// 1\n// 2\n// 3\n"


def line_of(location):
    return location["range"]["start"]["line"] + 1


def close(client, file):
    client.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})


class Places(ServerCase):
    def places(self, client):
        """Of the hottest line and function, by each way to get there."""
        hottest = client.request("heatlens/hottest", {})
        line = hottest["lines"][0]
        opened = client.command(
            "openLine", uri=line["location"]["uri"], profiledLine=line["profiledLine"]
        )
        function = hottest["functions"][0]["location"], client.command("openFrame", name="leaf")
        return [line_of(place) for place in (line["location"], opened, *function)]

    def test_a_closed_file_that_changes_on_disk(self):
        client = self.server()
        self.assertEqual(self.places(client), [3, 3, 2, 2])
        self.assertEqual(client.counts(self.file), COUNTS)
        self.write("a.c", THREE_LINES + self.sources["a.c"])
        self.assertEqual(self.places(client), [6, 6, 5, 5])
        self.assertEqual(client.counts(self.file)[6], COUNTS[3])

    def test_a_file_that_is_edited_saved_and_closed(self):
        client = self.opened()
        client.edit(self.file, (1, 0), (1, 0), THREE_LINES)
        self.assertEqual(self.places(client), [6, 6, 5, 5])
        self.write("a.c", THREE_LINES + self.sources["a.c"])
        close(client, self.file)
        self.assertEqual(self.places(client), [6, 6, 5, 5])

    def test_the_call_hierarchy_leads_into_a_closed_file(self):
        client = self.opened(callHierarchy=True)
        [leaf] = client.about("textDocument/prepareCallHierarchy", self.file, 2)
        close(client, self.file)
        self.write("a.c", THREE_LINES + self.sources["a.c"])
        main = client.request("callHierarchy/incomingCalls", {"item": leaf})[0]
        self.assertEqual(line_of(main["from"]), 13)
        self.assertEqual(main["fromRanges"][0]["start"]["line"] + 1, 14)

    def test_a_line_that_is_moved_keeps_its_count(self):
        client = self.opened()
        lines = self.sources["a.c"].split("\n")
        client.edit(self.file, (4, len(lines[3])), (4, len(lines[3])), "\n" + lines[2])
        client.edit(self.file, (3, 0), (4, 0), "")
        self.assertEqual(client.counts(self.file), {**COUNTS, 3: COUNTS[4], 4: COUNTS[3]})
        self.assertEqual(client.heat(self.file)["staleLines"], [])

    def test_a_function_that_is_moved_keeps_its_counts_on_the_command_line(self):
        self.build()
        self.assertEqual(self.counts("a.c"), COUNTS)
        lines = self.sources["a.c"].splitlines(keepends=True)
        self.write("a.c", "".join(lines[:1] + lines[5:] + lines[1:5]))
        self.assertEqual(self.counts("a.c"), {3: 20, 4: 3, 7: 7, 8: 1, 11: 1230, 12: 1000})


class Copies(ServerCase):
    def test_a_file_that_is_saved_under_another_name_keeps_its_counts(self):
        self.build()
        for binary in "app", "none":
            with self.subTest(binary):
                client = self.opened(binary=binary)
                copy = self.write(f"{binary}.c", self.sources["a.c"])
                close(client, self.file)
                client.open(copy)
                self.await_counts(client, COUNTS, copy)

    def test_an_edited_file_that_is_renamed_keeps_its_counts_on_their_lines(self):
        self.build()
        client = self.opened(binary="app")
        self.file.write_text(THREE_LINES + self.sources["a.c"])
        renamed = self.file.rename(self.root / "b.c")
        close(client, self.file)
        files = [{"oldUri": self.file.as_uri(), "newUri": renamed.as_uri()}]
        client.notify("workspace/didRenameFiles", {"files": files})
        client.open(renamed)
        moved = {line + 3: count for line, count in COUNTS.items()}
        self.await_counts(client, moved, renamed)
        self.assertEqual(client.command("openFrame", name="leaf")["uri"], renamed.as_uri())
        self.assertEqual(self.counts("b.c", "--binary", "app"), moved)

    def test_an_older_twin_gets_none(self):
        self.build()
        twin = self.write("twin.c", self.sources["a.c"])
        os.utime(twin, (1, 1))
        client = self.opened(binary="app")
        client.open(twin)
        self.assertEqual(client.counts(twin), {})


class Tables(ServerCase):
    def test_the_table_and_its_text_follow_edits_in_all_their_files(self):
        inline = "static inline void set(volatile int *to) {\n  *to = 1;\n  *to = 3;\n}\n"
        header = self.write("set.h", inline)
        source = '#include "set.h"\nvolatile int sink;\nvoid leaf(void) {\n  set(&sink);\n'
        self.source("a.c", source + "  sink = 2;\n}\n")
        self.profile("leaf:18:0\n 2: 9\n 1: set:9\n  1: 9\n")
        self.build()
        client = self.opened()
        client.about("heatlens/instructionTable", self.file, 5)
        client.edit(self.file, (1, 0), (1, 0), THREE_LINES)
        client.open(header, "\n" + inline)

        table = client.about("heatlens/instructionTable", self.file, 8)
        places = {
            f"{table['files'][source['file']].rpartition('/')[2]}:{source['line'] + 1}"
            for source in table["sources"]
        }
        self.assertLessEqual({"a.c:8", "set.h:3"}, places)
        listing = client.command("showInstructionTable", uri=self.file.as_uri(), line=7)
        text = Path(listing["uri"].removeprefix("file://")).read_text()
        self.assertEqual(set(re.findall(r"(?m)^(\S+:\d+)  ", text)), places)
