"""Loops whose cause is beyond doubt on any CPU. bench/loops.py has the finer ones."""

import json
import re
import shutil

from support.harness import PROJECT
from support.programs import ProgramCase

SOURCE = PROJECT / "tests/data/loops/loops.c"


class Causes(ProgramCase):
    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE, self.root)
        self.tool("clang-22", "-O2", "-g", "loops.c", "-lm", "-o", "app")

    def loop(self, name):
        return self.json("ports", name)["loops"][0]

    def test_counted_loops(self):
        done = self.heatlens("record", "--json", "--counts", "--", "./app")
        rounds = {name: int(count) for name, count in re.findall(r"(?m)^(\w+) (\d+) ", done.stderr)}
        self.assertTrue(json.loads(done.stdout)["profile"]["counts"]["sameWork"])
        causes = {
            "xorshift": "core",
            "mixNested": "core",
            "walkList": "memory",
            "filter": "branches",
            "recurrence": "store-to-load",
            "formats": "calls",
        }
        for name, cause in causes.items():
            with self.subTest(name):
                measured = self.loop(name)["measured"]
                self.assertEqual((measured["cause"], measured["iterations"]), (cause, rounds[name]))

                self.assertAlmostEqual(
                    sum(measured["parts"].values()), measured["cyclesPerIteration"]
                )

        walk = self.loop("walkList")
        self.assertRegex(walk["verdict"], r"^\S+ cycles an iteration: memory \S+")
        self.assertRegex(" ".join(walk["explanation"]), r"\(loops.c:\d+\).*save at most .*Try to")
        self.assertRegex(" ".join(self.loop("filter")["explanation"]), r"mispredicted [3-5]\d")
        self.assertIn("a loop in walkList: memory", self.heatlens("report", "-o", "-").stdout)
        for command in ["ports", "walkList"], ["ports", "main"], ["loops"], ["findings"]:
            self.assertLessEqual(max(map(len, self.heatlens(*command).stdout.splitlines())), 100)

    def test_time_alone_claims_no_bound_for_a_slow_load(self):
        self.heatlens("record", "--", "./app")
        walk = self.loop("walkList")
        self.assertIsNone(walk["measured"])
        self.assertIn("samples pile up behind a load", walk["verdict"])
        self.assertNotIn("bound by", walk["caption"])
        self.assertIsNone(self.loop("xorshift")["pileUp"])
