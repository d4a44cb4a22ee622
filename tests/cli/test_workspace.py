"""Finding the inputs and the sources: discovery, .heatlens.yaml, build paths and doctor."""

import os
import shutil

from support.programs import ProgramCase


class Project(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source(
            "src/a.c",
            """
            volatile int sink;
            void work(void) {
              sink = 1; // = 10
            }
            """,
        )
        self.profile("work:10:0\n 1: 10\n")

    def chosen(self, key, *arguments, **options):
        path = self.json("doctor", *arguments, **options)[key]["path"]
        return path and os.path.relpath(path, self.root)

    def problems(self, *arguments, **options):
        problems = self.json("doctor", *arguments, **options)["problems"]
        return "\n".join(f"{problem['message']} {problem['fix']}" for problem in problems)


class Discovery(Project):
    def test_a_profile_and_source_are_enough(self):
        self.assert_marked()
        self.assertIn("app.prof", self.heatlens("top").stderr)
        self.assertIn("No problems found", self.heatlens("doctor").stdout)

    def test_the_example_needs_no_set_up(self):
        shutil.rmtree(self.root)
        expected = self.copy_example()
        self.assertEqual({name: self.counts(name) for name in expected}, expected)

    def test_the_binary_that_fits_is_chosen(self):
        self.build()
        self.write("tool/main.c", "int main(void) {}\n")
        self.tool("clang-22", "-g", "tool/main.c", "-o", "a-tool")
        self.tool("objcopy", "--strip-debug", "app", "a-stripped")
        self.assertEqual(self.chosen("binary"), "app")
        self.assertEqual(self.chosen("compileCommandsDir"), ".")
        self.assertIsNone(self.chosen("binary", "--binary", "none"))

    def test_the_newest_profile_wins_and_lookalikes_do_not(self):
        os.utime(self.root / "app.prof", (1, 1))
        os.utime(self.write("perf/new.afdo", "work:20:0\n 1: 20\n"), (2, 2))
        self.write("profile.md", "How to profile\n")
        self.write("default.profraw", b"\x81rforpl\xff" + bytes(64))
        self.write(".git/x.prof", "work:30:0\n 1: 30\n")
        self.assertEqual(self.chosen("profile"), "perf/new.afdo")

    def test_the_compile_commands_name_the_profile(self):
        os.utime(self.write("data/used", "work:20:0\n 1: 20\n"), (1, 1))
        command = ["clang", "-fprofile-sample-use=../data/used", "-c", "../src/a.c"]
        self.database({"../src/a.c": command}, "build", self.root / "build")
        self.assertEqual(self.chosen("profile"), "data/used")
        self.assertEqual(self.counts("src/a.c"), {3: 20})

    def test_from_a_subfolder_of_a_repository(self):
        (self.root / ".git").mkdir()
        self.assertEqual(self.counts("a.c", cwd=self.root / "src"), {3: 10})
        self.assertEqual(self.json("top", cwd=self.root / "src")["functions"][0]["name"], "work")

    def test_a_database_without_a_usable_command_is_like_none(self):
        for commands in {}, {"src/a.c": []}:
            with self.subTest(commands=commands):
                self.database(commands)
                self.assert_marked()
                self.assertEqual(self.accounts(), {"placed": 10})

    def test_a_link_loop_and_a_named_pipe_do_not_stop_the_search(self):
        (self.root / "src/loop").symlink_to(self.root)
        os.mkfifo(self.root / "pipe.prof")
        self.assert_marked()

    def test_mapping_writes_nothing_into_the_project(self):
        flags = "-MD -MF a.d -save-temps -ftime-trace -fsave-optimization-record --coverage -o a.o"
        self.database({"src/a.c": ["ccache", "cc", *flags.split(), "-c", "src/a.c"]})
        before = sorted(self.root.rglob("*"))
        self.assert_marked("-p", ".")
        self.assertEqual(sorted(self.root.rglob("*")), before)


class SettingsFile(Project):
    def test_paths_are_relative_to_it_and_flags_override_it(self):
        self.write("data/pinned", "work:20:0\n 1: 20\n")
        self.write(".heatlens.yaml", "\ufeff# Ours.\r\nprofile: 'data/pinned'\r\nbinary:\r\n")
        source = self.root / "src"
        self.assertEqual(self.counts("a.c", cwd=source), {3: 20})
        self.assertEqual(self.counts("a.c", "--profile", "../app.prof", cwd=source), {3: 10})
        self.assertEqual(self.json("doctor")["profile"]["origin"], ".heatlens.yaml")

    def test_an_empty_one_changes_nothing(self):
        for content in "", "# Nothing yet.\n", "---\n":
            self.write(".heatlens.yaml", content)
            self.assert_marked()

    def test_an_unknown_key_is_a_warning(self):
        self.write(".heatlens.yaml", "profil: x\n")
        self.assertIn("unknown key 'profil'", self.heatlens("top").stderr)

    def test_an_error_names_its_line(self):
        for content in "profile: [a, b]", "pathMap: 3", 'profile: "a', "profile: " + "[" * 100_000:
            with self.subTest(content=content[:20]):
                self.write(".heatlens.yaml", f"binary: none\n{content}")
                self.assertIn(".heatlens.yaml:2:", self.error("top"))


class BuildPaths(Project):
    def test_prefix_maps(self):
        for prefix in "/proc/self/cwd", ".", "/build/elsewhere":
            with self.subTest(prefix=prefix):
                self.build(f"-ffile-prefix-map={self.root}={prefix}")
                self.assert_both_routes()

    def test_a_checkout_that_has_moved(self):
        self.source("include/config.h", "#define CONFIGURED\n")
        self.build(f"-I{self.root}/include", "-include", "config.h")
        old, self.root = self.root, self.root.rename(self.root.with_name("new 100% é"))
        self.assert_marked("--binary", "app")
        self.write(".heatlens.yaml", f"pathMap:\n  {old}: .\n")
        self.assert_both_routes()
        self.assertEqual(self.problems("-p", "."), "")

    def test_a_database_from_another_checkout(self):
        self.database({"src/a.c": ["cc", "-c", "src/a.c"]}, directory="/build/elsewhere")
        self.assert_marked("-p", ".")
        self.assertEqual(self.accounts("-p", "."), {"placed": 10})

    def test_symbolic_links(self):
        real, self.root = self.root, self.root.with_name("link")
        self.root.symlink_to(real)
        self.env["PWD"] = str(self.root)
        self.build()
        (real / "alias.c").symlink_to("src/a.c")
        for route in self.ROUTES:
            for path in real / "src/a.c", self.root / "src/a.c", "alias.c":
                self.assertEqual(self.counts(path, *route), {3: 10}, (route, path))

    def test_files_that_share_a_base_name(self):
        self.source(
            "lib/a.c", "extern volatile int sink;\n\nvoid rest(void) {\n  sink = 2; // = 7\n}\n"
        )
        self.profile("work:10:0\n 1: 10\nrest:7:0\n 1: 7\n")
        self.build("-gdwarf-4", f"-ffile-prefix-map={self.root}=/build")
        self.assert_both_routes()

        # Nothing but the name now says which of the two it is.
        (self.root / "lib").rename(self.root / "renamed")
        shutil.rmtree(self.root / "src")
        self.assertEqual(self.counts("renamed/a.c", "--binary", "app"), {})
        warning = self.heatlens("annotate", "renamed/a.c", "--binary", "app").stderr
        self.assertRegex(warning, "ambiguous.*pathMap")
        self.write(".heatlens.yaml", "pathMap:\n  /build/lib: renamed\n")
        self.assertEqual(self.counts("renamed/a.c", "--binary", "app"), {4: 7})


class Doctor(Project):
    def test_functions_without_source_are_named(self):
        self.profile("work:10:0\n 1: 10\nmemcpy:5:0\n 1: 5\n")
        self.build()
        for route in self.ROUTES:
            self.assertEqual(self.accounts(*route), {"placed": 10, "noSource": 5})
            self.assertIn("memcpy", self.problems(*route))

    def test_a_missing_source_file_is_named(self):
        self.build()
        (self.root / "src/a.c").unlink()
        self.assertEqual(self.accounts("--binary", "app"), {"noSource": 10})
        self.assertRegex(self.problems("--binary", "app"), r"src/a\.c.*pathMap")

    def test_a_stripped_binary_falls_back_on_compiling(self):
        self.build("-g0")
        self.assert_marked("--binary", "app")
        self.assertIn("no debug information", self.problems("--binary", "app"))

    def test_a_file_that_does_not_compile_keeps_what_can_be_mapped(self):
        self.source("src/a.c", '#include "generated.h"\n' + self.sources["src/a.c"])
        self.assert_marked()
        self.assertIn("generated.h", self.problems())

    def test_without_a_profile_it_says_how_to_get_one(self):
        (self.root / "app.prof").unlink()
        self.assertIn("llvm-profgen", self.problems(status=1))
        self.assertIn("--profile", self.error("top"))
