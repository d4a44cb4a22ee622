"""Timing instructions on this CPU, and the model's own consistency."""

from support.harness import SHARED, Case, needs_shared

LOOP = """
work:
.Lagain:
  addq %rcx, %rax
  imulq %rcx, %rdx
  movq (%rdi), %rdi
  movq %rax, 8(%rsi)
  divq %rcx
  cpuid
  vprotb $1, %xmm0, %xmm1
  callq other
  decq %r8
  jne .Lagain
"""


class Measure(Case):
    def test_latencies_and_what_is_skipped(self):
        self.write("loop.s", LOOP)
        result = self.json("measure", "--asm", "loop.s", "-o", "measured.yaml")
        rows = {row["text"].split()[0]: row for row in reversed(result["instructions"])}
        # They are ratios to a chain that is timed along with them.
        self.assertAlmostEqual(rows["addq"]["latency"], 1, delta=0.1)
        self.assertAlmostEqual(rows["imulq"]["latency"], 3, delta=0.3)
        self.assertLess(rows["addq"]["rthroughput"], rows["addq"]["latency"])
        self.assertGreater(rows["movq"]["latency"], 3)
        self.assertGreater(rows["divq"]["latency"], 5)
        self.assertIn("not safe", rows["cpuid"]["skipped"])
        self.assertIn("flow of control", rows["callq"]["skipped"])
        # No CPU has had XOP since 2016.
        self.assertIn("does not have it", rows["vprotb"]["skipped"])

        clusters = self.json("audit-model", "measured.yaml")["clusters"]
        verdicts = {
            (c["mode"], opcode): c["matchesModel"] for c in clusters for opcode in c["opcodes"]
        }
        self.assertTrue(verdicts["latency", "IMUL64rr"])
        analysis = ["-mode=analysis", "-benchmarks-file=measured.yaml", "-analysis-numpoints=1"]
        read = self.tool("llvm-exegesis-22", *analysis, "-analysis-clusters-output-file=-")
        self.assertRegex(read.stdout, r"imul.*,(2\.[789]|3\.[0-3])")

    def test_another_architecture(self):
        self.write("arm.s", "work:\n  add x0, x0, x1\n  subs x2, x2, #1\n  b.ne work\n")
        self.assertIn("arm.s: only x86-64", self.error("measure", "--asm", "arm.s", "-o", "m.yaml"))
        self.assertFalse((self.root / "m.yaml").exists())

    @needs_shared
    def test_one_point_for_each_opcode_gives_a_verdict(self):
        files = list(SHARED.glob("corpus/exegesis/*.test"))
        self.assertTrue(files)
        for path in files:
            with self.subTest(path.name):
                audit = self.json("audit-model", path)
                self.assertTrue(audit["clusters"] or audit["unstable"])

    def test_a_figure_is_never_below_its_chain(self):
        body = ["movzbl (%rdi,%rcx), %edx", "xorq %rax, %rdx", "imulq %r8, %rdx", "movq %rdx, %rax"]
        self.write(
            "hash.s", "\n".join(["hash:", *body, "incq %rcx", "cmpq %rcx, %rsi", "jne hash\n"])
        )
        for cpu in ("znver3", "znver4", "skylake"):
            loop = self.json("ports", "--asm", "hash.s", "--cpu", cpu)["loops"][0]
            self.assertGreaterEqual(loop["chainCycles"], 4)
            self.assertGreaterEqual(loop["cyclesPerIteration"], loop["chainCycles"])

    def test_a_call_is_not_a_hundred_cycles(self):
        self.write("calls.s", "work:\n  callq other\n  decq %rbx\n  jne work\n")
        loop = self.json("ports", "--asm", "calls.s", "--cpu", "skylake")["loops"][0]
        self.assertLess(loop["cyclesPerIteration"], 3)
        self.assertIn("plus its calls", loop["caption"])
