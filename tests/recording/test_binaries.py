"""Each kind of binary, against perf script's addresses through llvm-symbolizer."""

import re
import shutil

from recording.recorded import MAIN, SPIN, RecordingCase


class Layouts(RecordingCase):
    def check(self, **options):
        """perf prints addresses in one way with stacks, and in another without."""
        for flags in ["-g"], []:
            with self.subTest(flags=flags):
                self.record(flags=flags)
                self.assert_lines(**options)

    def library(self):
        self.source("spin.c", SPIN)
        self.compile("-shared", "-fPIC", "spin.c", output="libspin.so")

    def test_pie(self):
        self.spinner("-fPIE", "-pie")
        self.check()

    def test_fixed_addresses(self):
        self.spinner("-fno-pie", "-no-pie")
        self.check()

    def test_lld(self):
        self.spinner("-fuse-ld=lld")
        self.check()

    def test_several_executable_segments(self):
        self.source("spin.c", SPIN)
        self.source("far.c", SPIN.replace("void spin", '__attribute__((section(".far"))) void far'))
        self.source("main.c", "void spin(void), far(void);\nint main(void) { spin(); far(); }\n")
        self.compile("main.c", "spin.c", "far.c", "-Wl,--section-start=.far=0x900000")
        self.assertEqual(self.tool("llvm-readelf-22", "-lW", "app").stdout.count(" R E "), 2)
        self.check(file="far.c")
        self.assert_lines()

    def test_a_shared_library(self):
        self.library()
        self.source("main.c", MAIN)
        self.compile("main.c", "-L.", "-lspin", "-Wl,-rpath,$ORIGIN")
        self.check(binary="libspin.so")

    def test_dlopen(self):
        self.library()
        self.source(
            "main.c",
            """
            #include <dlfcn.h>
            int main(void) {
              void *library = dlopen("./libspin.so", RTLD_NOW);
              ((void (*)(void))dlsym(library, "spin"))();
              return dlclose(library);
            }
            """,
        )
        self.compile("main.c", "-ldl")
        self.check(binary="libspin.so")

    def test_a_forked_child(self):
        main = """
            #include <sys/wait.h>
            #include <unistd.h>
            void spin(void);
            int main(void) {
              if (fork() == 0)
                spin();
              wait(0);
            }
            """
        self.spinner(main=main)
        self.check()

    def test_gcc(self):
        self.spinner("-O2", compiler="gcc")
        self.check()

    def test_a_path_with_spaces_and_brackets(self):
        self.spinner(output="my (new) app")
        for flags in ["-g"], []:
            self.record("./my (new) app", flags=flags)
            self.assert_lines(binary="my (new) app")


class DebugInformation(RecordingCase):
    def check_stripped(self, debug_file, *flags):
        (self.root / debug_file).parent.mkdir(parents=True, exist_ok=True)
        self.tool("llvm-objcopy-22", "--only-keep-debug", "app", debug_file)
        self.tool("llvm-objcopy-22", "--strip-all", *flags, "app")
        self.record()
        self.assert_lines()
        self.assertEqual(next(iter(self.top())), "spin")

    def build_id(self):
        return re.search(r"Build ID: (\w+)", self.tool("llvm-readelf-22", "-n", "app").stdout)[1]

    def test_split_dwarf(self):
        self.spinner("-gsplit-dwarf")
        self.assertTrue(list(self.root.glob("*.dwo")))
        self.record()
        self.assert_lines()
        self.assertIn("mix", self.top("--inlined"))

    def test_compressed_sections(self):
        self.spinner("-gz=zlib")
        self.record()
        self.assert_lines()

    def test_a_debug_link(self):
        self.spinner()
        self.check_stripped("app.debug", "--add-gnu-debuglink=app.debug")

    def test_a_build_id_file(self):
        self.spinner("-Wl,--build-id")
        build_id = self.build_id()
        self.check_stripped(f".build-id/{build_id[:2]}/{build_id[2:]}.debug")

    def test_none(self):
        self.spinner("-g0")
        self.record()
        self.assertEqual(next(iter(self.top())), "spin")
        self.assertRegex(self.problems(), "app has no debug information.* -g ")
        accounts = self.accounts("--profile", "perf.data")
        self.assertEqual(max(accounts, key=accounts.get), "noSource")


class Rebuilt(RecordingCase):
    PERF_FLAGS = ()

    def rebuild(self):
        self.spinner("-Wl,--build-id")
        self.record()
        self.expected = self.expected_lines()[str(self.root / "spin.c")]
        (self.root / "app").rename(self.root / "recorded")
        self.spinner("-Wl,--build-id", "-O0")

    def test_another_build_is_refused_by_name(self):
        self.rebuild()
        message = self.error("top", "--profile", "perf.data", "--binary", "app")
        self.assertRegex(message, "app: .*build id")

    def test_the_copy_that_perf_kept_is_used(self):
        self.rebuild()
        self.assertEqual(self.counts("spin.c", "--profile", "perf.data"), self.expected)
        self.assertRegex(self.problems(), "app is another build.*perf's copy")

    def test_without_that_copy_the_recorded_build_must_be_named(self):
        self.rebuild()
        shutil.rmtree(self.root.parent / ".debug")
        (self.root / "recorded").rename(self.root.parent / "recorded")
        self.assertRegex(self.error("top", "--profile", "perf.data"), "app is another build.*--binary")
        found = self.counts("spin.c", "--profile", "perf.data", "--binary", "../recorded")
        self.assertEqual(found, self.expected)
