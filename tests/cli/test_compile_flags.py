"""A file is compiled as its command says, however that is spelled."""

from support.programs import ProgramCase

PROGRAM = """
    #ifndef ANSWER
    #include HEADER
    #endif
    volatile int sink;
    void hot(void) {
      sink = ANSWER; // = 7
    }
    """
ARITHMETIC = """
    #include <complex.h>
    int is_nan(double x) { return x != x; }
    double complex times(double complex a, double complex b) { return a * b; }
    double fused(double a, double b, double c) { return a * b + c; }
    int widen(char *c) { return *c; }
    int overflows(int x) { return x + 1 < x; }
    void take(char *);
    void guarded(void) { char small[6]; take(small); }
    void scale(float *v, int n) { for (int i = 0; i < n; ++i) v[i] *= 3; }
    """


class Headers(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("a.c", PROGRAM)
        self.write("far/usr/include/answer.h", "#define ANSWER 42\n")
        self.profile("hot:7:0\n 1: 7\n")

    def assert_compiles(self):
        self.assertEqual(self.json("annotate", "a.c")["problems"], [])
        self.assert_marked()
        rows = self.json("ports", "hot")["instructions"]
        self.assertIn("42", rows[0]["text"])

    def test_each_way_to_find_one(self):
        folder = "far/usr/include"
        for flags in (
            ["-I", folder],
            ["-isystem", folder],
            [f"-isystem{folder}"],
            ["-iquote", folder],
            ["-idirafter", folder],
            ["-iprefix", "far/", "-iwithprefix", "usr/include"],
            ["--sysroot=far"],
            ["-isysroot", "far", "-iwithsysroot", "/usr/include"],
            [f"--include-directory={folder}"],
            ["-include", f"{folder}/answer.h"],
            ["-imacros", f"{folder}/answer.h"],
            ["-Wp,-DANSWER=42"],
            ["-Xpreprocessor", "-DANSWER=42"],
        ):
            with self.subTest(flags=flags):
                self.database({"a.c": ["cc", "-O2", '-DHEADER="answer.h"', *flags, "-c", "a.c"]})
                self.assert_compiles()

    def test_precompiled_headers_are_read_as_text(self):
        header = "far/usr/include/answer.h"
        self.write(f"{header}.pch", "stale")
        as_cmake = ["-include-pch", f"{header}.pch", "-include", header]
        for flags in (
            ["-include", header],
            [word for flag in as_cmake for word in ("-Xclang", flag)],
        ):
            with self.subTest(flags=flags):
                self.database({"a.c": ["clang", "-O2", *flags, "-c", "a.c"]})
                self.assert_compiles()

    def test_guessed_flags_find_the_folders_of_the_project(self):
        self.source("a.c", PROGRAM.replace("HEADER", "<answer.h>"))
        self.assert_compiles()


class Code(ProgramCase):
    def text(self, name):
        return self.tool("llvm-objcopy-22", "-Obinary", "--only-section=.text", name, "-").stdout

    def test_flags_that_change_the_code_change_ours_alike(self):
        self.source("a.c", ARITHMETIC)
        seen = set()
        for flags in (
            "",
            "-ffinite-math-only",
            "-fcx-limited-range",
            "-ffast-math",
            "-funsigned-char",
            "-fwrapv",
            "-fno-vectorize",
            "-fno-omit-frame-pointer",
            "-fcf-protection",
            "-fstack-protector --param ssp-buffer-size=4",
            "-march=haswell",
            "-mavx512f -mprefer-vector-width=512 -ffp-contract=off",
            "-Os",
        ):
            with self.subTest(flags=flags):
                command = ["clang-22", "-O2", *flags.split(), "-c", "a.c"]
                self.database({"a.c": command})
                self.tool(*command)
                self.heatlens("evictions", "a.c", "--emit-object", "ours.o")
                self.assertEqual(self.text("ours.o"), self.text("a.o"))
                self.assertNotIn(self.text("a.o"), seen, "the flag must matter")
                seen.add(self.text("a.o"))


class ManyIncluders(ProgramCase):
    def test_the_instances_of_the_hot_file_are_found(self):
        self.source(
            "twice.h",
            """
            template <int N> int twice(volatile int x) {
              return x * N; // = 9
            }
            """,
        )
        names = [f"file{number}" for number in range(10, 50)]
        for name in names:
            call = f'extern "C" int {name}() {{\n  return twice<{name[4:]}>(1);\n}}\n'
            self.write(f"{name}.cpp", f'#include "twice.h"\n{call}')
        self.database({f"{name}.cpp": ["c++", "-O2", "-c", f"{name}.cpp"] for name in names})
        self.profile("file49:9:1\n 1: _Z5twiceILi49EEii:9\n  1: 9\n")
        self.assert_marked()
