"""Instruction tables of small programs and of assembly text."""

import json

from support import mca
from support.harness import Case

KERNELS = """
double dot(const double *a, const double *b, long n) {
  double sum = 0;
  for (long i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}
void other(int);
int mix(int *p, unsigned char *q, float *f, int n) {
  for (int i = 0; i < n; ++i) p[i] = p[i] * 7 + (q[i] >> 2);
  for (int i = 0; i < n; ++i) {
    if (p[i] % 5 == 1) other(p[i] / (q[i] | 1));
    f[i] = f[i] / 3 + (float)p[i];
  }
  return __builtin_popcount(n);
}
"""
CHAIN = "f:\n.Lloop:\n  imulq %rax, %rax\n  decq %rcx\n  jne .Lloop\n  retq\n"


class Ports(Case):
    def compile_with(self, flags):
        self.write("a.c", KERNELS)
        entry = {
            "directory": str(self.root),
            "file": "a.c",
            "command": f"clang-22 -O2 {flags} -c a.c",
        }
        self.write("compile_commands.json", json.dumps([entry]))

    def assembly(self, text, *flags):
        return self.json("ports", "--asm", self.write("a.s", text), *flags)

    def test_cross_compiled_code_equals_llvm_mca(self):
        for triple, cpu in (
            ("aarch64", "neoverse-v2"),
            ("riscv64", "sifive-u74"),
            ("riscv64", "sifive-p670"),
        ):
            self.compile_with(f"--target={triple}-linux-gnu -mcpu={cpu}")
            for function in "dot", "mix":
                with self.subTest(cpu=cpu, function=function):
                    table = self.json("ports", function)
                    self.assertEqual(
                        (table["cpu"], table["cpuOrigin"]), (cpu, "from the compile flags")
                    )
                    self.assertTrue(all(row["modelled"] for row in table["instructions"]))
                    self.assertEqual(mca.differences(table)[:3], [])
                    self.assertTrue(table["loops"])
                    if cpu != "sifive-p670":  # Alone, its loops would lack their vsetvli.
                        for loop in table["loops"]:
                            self.assertAlmostEqual(
                                loop["cyclesPerIteration"], mca.bounded_cycles(table, loop)
                            )

    def test_a_line_finds_its_function_and_its_loop(self):
        self.compile_with("-march=skylake -fno-unroll-loops")
        table = self.json("ports", "a.c:4")
        self.assertEqual((table["name"], table["origin"]), ("dot", "compiled from a.c"))
        (loop,) = table["loops"]
        self.assertEqual((loop["line"], loop["limit"]["kind"]), (4, "dependency"))
        self.assertIn("XMM", loop["limit"]["name"])

    def test_the_limit_of_a_loop(self):
        shuffles = "".join(f"  pshufd $1, %xmm0, %xmm{n}\n" for n in range(1, 5))
        for body, kind, name in (
            ("  imulq %rax, %rax\n", "dependency", "RAX"),
            (shuffles, "port", "SKLPort5"),
            ("  xorl %eax, %eax\n" * 22, "dispatch", "6"),
        ):
            (loop,) = self.assembly(f"1:\n{body}  decq %rcx\n  jne 1b\n", "--cpu", "skylake")[
                "loops"
            ]
            self.assertEqual(loop["limit"]["kind"], kind)
            self.assertIn(name, loop["limit"]["name"])

    def test_the_example_waits_for_the_divider(self):
        self.copy_example()
        loop = self.json("ports", "toneMap", "--cpu", "skylake")["loops"][0]
        self.assertEqual((loop["line"], loop["limit"]["name"]), (10, "SKLFPDivider"))

    def test_a_vectorised_loop_does_not_lend_its_count_to_the_code_around_it(self):
        self.copy_example()
        table = self.json("ports", "convolve", "--cpu", "skylake")
        rows = table["instructions"]
        hot = [at for at, row in enumerate(rows) if row["count"] > 1000]
        self.assertEqual(hot, table["loops"][0]["instructions"])
        self.assertIn("mulps", " ".join(rows[at]["text"] for at in hot))
        # llvm-profgen's total for the function is the number of instructions that ran.
        self.assertAlmostEqual(sum(row["count"] for row in rows) / 190636, 1, delta=0.02)

    def test_a_function_that_is_inlined_everywhere_is_shown_in_its_hottest_caller(self):
        self.copy_example()
        # Most of its samples are under `intersect`, as inlined into `trace`.
        self.assertEqual(self.json("ports", "dot")["displayName"], "trace")

    def test_syntaxes_and_line_endings_agree(self):
        intel = "f:\n.Lloop:\n  imul rax, rax\n  dec rcx\n  jne .Lloop\n  ret\n"
        costs = [
            [
                (row["latency"], row["pressure"])
                for row in self.assembly(text, "--cpu", "znver4")["instructions"]
            ]
            for text in (
                CHAIN,
                CHAIN.replace("\n", "\r\n"),
                "\ufeff" + CHAIN,
                intel,
                ".intel_syntax noprefix\n" + intel,
            )
        ]
        self.assertEqual(costs[0][0][0], 3)
        self.assertEqual(costs, [costs[0]] * 5)

    def test_a_variant_class_is_resolved(self):
        table = self.assembly("xorl %eax, %eax\nxorl %ebx, %eax\n", "--cpu", "skylake")
        self.assertEqual([row["latency"] for row in table["instructions"]], [0, 1])

    def test_an_instruction_that_the_model_lacks_is_marked(self):
        table = self.assembly("vaddps %zmm0, %zmm1, %zmm2\naddl %eax, %ebx\n", "--cpu", "btver2")
        self.assertEqual([row["modelled"] for row in table["instructions"]], [False, True])

    def test_the_cpu_tells_the_architecture(self):
        self.assertIn(
            "aarch64", self.assembly("add x0, x1, x2\n", "--cpu", "neoverse-v2")["triple"]
        )

    def test_two_cpus(self):
        table = self.assembly(CHAIN, "--cpu", "skylake", "--compare", "btver2")
        self.assertEqual(
            [t["instructions"][0]["latency"] for t in (table, table["comparison"])], [3, 6]
        )

    def test_bad_input(self):
        self.assertIn("a.s:2", self.error("ports", "--asm", self.write("a.s", "nop\nbogus %eax\n")))
        self.assertIn(
            "pentium9", self.error("ports", "--asm", self.write("a.s", CHAIN), "--cpu", "pentium9")
        )
        self.compile_with("")
        self.assertIn("'absent'", self.error("ports", "absent"))
        self.heatlens("ports", status=2)

    def test_assembly_in_an_editor(self):
        path = self.write("a.s", CHAIN)
        client = self.server(cpu="skylake")
        client.open(path)
        self.assertIn("SKLPort1 1.00", client.hover(path, 3))
        self.assertIn("latency 3", client.hints(path)[0]["label"])
        client.command("setOptions", cpu="btver2")
        client.until(lambda: "btver2" in client.hover(path, 3))
        titles = [lens["command"]["title"] for lens in client.about("textDocument/codeLens", path)]
        self.assertIn("6.0 cycles/iteration", titles[-1])
