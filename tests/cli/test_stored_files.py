"""What users stored with an earlier release opens whole. The files here are never made again."""

import shutil

from support.harness import PROJECT
from support.served import COUNTS, ServerCase


class IndexVersion1(ServerCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROJECT / "tests/data/index-v1", self.root, dirs_exist_ok=True)

    def test_everything_in_a_profile_is_still_there(self):
        for name in "nested", "contexts":
            with self.subTest(name):
                index = f"{name}.heatidx"
                self.heatlens("convert", "--profile", index, "--format", "text", "-o", "out.prof")
                self.assertEqual(self.llvm_text("out.prof"), self.llvm_text(f"{name}.prof"))

    def test_functions_are_found_and_their_counts_placed(self):
        self.assertEqual(self.counts("a.c", "--profile", "contexts.heatidx"), COUNTS)
        leaf = self.json("function", "leaf", "--profile", "nested.heatidx")
        self.assertEqual((leaf["name"], leaf["total"]), ("leaf.llvm.1", 800))

    def test_a_recording_keeps_its_lines_and_its_unit(self):
        profile = "--profile", "recording.heatidx"
        self.assertEqual(self.counts("a.c", *profile), {3: 7000, 4: 2000, 12: 1000})
        summary = self.json("top", *profile)["profile"]
        self.assertEqual((summary["unit"], summary["events"]), ("ns", ["samples", "cpu"]))
