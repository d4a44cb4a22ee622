"""What users stored with an earlier release opens whole. The files here are never made again."""

import hashlib
import json
import shutil

from support.harness import PROJECT, Case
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


class Release010(Case):
    """What 972d873 stored, with the answers that it gave."""

    def setUp(self):
        super().setUp()
        shutil.copytree(PROJECT / "tests/data/release-0.1.0", self.root, dirs_exist_ok=True)
        self.answers = json.loads((self.root / "answers.json").read_text())

    def lines(self, profile):
        lines = self.json("annotate", "app.c", "--profile", profile)["lines"]
        return [[line["line"], line["count"], line["cost"]] for line in lines]

    def test_recordings_and_an_index_have_their_lines_and_runs(self):
        for profile in "counted.data", "counted.heatidx", "repeated.data", "crashed.data":
            with self.subTest(profile):
                expected = self.answers[profile.replace(".heatidx", ".data")]
                self.assertEqual(self.lines(profile), expected["lines"])
                summary = self.json("top", "--profile", profile)["profile"]
                self.assertEqual((summary["runs"], summary["unit"]), (expected["runs"], "ns"))

    def test_exact_counts_still_measure_the_loop(self):
        for profile in "counted.data", "counted.heatidx":
            measured = self.json("ports", "mix", "--profile", profile)["loops"][0]["measured"]
            for key, expected in self.answers["loop"].items():
                self.assertAlmostEqual(measured[key], expected)

    def test_a_policy_gives_the_same_code(self):
        self.heatlens("cc", "--policy", "policy.json", "--", "clang-22", "-O2", "-g", "-c", "app.c")
        self.tool("llvm-objcopy-22", "-O", "binary", "-j", ".text", "app.o", "code")
        digest = hashlib.sha256((self.root / "code").read_bytes()).hexdigest()
        self.assertEqual(digest, self.answers["tunedCodeSha256"])

    def edit_and_lose_the_binary(self, profile):
        """Returns the lines where they are now."""
        self.write("app.c", "\n\n" + (self.root / "app.c").read_text())
        (self.root / "app").unlink()
        return [[line + 2, *figures] for line, *figures in self.answers[profile]["lines"]]

    def test_the_store_has_the_index_the_text_and_the_crash(self):
        shutil.copytree(self.root / "store", self.store)
        crashed = self.heatlens("top", "--profile", "crashed.data").stderr
        self.assertIn("crashed with SIGSEGV", crashed)
        expected = self.edit_and_lose_the_binary("repeated.data")
        self.assertEqual(self.lines("repeated.data"), expected)
        self.heatlens("clean")
        self.assertEqual(self.lines("repeated.data"), expected)

    def test_texts_that_ce687e4_kept_in_the_cache_move_to_the_store(self):
        shutil.copytree(self.root / "store", self.cache, ignore=shutil.ignore_patterns("*.kept"))
        expected = self.edit_and_lose_the_binary("counted.data")
        self.assertEqual(self.lines("counted.heatidx"), expected)
        shutil.rmtree(self.cache)
        self.assertEqual(self.lines("counted.heatidx"), expected)
