"""audit-model against llvm-exegesis. The measurements that these tests write are synthetic."""

import html
import random
import re

from support.harness import SHARED, Case, needs_shared

INSTRUCTIONS = [
    *(f"{name}32rr EAX EAX ECX" for name in ("ADD", "SUB", "AND", "IMUL", "ADC", "XOR")),
    *(f"{name}PSrr XMM0 XMM0 XMM1" for name in ("ADD", "MUL", "DIV", "HADD")),
    *("XOR32rr EAX EAX EAX", "BSWAP64r RAX RAX", "MUL64r RCX", "XCHG64rr RAX RCX RAX RCX"),
    *("SHL32rCL EAX EAX", "SHLD32rrCL EAX EAX ECX", "RCL32r1 EAX EAX", "VZEROALL", "CDQ"),
]
PORTS = [*(f"HWPort{n}" for n in range(8)), "NumMicroOps"]


def measurement(mode, instruction, values, error=""):
    rows = "".join(
        f"  - {{ key: {k}, value: {v:.4f}, per_snippet_value: {v:.4f} }}\n"
        for k, v in values.items()
    )
    return (
        f"---\nmode: {mode}\nkey:\n  instructions:\n    - '{instruction}'\n  config: ''\n"
        "  register_initial_values: []\ncpu_name: haswell\nllvm_triple: x86_64-unknown-linux-gnu\n"
        f"min_instructions: 1000\nmeasurements:\n{rows}error: '{error}'\ninfo: synthetic\n"
        "assembled_snippet: ''\n...\n"
    )


class AuditModel(Case):
    def compare(self, path, points, epsilon, clustering, unstable):
        page = self.tool(
            *("llvm-exegesis-22", "-mode=analysis", f"-benchmarks-file={path}"),
            *("-analysis-inconsistencies-output-file=-", f"-analysis-numpoints={points}"),
            *(
                f"-analysis-clustering-epsilon={epsilon}",
                f"-analysis-inconsistency-epsilon={epsilon}",
            ),
            f"-analysis-clustering={clustering}",
            *["-analysis-display-unstable-clusters"] * unstable,
        ).stdout
        theirs = [
            sorted(
                {
                    html.unescape(item).split()[0].rstrip(";")
                    for item in re.findall(
                        r'<li><span class="mono" title="[^"]*">(.*?)</span>', row, re.S
                    )
                }
            )
            for row in re.findall(r'<tr class="bad-cluster"><td>\d(.*?)</tr>', page, re.S)
        ]
        flags = (
            "--min-points",
            points,
            "--epsilon",
            epsilon,
            "--clustering",
            clustering,
            *["--unstable"] * unstable,
        )
        clusters = self.json("audit-model", path, *flags)["clusters"]
        ours = [sorted(cluster["opcodes"]) for cluster in clusters if not cluster["matchesModel"]]
        self.assertEqual(sorted(ours), sorted(theirs), flags)
        return len(ours), len(clusters) - len(ours)

    def compare_all_settings(self, path):
        settings = [
            (1, 0.1, "dbscan", 0),
            (3, 0.1, "dbscan", 0),
            (1, 0.5, "dbscan", 1),
            (2, 10, "dbscan", 0),
            (1, 0.1, "naive", 0),
            (1, 0.5, "naive", 1),
        ]
        return [sum(counts) for counts in zip(*(self.compare(path, *one) for one in settings))]

    @needs_shared
    def test_the_corpus(self):
        flagged = sum(
            self.compare_all_settings(path)[0] for path in (SHARED / "corpus/exegesis").iterdir()
        )
        self.assertGreater(flagged, 5)

    def test_synthetic_measurements_in_every_mode(self):
        for mode in "latency", "uops", "inverse_throughput":
            keys = PORTS if mode == "uops" else [mode]
            zeros = "".join(measurement(mode, one, dict.fromkeys(keys, 0)) for one in INSTRUCTIONS)
            model = [
                c["modelled"]
                for c in self.json(
                    "audit-model", self.write("zero.yaml", zeros), "--clustering", "naive"
                )["clusters"]
            ]
            chance = random.Random(5)
            text = measurement(mode, INSTRUCTIONS[0], dict.fromkeys(keys, 0), "failed")
            for instruction, values in zip(INSTRUCTIONS, model, strict=True):
                wrong = chance.choice([0, 0, 1])
                for _ in range(chance.randint(1, 4)):
                    off = wrong + chance.choice([0] * 7 + [2])
                    text += measurement(
                        mode,
                        instruction,
                        {k: values[k] + chance.random() / 50 + off * (k == keys[0]) for k in keys},
                    )
            with self.subTest(mode=mode):
                flagged, agreeing = self.compare_all_settings(self.write("synthetic.yaml", text))
                print(
                    f"{mode}: {flagged} clusters flagged and {agreeing} not, as llvm-exegesis has it"
                )
                self.assertGreater(min(flagged, agreeing), 10)

    def test_the_ports_that_differ_are_marked(self):
        values = dict.fromkeys(PORTS, 0) | {"HWPort5": 1, "NumMicroOps": 1}
        path = self.write("synthetic.yaml", measurement("uops", "IMUL32rr EAX EAX ECX", values) * 3)
        (cluster,) = self.json("audit-model", path, "--html", "out.html")["clusters"]
        self.assertEqual(cluster["differs"], ["HWPort1", "HWPort5"])
        self.assertEqual((self.root / "out.html").read_text().count('<td class="differs">'), 2)

    def test_the_table_flags_a_wrong_model(self):
        path = self.write(
            "synthetic.yaml", measurement("latency", "IMUL32rr EAX EAX ECX", {"latency": 5})
        )
        source = self.write("a.s", "imull %ecx, %eax\naddl %ecx, %eax\n")
        rows = self.json("ports", "--asm", source, "--cpu", "haswell", "--measurements", path)[
            "instructions"
        ]
        self.assertEqual(
            [row.get("measured") for row in rows], ["latency 5.00 measured, 3.00 modelled", None]
        )

    def test_bad_input(self):
        for content in "", "mode: [", "a: 1\n", "[" * 200_000:
            self.assertIn("bad.yaml", self.error("audit-model", self.write("bad.yaml", content)))
