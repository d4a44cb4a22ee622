"""Re-aggregation of the real workloads, against llvm-profdata."""

import itertools
from concurrent.futures import ThreadPoolExecutor

from support.harness import WORKLOADS, Case, needs_shared

MODES = {
    "merge": ([], ["--sample-merge-cold-context"]),
    "trim": (["--trim", "--no-merge"], ["--sample-trim-cold-context"]),
    "both": (["--trim"], ["--sample-merge-cold-context", "--sample-trim-cold-context"]),
}


@needs_shared
class Reaggregation(Case):
    def differs(self, case):
        profile, depth, threshold, mode = case
        ours, theirs = MODES[mode]
        output = self.root / f"{profile.parent.name}-{profile.name}-{depth}-{threshold}-{mode}"
        if threshold:
            ours = [*ours, "--threshold", threshold]
            theirs = [*theirs, f"--profile-summary-cold-count={threshold}"]
        self.heatlens("reaggregate", "--profile", profile, "--depth", depth, *ours, "-o", output)
        expected = self.llvm_text(
            profile, *theirs, f"--sample-frame-depth-for-cold-context={depth}"
        )
        found = output.read_bytes().decode()
        differs = found != expected and self.llvm_text(output) != expected
        output.unlink()
        return differs

    def test_equals_llvm(self):
        profiles = sorted(WORKLOADS.glob("[js]*/*-cs.prof"))
        self.assertEqual(len(profiles), 4)
        cases = list(itertools.product(profiles, (1, 2, 3, 5), (None, 200), MODES))
        with ThreadPoolExecutor(2) as pool:
            self.assertEqual(list(itertools.compress(cases, pool.map(self.differs, cases))), [])

    def test_clang_accepts_the_output(self):
        folder = WORKLOADS / "sqlite"
        for build, flag in (
            ("lines", "-fdebug-info-for-profiling"),
            ("probes", "-fpseudo-probe-for-profiling"),
        ):
            for form in "text", "extbinary":
                self.heatlens(
                    "reaggregate",
                    "--profile",
                    folder / f"{build}-cs.prof",
                    "--depth",
                    2,
                    "--threshold",
                    200,
                    "--format",
                    form,
                    "-o",
                    "out",
                )
                done = self.tool(
                    "clang-22",
                    "-O2",
                    "-g",
                    flag,
                    "-fprofile-sample-use=out",
                    "-S",
                    "-emit-llvm",
                    "-o",
                    "-",
                    folder / "driver.c",
                )
                self.assertEqual(done.stderr, "")
                self.assertIn("ProfileSummary", done.stdout)

    def test_a_budget_keeps_more_depth_than_any_fixed_depth(self):
        for profile in sorted(WORKLOADS.glob("[js]*/*-cs.prof")):
            for threshold in 200, 10**12:
                preview = self.json(
                    "reaggregate", "--profile", profile, "--dry-run", "--threshold", threshold
                )
                for fixed in preview["depths"][1:5]:
                    with self.subTest(profile=profile, threshold=threshold, depth=fixed["depth"]):
                        budget = self.json(
                            "reaggregate",
                            "--profile",
                            profile,
                            "--dry-run",
                            "--max-contexts",
                            fixed["contexts"],
                        )["after"]
                        self.assertLessEqual(budget["contexts"], fixed["contexts"])
                        self.assertGreater(budget["weightedDepth"], fixed["weightedDepth"])

    def test_the_preview_foretells_the_result(self):
        for profile in WORKLOADS / "sqlite/lines-cs.prof", WORKLOADS / "json/probes-cs.prof":
            for form in "text", "extbinary":
                common = ["--profile", profile, "--threshold", 200, "--format", form]
                for foretold in self.json("reaggregate", *common, "--dry-run")["depths"][:3]:
                    with self.subTest(profile=profile, form=form, depth=foretold["depth"]):
                        after = self.json(
                            "reaggregate", *common, "--depth", foretold["depth"], "-o", "out"
                        )["after"]
                        self.assertEqual(foretold["contexts"], after["contexts"])
                        self.assertAlmostEqual(foretold["bytes"] / after["bytes"], 1, delta=0.1)
