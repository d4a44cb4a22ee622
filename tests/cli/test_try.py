"""heatlens try: its proof, and that the user's tree stays as it is."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time

from support.harness import HEATLENS, PROJECT
from support.programs import ProgramCase

WORK = """
    #include <stdio.h>
    #include "size.h"
    long step(long);
    int main(void) {
      long sum = 0;
      int given = 0;
      scanf("%d", &given);
      for (int round = 0; round < ROUNDS; ++round)
        for (long at = sum = 0; at < 10000000; ++at) sum = step(sum) + at;
      FILE *file = fopen("result", "w");
      fprintf(file, "%d %ld\\n", given, sum + 0);
    }
    """
MAKEFILE = "app: app.c step.c size.h\n\t$(CC) -O2 -w app.c step.c -o app\n"
CMAKE = """
    cmake_minimum_required(VERSION 3.20)
    project(app C)
    add_library(step SHARED step.c)
    add_executable(app app.c)
    target_link_libraries(app step)
    add_custom_command(TARGET app POST_BUILD COMMAND touch ${CMAKE_SOURCE_DIR}/built)
    """
MESON = (
    "project('app', 'c')\nexecutable('app', 'app.c', link_with: shared_library('step', 'step.c'))\n"
)


def patch_of(name, before, after):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{before}\n+{after}\n"


STEP = "long step(long x) { return x * x + 1; }"
FEWER = patch_of("size.h", "#define ROUNDS 3", "#define ROUNDS 1")


class TryCase(ProgramCase):
    def setUp(self):
        super().setUp()
        self.root = self.root / "my prójects"
        self.scratch = self.root.parents[1] / "tmp"
        self.scratch.mkdir()
        self.env["TMPDIR"] = str(self.scratch)
        self.source("app.c", WORK)
        self.write("step.c", STEP + "\n")
        self.write("size.h", "#define ROUNDS 3\n")
        self.write("Makefile", MAKEFILE)
        self.write("../fewer.patch", FEWER)

    def tree(self):
        paths = [path for path in self.root.rglob("*") if not path.is_symlink()]
        return {x: (x.stat().st_mtime_ns, x.is_file() and x.read_bytes()) for x in paths}

    def attempt(self, *flags, command=("./app",), **options):
        before = self.tree()
        done = self.heatlens(
            "try", "--json", "--seconds", "1", *flags, "--", *command, input="7", **options
        )
        self.assertEqual(self.tree(), before)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    def assert_fewer_wins(self, *flags, **options):
        best = self.attempt("--patch", "../fewer.patch", *flags, **options)["best"]
        self.assertEqual(best["patch"], FEWER)
        self.assertLess(best["ratio"], 0.6)


class Patches(TryCase):
    def test_only_a_faster_patch_with_the_same_output_wins(self):
        patches = {
            "wrong": patch_of("step.c", STEP, "long step(long x) { return x; }") + FEWER,
            "comment": patch_of("step.c", STEP, STEP + " // Mixes."),
            "broken": patch_of("step.c", STEP, "long step("),
            "crashing": patch_of(
                "step.c", STEP, "long step(long x) { return *(volatile long *)x; }"
            ),
            "misfit": FEWER + patch_of("step.c", "other text", ""),
            "fewer": FEWER,
        }
        for name, patch in patches.items():
            self.write(name, patch)
        answer = self.attempt(*(word for name in patches for word in ("--patch", name)))
        trials = {trial["name"]: trial for trial in answer["trials"]}
        outcomes = ["output differs", "same code", "failed", "failed", "failed", "measured"]
        self.assertEqual([trials[name]["outcome"] for name in patches], outcomes)
        self.assertIs(trials["wrong"]["sameOutput"], False)
        self.assertRegex(trials["broken"]["failure"], "step.c:1.*error")
        self.assertEqual(answer["best"]["names"], ["fewer"])

    def test_a_check_can_refuse_it(self):
        answer = self.attempt("--patch", "../fewer.patch", "--check", "grep 'ROUNDS 3' size.h")
        self.assertIsNone(answer["best"])
        self.assertIn("--check", answer["trials"][0]["failure"])

    def test_the_working_tree_against_the_last_commit(self):
        self.tool("git", "init", "--quiet")
        self.tool("git", "add", ".")
        self.tool(
            "git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"
        )
        self.assertIn("no tracked file differs", self.attempt("--uncommitted", status=1))
        self.write("size.h", "#define ROUNDS 1\n")
        self.assertLess(self.attempt("--uncommitted")["best"]["ratio"], 0.6)

    def test_a_failing_build_and_none_are_explained(self):
        self.write("step.c", "long step(")
        self.assertRegex(self.attempt(status=1), "make.*\n.*step.c:1.*error")
        (self.root / "Makefile").unlink()
        self.assertIn("--build", self.attempt(status=1))

    def start(self):
        """Returns once the first trial has ended."""
        self.write("../comment.patch", patch_of("step.c", STEP, STEP + " "))
        flags = "--json", "--patch", "../comment.patch", "--patch", "../fewer.patch"
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [HEATLENS, "try", *flags, "--", "./app"],
            cwd=self.root,
            env=self.env,
            text=True,
            process_group=0,
            **pipes,
        )
        self.enterContext(process)
        while "comment.patch: " not in (line := process.stderr.readline()):
            self.assertTrue(line)
        return process

    def test_ctrl_c_keeps_the_results_and_kill_leaves_no_copy_for_long(self):
        before = self.tree()
        process = self.start()
        os.killpg(process.pid, signal.SIGINT)
        answer = json.loads(process.communicate()[0])
        self.assertEqual((answer["interrupted"], answer["best"]), (True, None))
        self.assertEqual(answer["trials"][0]["outcome"], "same code")
        self.assertEqual(list(self.scratch.iterdir()), [])

        process = self.start()
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        time.sleep(0.2)
        self.assertEqual(self.tree(), before)
        self.assertNotEqual(list(self.scratch.iterdir()), [])
        self.attempt("--patch", "../comment.patch")


class BuildSystems(TryCase):
    def test_cmake_with_each_generator_and_a_library(self):
        self.source("CMakeLists.txt", CMAKE)
        for generator, folder in ("Ninja", "out"), ("Unix Makefiles", "../elsewhere"):
            with self.subTest(generator):
                self.tool("cmake", "-B", folder, "-G", generator, "-DCMAKE_C_FLAGS=-O2")
                self.tool("cmake", "--build", folder)
                stamp = (self.root / folder / "app").stat().st_mtime_ns
                self.assert_fewer_wins(command=[f"{folder}/app"])
                self.assertEqual((self.root / folder / "app").stat().st_mtime_ns, stamp)

    def test_meson_and_a_change_in_its_library(self):
        self.write("meson.build", MESON)
        self.tool("meson", "setup", "--buildtype=release", "out")
        self.write("other.patch", patch_of("step.c", STEP, "long step(long x) { return x; }"))
        answer = self.attempt("--patch", "other.patch", command=["out/app"])
        self.assertEqual(answer["trials"][0]["outcome"], "output differs")

    def test_a_given_command_with_absolute_paths_and_a_script(self):
        self.write("run", "#!/bin/sh\nexec ./app\n").chmod(0o755)
        build = f"cd {shlex.quote(str(self.root))} && clang-22 -O2 -w -c *.c && cc *.o -o app"
        self.assert_fewer_wins("--build", build, command=["./run"])

    def test_a_makefile_within_another_projects_build_folder(self):
        self.write(
            "../outer/CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)"
        )
        self.tool("cmake", "-S", "../outer", "-B", "..", "-G", "Ninja")
        self.assert_fewer_wins()

    def test_a_path_that_cannot_be_rewritten_is_not_written_to(self):
        self.env["HIDDEN"] = str(self.root)
        self.assertIn("denied", self.attempt("--build", 'make && touch "$HIDDEN/built"', status=1))


class Search(TryCase):
    def test_a_function_without_samples_is_mended_for_its_callers_copies(self):
        shutil.rmtree(self.root)
        shutil.copytree(PROJECT / "tests/data/trials", self.root)
        app = (self.root / "app.cpp").read_text()
        self.write("app.cpp", app.replace("words(20,", "words(30000,").replace("150'000", "100"))
        self.tool("make")
        answer = self.attempt("--at", "app.cpp:10")
        self.assertIn("const reference at words.cpp:3", answer["best"]["names"])

    def test_it_finds_an_edit_and_what_it_hands_back_works(self):
        shutil.rmtree(self.root)
        shutil.copytree(PROJECT / "tests/data/trials", self.root)
        self.tool("make")
        expected = self.tool("./app").stdout
        answer = self.attempt("--at", "app.cpp:10")
        self.assertRegex(" ".join(answer["best"]["names"]), "const reference at words.cpp:3")
        self.assertIn("reference", str(answer["best"]["assumptions"]))

        client = self.server()
        client.open(self.root / "words.cpp")
        place = {"line": 2, "character": 0}
        asked = {
            "textDocument": {"uri": (self.root / "words.cpp").as_uri()},
            "range": {"start": place, "end": place},
            "context": {"diagnostics": [], "only": ["quickfix"]},
        }
        self.assertRegex(
            client.request("textDocument/codeAction", asked)[0]["title"], "measured: .* faster"
        )
        self.tool("patch", "-p1", input=answer["best"]["patch"])
        self.assertEqual(client.request("textDocument/codeAction", asked), [])
        self.tool("make")
        self.assertEqual(self.tool("./app").stdout, expected)
