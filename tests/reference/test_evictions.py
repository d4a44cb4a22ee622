"""The allocator's decisions on the real workloads, against Clang's code and remarks."""

import json

from support.harness import WORKLOADS, Case, needs_shared
from support.regalloc import check_against_clang


@needs_shared
class Evictions(Case):
    def check(self, workload, file):
        folder = WORKLOADS / workload
        inputs = "-p", "lines.db", "--binary", "lines", "--profile", "lines-cs.prof"
        report = self.json(
            "evictions", file, *inputs, "--emit-object", self.root / "ours.o", cwd=folder
        )
        command = json.loads((folder / "lines.db/compile_commands.json").read_text())[0]["command"]
        count = check_against_clang(self, report, command, self.root / "ours.o", folder)
        print(f"{workload}: the same code, and the same {count} spills and reloads")
        self.assertEqual(report["problems"], [])
        self.assertTrue(any(spill["hot"] for spill in report["spills"]))
        return [eviction["victim"] for eviction in report["evictions"]]

    def test_sqlite(self):
        victims = self.check("sqlite", "sqlite3.c")
        named = sum(bool(victim["variable"]) for victim in victims) / len(victims)
        placed = sum(bool(victim["variable"] or victim["position"]) for victim in victims) / len(
            victims
        )
        print(
            f"of {len(victims)} victims, {named:.1%} have a name and {placed:.1%} a name or a position"
        )
        self.assertGreaterEqual(named, 0.78)
        self.assertGreaterEqual(placed, 0.99)

    def test_json(self):
        self.assertGreater(len(self.check("json", "driver.cpp")), 100)
