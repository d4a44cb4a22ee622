"""Instruction tables and loops of the real workloads, against llvm-mca."""

import itertools

from support import mca
from support.harness import WORKLOADS, Case, needs_shared


@needs_shared
class Ports(Case):
    def table(self, workload, function, *flags, kind="cs"):
        inputs = "--binary", "lines", "--profile", f"lines-{kind}.prof"
        return self.json("ports", function, *inputs, *flags, cwd=WORKLOADS / workload)

    def test_every_instruction_equals_llvm_mca(self):
        for function in "sqlite3VdbeExec", "sqlite3BtreeIndexMoveto":
            for cpu in "skylake", "alderlake", "znver4":
                with self.subTest(function=function, cpu=cpu):
                    table = self.table("sqlite", function, "--cpu", cpu)
                    self.assertTrue(all(row["modelled"] for row in table["instructions"]))
                    different = mca.differences(table)
                    print(f"{function} {cpu}: {len(different)} of {len(table['instructions'])}")
                    self.assertEqual(different[:3], [])

    def test_no_instruction_is_missing(self):
        folder = WORKLOADS / "sqlite"
        listing = self.tool(
            "llvm-objdump-22", "--disassemble-symbols=sqlite3BtreeIndexMoveto", "lines", cwd=folder
        ).stdout
        addresses = [int(row.split(":")[0], 16) for row in listing.splitlines() if row[:2] == "  "]
        ours = [
            row["address"]
            for row in self.table("sqlite", "sqlite3BtreeIndexMoveto")["instructions"]
        ]
        self.assertEqual(ours, addresses[: len(ours)])
        self.assertLess(len(addresses) - len(ours), 3, "only padding may follow")

    def test_block_counts_add_up_to_the_totals_of_llvm_profgen(self):
        """In a flat profile, a function's total counts each byte of code that ran."""
        for workload in "sqlite", "json":
            rows = (WORKLOADS / workload / "lines-flat.prof").read_text().splitlines()
            heads = [row.rsplit(":", 2) for row in rows if not row.startswith(" ")]
            for name, total, _ in sorted(heads, key=lambda head: -int(head[1]))[:24]:
                with self.subTest(function=name[:80]):
                    code = self.table(workload, name, "--cpu", "skylake", kind="flat")[
                        "instructions"
                    ]
                    pairs = itertools.pairwise(code)
                    ours = sum(
                        row["count"] * (after["address"] - row["address"]) for row, after in pairs
                    )
                    self.assertAlmostEqual(ours / int(total), 1, delta=0.2)

    def test_the_hottest_loops_equal_llvm_mca(self):
        for workload in "sqlite", "json":
            top = self.json(
                "top", "--limit", 40, "--profile", "lines-flat.prof", cwd=WORKLOADS / workload
            )
            symbols = self.tool("llvm-nm-22", WORKLOADS / workload / "lines").stdout.split()
            names = [
                function["name"] for function in top["functions"] if function["name"] in symbols
            ]
            tables = [self.table(workload, name, "--cpu", "skylake") for name in names]
            loops = [(loop, table) for table in tables for loop in table["loops"]]
            hottest = sorted(loops, key=lambda pair: -pair[0]["weight"])[:20]
            self.assertGreaterEqual(len(hottest), 20 if workload == "sqlite" else 10)
            worst = max(
                abs(loop["cyclesPerIteration"] / mca.bounded_cycles(table, loop) - 1)
                for loop, table in hottest
            )
            print(
                f"{workload}: the {len(hottest)} hottest loops are at most {worst:.2%} from llvm-mca"
            )
            self.assertLessEqual(worst, 0.02)
