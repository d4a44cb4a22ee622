"""Recorded builds are kept as long as they are needed, and nothing of the user's is replaced."""

import os
import re
import shutil
import subprocess

from recording.recorded import SPIN, RecordingCase
from support.harness import HEATLENS, PROFILING_FLAGS
from support.processes import poll

WAITS = """
    #include <stdio.h>
    #include <unistd.h>
    void spin(void);
    int main(void) {
      spin();
      fclose(fopen("started", "w"));
      while (access("go", F_OK)) usleep(1000);
      for (int i = 0; i < 5; ++i) spin();
    }
    """
OTHER = "int main(void) { return 0; } void never(void) {}"


class Builds(RecordingCase):
    def record_while(self, meanwhile, *flags):
        for name in "started", "go":
            (self.root / name).unlink(missing_ok=True)
        command = [HEATLENS, "record", *flags, "--", "./app"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=self.root, env=self.env, **quiet) as recorder:
            poll((self.root / "started").exists)
            meanwhile()
            self.write("go", "")
        self.assertEqual(recorder.returncode, 0)

    def rebuild(self, *flags):
        self.compile(self.write("other.c", OTHER), *flags)

    def hottest(self, profile="perf.data"):
        return next(iter(self.top(profile=profile)))

    def builds(self):
        return list((self.store / "builds").iterdir())

    def test_a_rebuild_during_the_run(self):
        for link in "-Wl,--build-id", "-Wl,--build-id=none":
            for flags, profile in ([], "perf.data"), (["--branches"], "profile.afdo"):
                with self.subTest(link=link, flags=flags):
                    self.spinner(*PROFILING_FLAGS, link, main=WAITS)
                    self.record_while(lambda link=link: self.rebuild(link), *flags)
                    self.assertIn(self.hottest(profile), ("spin", "mix"))
                    self.assertTrue(self.counts("spin.c", "--profile", profile))

    def test_a_library_that_is_deleted(self):
        self.compile(self.source("spin.c", SPIN), "-shared", "-fPIC", output="libspin.so")
        self.compile(self.source("main.c", WAITS), "-L.", "-lspin", "-Wl,-rpath,$ORIGIN")
        self.record_while((self.root / "libspin.so").unlink)
        self.assertTrue(self.counts("spin.c"))
        self.assertEqual(self.json("function", "spin")["callers"][0]["name"], "main")

    def test_a_program_in_a_container(self):
        # Long enough to outweigh the kernel's work in starting a container.
        main = "void spin(void); int main(void) { for (int i = 0; i < 15; ++i) spin(); }"
        self.spinner("-static", main=main, output="../inner")
        (self.root / "box").mkdir()
        shutil.move(self.root.parent / "inner", self.root / "box/inner")
        self.heatlens("record", "--", "unshare", "--map-root-user", "--root=box", "/inner")
        self.assertEqual(self.hottest(), "spin")

    def test_two_builds_at_one_path(self):
        self.spinner("-Wl,--build-id=none", "-Dspin=second", output="next")
        self.spinner("-Wl,--build-id=none")
        self.heatlens("record", "--", "sh", "-c", "./app; mv next app; ./app")
        self.assertLessEqual({"spin", "second"}, set(self.top()))

    def test_machine_code_after_a_rebuild_and_a_new_link(self):
        self.spinner()
        self.heatlens("record", "--", "./app")
        self.assertEqual((self.root / "app").stat().st_nlink, 1)
        os.link(self.root / "app", self.root / "link")
        self.assertTrue(self.json("ports", "spin")["instructions"])
        (self.root / "link").unlink()
        self.rebuild()
        self.assertTrue(self.json("ports", "spin")["instructions"])

    def test_builds_go_with_their_recordings(self):
        counts = []
        for number in range(5):
            self.spinner(f"-Wl,--build-id=0x{number + 1:02}abcdef11")
            self.heatlens("record", "--", "./app")
            counts.append(len([path for path in self.builds() if "abcdef11" in path.name]))
            if number == 0:
                shutil.copy(self.root / "perf.data", self.root / "saved")
        self.assertEqual(counts, [1, 2, 3, 3, 3])
        self.assertFalse((self.root.parent / ".debug").exists())
        self.assertGreater(self.json("doctor")["store"]["bytes"], 3 * 10000)

        for name in "saved", "perf.data", "perf.data.old":
            (self.root / name).unlink()
        self.assertGreater(self.json("clean")["freed"], 3 * 10000)
        self.assertEqual(
            [*self.builds(), *self.store.glob("*.kept"), *self.store.glob("*.source")], []
        )

    def test_a_moved_recording_keeps_its_lines(self):
        self.spinner()
        self.heatlens("record", "--", "./app")
        expected = self.counts("spin.c")
        moved = shutil.move(self.root / "perf.data", self.root.parent / "moved")
        self.spinner("-O0")
        self.heatlens("record", "--", "./app")
        shutil.rmtree(self.cache)
        self.assertEqual(self.counts("spin.c", "--profile", moved), expected)

    def test_what_an_earlier_release_stored_stays_until_all_is_cleaned(self):
        self.store.mkdir(parents=True)
        earlier = self.store / "0123456789abcdef-0123456789abcdef.source"
        earlier.write_text("text")
        self.spinner()
        self.heatlens("record", "--", "./app")
        self.heatlens("clean")
        self.assertTrue(earlier.exists())
        self.assertEqual(self.json("clean", "--all")["bytes"], 0)

    def test_a_store_that_cannot_be_written_is_named(self):
        self.spinner()
        self.env["XDG_DATA_HOME"] = "/proc/nowhere"
        said = self.heatlens("record", "--", "./app").stderr
        self.assertEqual(len(re.findall("store in /proc/nowhere.* cannot be written", said)), 1)


