"""Counts stay on their lines, and inputs are found again, whatever happens around them."""

import os
import shutil

from support.processes import children_of, poll
from support.profiles import many_functions
from support.served import COUNTS, ServerCase

INSERTED = "  sink = 3;\n  sink = 4;\n"
MOVED = {line + 2: count for line, count in COUNTS.items()}


class Edited(ServerCase):
    def insert_lines(self):
        lines = self.file.read_text().splitlines(keepends=True)
        self.file.write_text("".join([*lines[:2], INSERTED, *lines[2:]]))

    def test_a_rebuild_after_an_edit(self):
        self.build("-O0")
        self.assertEqual(self.counts("a.c"), COUNTS)
        self.insert_lines()
        self.build("-O0")
        self.assertEqual(self.counts("a.c"), MOVED)

    def test_a_removed_binary_and_an_emptied_cache(self):
        self.build("-O0")
        self.assertEqual(self.counts("a.c"), COUNTS)
        self.insert_lines()
        (self.root / "app").unlink()
        shutil.rmtree(self.cache)
        self.assertEqual(self.counts("a.c"), MOVED)

    def test_a_large_index_does_not_push_the_text_out(self):
        self.env["HEATLENS_CACHE_MB"] = "1"
        self.assertEqual(self.counts("a.c"), COUNTS)
        self.insert_lines()
        self.heatlens("index", "--profile", self.write("../large.prof", many_functions(30_000)))
        self.assertEqual(self.counts("a.c"), MOVED)

    def test_the_text_follows_a_reaggregation(self):
        self.assertEqual(self.counts("a.c"), COUNTS)
        self.insert_lines()
        self.heatlens("reaggregate", "--threshold", "100000", "-o", "merged.prof")
        self.assertEqual(self.counts("a.c", "--profile", "merged.prof"), MOVED)


class Choices(ServerCase):
    def test_a_saved_reaggregation_does_not_take_over(self):
        self.heatlens("reaggregate", "--threshold", "500", "--trim", "-o", "trimmed.prof")
        self.assertEqual(self.json("doctor")["profile"]["path"], str(self.root / "app.prof"))

    def test_a_binary_that_comes_back(self):
        self.build("-O0")
        client = self.opened()
        binary, away = self.root / "app", self.root.parent / "app"
        self.assertEqual(client.folder()["binary"]["path"], str(binary))
        binary.rename(away)
        client.until(lambda: not client.folder()["binary"]["path"])
        away.rename(binary)
        self.assertEqual(client.until(lambda: client.folder()["binary"]["path"]), str(binary))

    def test_the_binary_among_many_test_programs(self):
        self.build("-O0")
        self.tool("clang-22", "-g", self.write("../t.c", "int main() {}"), "-o", "../t")
        for number in range(1500):
            os.link(self.root.parent / "t", self.root / f"a{number}_test")
        self.assertEqual(self.json("doctor")["binary"]["path"], str(self.root / "app"))

    def test_top_does_not_read_a_database_that_names_no_profile(self):
        self.write("compile_commands.json", "[ this is not JSON")
        self.assertEqual(self.json("top")["functions"][0]["name"], "leaf")


class Workers(ServerCase):
    def test_many_files_start_few_compilers(self):
        pipe = self.root / "stall.h"
        os.mkfifo(pipe)
        cores = len(os.sched_getaffinity(0))
        names = [f"f{number}.c" for number in range(3 * cores + 8)]
        files = [self.write(name, "void leaf(void) {}\n") for name in names]
        self.database({name: ["cc", "-include", "stall.h", "-c", name] for name in names})
        client = self.server(ports=False, evictions=False)
        client.folder()
        for file in files:
            client.open(file)
        self.assertIn("still reading", client.hover(files[0], 1))
        self.assertLessEqual(len(poll(lambda: children_of(client.process.pid))), 3 * cores)
