"""Merging cold contexts: known answers, seeded properties, budgets and refusals."""

import itertools

from support.formats import FormatCase
from support.profiles import NAMES, as_text, contexts_of, random_profile, sums_by_function

TOTALS = {
    "main:1 @ hot:1 @ leaf": 1000,
    "main:2 @ cold:1 @ leaf": 60,
    "main:3 @ cold:1 @ leaf": 50,
    "main:3 @ cold:2 @ leaf": 5,
    "main": 100,
}


def profile_of(totals):
    return "".join(f"[{context}]:{total}:0\n 1: {total}\n" for context, total in totals.items())


def random_contexts(seed):
    return as_text(random_profile(seed, True, seed % 2, names=NAMES[:4], size=150))


class ReaggregationCase(FormatCase):
    def setUp(self):
        super().setUp()
        self.profile = self.write("app.prof", profile_of(TOTALS))

    def merged(self, *flags):
        return self.heatlens("reaggregate", *flags, "-o", "-").stdout


class Thresholds(ReaggregationCase):
    def test_known_answers(self):
        kept = {"main:1 @ hot:1 @ leaf": 1000, "main": 100}
        for flags, rest in (
            ("--depth 1", {"leaf": 115}),
            ("--depth 2", {"cold:1 @ leaf": 110, "cold:2 @ leaf": 5}),
            ("--depth 2 --trim", {"cold:1 @ leaf": 110}),
            ("--trim --no-merge", {}),
            ("--depth 9", TOTALS),
        ):
            with self.subTest(flags=flags):
                merged = self.merged("--threshold", 100, *flags.split())
                self.assertEqual(contexts_of(merged), kept | rest)

    def test_the_preview_writes_nothing(self):
        result = self.json(
            "reaggregate", "--threshold", 100, "--depth", 2, "--dry-run", "-o", "out"
        )
        self.assertEqual((result["before"]["contexts"], result["after"]["contexts"]), (5, 4))
        self.assertEqual(result["before"]["depthHistogram"], [1, 0, 4])
        self.assertEqual([depth["contexts"] for depth in result["depths"]], [3, 4, *[5] * 6])
        self.assertEqual(result["after"]["depthHistogram"], [1, 2, 1])
        self.assertAlmostEqual(result["after"]["movedShare"], 115 / 1215)
        self.assertEqual(list(self.root.iterdir()), [self.profile])

    def test_the_format_is_kept_unless_another_is_asked_for(self):
        self.llvm_write("app.prof", "binary", "--extbinary", "--use-md5")
        result = self.json("reaggregate", "--profile", "binary", "--threshold", 100, "-o", "out")
        self.assertEqual((result["before"]["contexts"], result["after"]["contexts"]), (5, 3))
        description = self.json("top", "--profile", "out")["profile"]["description"]
        self.assertRegex(description, "ExtBinary 103, context-sensitive.*MD5")
        self.assertEqual(len(contexts_of(self.merged("--profile", "out", "--format", "text"))), 3)

    def test_merging_keeps_every_sample_and_equals_llvm(self):
        for seed, depth in itertools.product(range(4), (1, 2, 4)):
            with self.subTest(seed=seed, depth=depth):
                text = random_contexts(seed)
                self.write("app.prof", text)
                threshold = 10**5 if seed < 2 else 2**41
                merged = self.merged("--depth", depth, "--threshold", threshold)
                self.assertEqual(sums_by_function(merged), sums_by_function(text))
                self.assertLess(len(contexts_of(merged)), len(contexts_of(text)))
                expected = self.llvm_text(
                    "app.prof",
                    "--sample-merge-cold-context",
                    f"--sample-frame-depth-for-cold-context={depth}",
                    f"--profile-summary-cold-count={threshold}",
                )
                self.assertEqual(merged, expected)


class Budgets(ReaggregationCase):
    def test_the_hottest_context_keeps_its_frames(self):
        self.assertEqual(
            contexts_of(self.merged("--max-contexts", 3)),
            {"main:1 @ hot:1 @ leaf": 1000, "main": 100, "leaf": 115},
        )

    def test_budgets_are_met_and_keep_every_sample(self):
        for seed in range(3):
            text = random_contexts(seed)
            self.write("app.prof", text)
            for flag, most, size in (
                ("--max-contexts", 4, lambda merged: len(contexts_of(merged))),
                ("--max-contexts", 40, lambda merged: len(contexts_of(merged))),
                ("--max-bytes", len(text) * 2 // 3, len),
            ):
                with self.subTest(seed=seed, flag=flag, most=most):
                    merged = self.merged(flag, most)
                    self.assertTrue(0.9 * most <= size(merged) <= most, size(merged))
                    self.assertEqual(sums_by_function(merged), sums_by_function(text))

    def test_a_budget_is_used_up_when_all_contexts_are_worth_the_same(self):
        self.write("app.prof", profile_of({f"main:{site} @ leaf": 10 for site in range(100)}))
        self.assertEqual(len(contexts_of(self.merged("--max-contexts", 50))), 50)

    def test_a_budget_that_the_profile_meets_changes_nothing(self):
        totals = TOTALS | {"main:9 @ unsampled:1 @ leaf": 0, "main:8 @ leaf": 0}
        self.write("app.prof", profile_of(totals))
        for flag in "--max-contexts", "--max-bytes":
            self.assertEqual(contexts_of(self.merged(flag, 10**6)), totals)

    def test_a_budget_that_would_lose_samples_is_refused(self):
        for flag in "--max-contexts", "--max-bytes":
            self.assertIn("without losing samples", self.error("reaggregate", flag, 1, "-o", "out"))
        self.assertEqual(list(self.root.iterdir()), [self.profile])


class Refusals(ReaggregationCase):
    def test_a_profile_without_contexts(self):
        for attributes in "", "  !Attributes: 2\n":
            self.write("app.prof", f"main:5:0\n 1: leaf:5\n  1: 5\n{attributes}")
            for flags in [], ["--trim", "--no-merge"], ["--dry-run"], ["--max-contexts", 5]:
                error = self.error("reaggregate", *flags, "-o", "out")
                self.assertRegex(error, r"app\.prof: .*--gen-cs-nested-profile=0")

    def test_depth_zero(self):
        done = self.heatlens("reaggregate", "--depth", 0, "-o", "out", status=2)
        self.assertIn("at least 1", done.stderr)

    def test_contexts_whose_checksums_differ(self):
        records = (f"[main:{n} @ leaf]:1:0\n 1: 1\n !CFGChecksum: {n}\n" for n in (11, 22))
        self.write("app.prof", "".join(records))
        error = self.error("reaggregate", "--threshold", 5, "-o", "out")
        self.assertRegex(error, "leaf have different checksums .*(11 and 22|22 and 11)")
        self.assertEqual(list(self.root.iterdir()), [self.profile])

    def test_trimming_everything_writes_no_file_that_cannot_be_read(self):
        error = self.error("reaggregate", "--threshold", 10**6, "--trim", "-o", "out")
        self.assertIn("threshold", error)
        self.assertEqual(list(self.root.iterdir()), [self.profile])

    def test_the_input_is_replaced_only_on_request(self):
        (self.root / "link").symlink_to("app.prof")
        for command in "reaggregate", "index", "convert --format extbinary":
            for output in "app.prof", "../project/app.prof", "link":
                self.assertIn("--overwrite", self.error(*command.split(), "-o", output))
        self.assertEqual(self.profile.read_text(), profile_of(TOTALS))
        self.heatlens("reaggregate", "--threshold", 100, "-o", "link", "--overwrite")
        self.assertEqual(len(contexts_of(self.profile.read_text())), 3)
