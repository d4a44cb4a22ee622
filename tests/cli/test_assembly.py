"""Assembly is read as people have it."""

import re

from support.programs import ProgramCase
from support.toolchains import NEWER_GXX

PROGRAM = """
    #include <iostream>
    #include <map>
    #include <string>
    struct Shape { virtual ~Shape(); virtual int sides() const; int operator[](int) const; };
    Shape::~Shape() {}
    float sum(const float *values, long count) {
      float total = 0;
      for (long i = 0; i < count; i++) total += values[i];
      return total;
    }
    int use(Shape *shape, int kind, std::map<std::string, int> &seen) {
      switch (kind) {
      case 0: return shape->sides() + 1;
      case 1: return (*shape)[2] * 3;
      case 2: std::cout << "text" << 1.5 << std::endl; return 2;
      case 3: return seen["key"]++;
      case 4: delete[] new Shape[kind]; return 7;
      case 5: { static std::string once(9, 'x'); return once.size(); }
      }
      return 0;
    }
    """


class Assembly(ProgramCase):
    def table(self, text, *arguments, name="code.s", cpu="skylake"):
        self.write(name, text)
        return self.json("ports", "--cpu", cpu, "--asm", name, *arguments)

    def cycles(self, *arguments, **options):
        loops = self.table(*arguments, **options)["loops"]
        return [round(loop["cyclesPerIteration"]) for loop in loops]


class Compiled(Assembly):
    def setUp(self):
        super().setUp()
        self.source("a.cpp", PROGRAM)

    def assembly(self, compiler, *flags):
        return self.tool(compiler, "-O2", "-fno-unroll-loops", "-S", "-o-", *flags, "a.cpp").stdout

    def test_gcc_with_debug_information_in_either_syntax(self):
        for compiler in "g++", NEWER_GXX:
            for flags in ["-g3"], ["-g", "-masm=intel"], ["-masm=intel", "-fno-pie"]:
                with self.subTest(compiler=compiler, flags=flags):
                    self.assertEqual(self.cycles(self.assembly(compiler, *flags), "sum"), [4])

    def test_compiler_explorer(self):
        for compiler in "g++", "clang++-22":
            for flags in [], ["-masm=intel"], ["-masm=intel", "-fno-pie"]:
                with self.subTest(compiler=compiler, flags=flags):
                    plain = self.assembly(compiler, *flags)
                    code = re.sub(r"(?m)^\t\..*\n", "", plain)
                    shown = self.tool("c++filt", input=code.replace("$_Z", "$ _Z")).stdout
                    self.assertEqual(self.cycles(shown, "sum"), [4])
                    counts = [len(self.table(text)["instructions"]) for text in (plain, shown)]
                    self.assertEqual(counts[1], counts[0])

    def test_objdump(self):
        self.tool("g++", "-O2", "-g", "-fPIC", "-c", "a.cpp")
        self.tool("g++", "-shared", "a.o", "-o", "a.so")
        variants = [[], ["-C"], ["-Mintel"], ["-r", "-S", "--no-show-raw-insn"]]
        for tool in "objdump", "llvm-objdump-22":
            for file in "a.o", "a.so":
                for flags in variants:
                    with self.subTest(tool=tool, file=file, flags=flags):
                        text = self.tool(tool, "-d", *flags, file).stdout
                        self.assertEqual(self.cycles(text, "sum"), [4])

    def test_objdump_of_another_architecture(self):
        self.source("a.cpp", PROGRAM[PROGRAM.index("    float sum") : PROGRAM.index("    int use")])
        self.tool("clang++-22", "--target=aarch64-linux-gnu", "-O1", "-c", "a.cpp")
        text = self.tool("llvm-objdump-22", "-d", "a.o").stdout
        self.assertEqual(self.cycles(text, cpu="neoverse-n1"), [2])


class Written(Assembly):
    CHOICE = (
        '#include "names.h"\nchain:\n1:\n#ifdef SLOW\n  divsd %xmm1, VALUE\n#else\n'
        "  mulsd %xmm1, VALUE /* fast */\n#endif\n  decq %rdi\n  jnz 1b\n"
    )

    def test_the_preprocessor_runs_with_the_macros_of_the_build(self):
        self.write("names.h", "\n" * 20 + "#define VALUE %xmm0\n")
        rows = self.table(self.CHOICE, name="code.S")["instructions"]
        self.assertEqual([(r["line"], r["text"][:3]) for r in rows[:2]], [(7, "mul"), (9, "dec")])
        self.database({"code.S": ["gcc", "-DSLOW", "-c", "code.S"]})
        rows = self.table(self.CHOICE, name="code.S")["instructions"]
        self.assertEqual([(r["line"], r["text"][:3]) for r in rows[:2]], [(5, "div"), (9, "dec")])

    def test_a_missing_header_is_named(self):
        self.write("code.S", self.CHOICE)
        self.assertRegex(self.error("ports", "--asm", "code.S"), "code.S:1: 'names.h'")

    def test_regions_have_the_cycles_of_llvm_mca(self):
        text = (
            "f:\n divsd %xmm3,%xmm4\n# LLVM-MCA-BEGIN outer\n imulq %rax,%rax\n"
            "# LLVM-MCA-BEGIN inner\n imulq %rax,%rax\n# LLVM-MCA-END outer\n imulq %rax,%rax\n"
            " addq %rax,%rax\n# LLVM-MCA-END inner\n ret\n"
        )
        loops = self.table(text)["loops"]
        printed = self.tool("llvm-mca-22", "-mcpu=skylake", "code.s").stdout
        expected = re.findall(r"(?s)Code Region - (\w+).*?Total Cycles: +(\d+)", printed)
        self.assertEqual(
            [(loop["region"], round(loop["cyclesPerIteration"])) for loop in loops],
            [(name, round(int(cycles) / 100)) for name, cycles in expected],
        )

    def test_another_name_of_a_cpu(self):
        text = "1: fmul d0, d0, d1\n subs x0, x0, #1\n b.ne 1b\n"
        for alias, cpu in ("apple-m1", "apple-a14"), ("cobalt-100", "neoverse-n2"):
            self.assertEqual(self.cycles(text, cpu=alias), self.cycles(text, cpu=cpu))