class Outputs(RecordingCase):
    def test_a_file_that_cannot_grow_is_named_and_the_program_ends(self):
        main = 'void spin(); int main() { for (int i = 0; i < 20; ++i) spin(); puts("done"); }'
        self.spinner("-include", "stdio.h", main=main)
        limited = ["sh", "-c", 'ulimit -f 20; exec "$@"', "sh", HEATLENS]
        done = self.tool(*limited, "record", "--", "./app", status=1)
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("perf.data: cannot write: File too large", done.stderr)
        self.assertIn("cut short", self.problems())

    def test_the_earlier_recording_replaces_nothing_else(self):
        self.spinner()
        self.write("results.old", "figures")
        self.heatlens("record", "-o", "results", "--", "./app")
        self.assertIn("results.old", self.error("record", "-o", "results", "--", "./app"))
        self.assertEqual((self.root / "results.old").read_text(), "figures")

    def test_no_output_replaces_an_input_or_another_kind_of_file(self):
        self.spinner()
        for name in "a.prof", "base.prof":
            self.write(name, "spin:100:1\n 2: 100\n")
        self.write("page.html", "<!DOCTYPE html><p>Mine")
        before = {path: path.read_bytes() for path in self.root.iterdir()}
        for arguments in (
            ["report", "--base", "base.prof", "-o", "base.prof"],
            ["report", "--binary", "app", "-o", "app"],
            ["report", "-o", "page.html"],
            ["convert", "--format", "text", "--overwrite", "-o", "spin.c"],
            ["index", "-o", "app"],
            ["merge", "a.prof", "base.prof", "-o", "main.c"],
            ["evictions", "spin.c", "--emit-object", "main.c"],
            ["measure", "spin", "-o", "main.c"],
            ["record", "--ending-file", "main.c", "./app"],
        ):
            with self.subTest(arguments):
                said = self.error(arguments[0], "--profile", "a.prof", *arguments[1:])
                self.assertIn("name another file", said)
        self.assertEqual({path: path.read_bytes() for path in self.root.iterdir()}, before)
        for _ in range(2):
            self.heatlens("report", "--profile", "a.prof", "-o", "own.html")

    def test_the_suggested_command_works_in_a_shell(self):
        self.spinner()
        for _ in range(2):
            said = self.heatlens("record", "-o", "run (2) $HOME", "--", "./app").stdout
        self.env["PATH"] = f"{HEATLENS.parent}:{self.env['PATH']}"
        self.assertTrue(self.tool("sh", "-c", re.search("heatlens diff.*", said)[0]).stdout)
