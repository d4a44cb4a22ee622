"""Reading and writing public and real profiles, against llvm-profdata."""

import csv

from support.harness import SHARED, WORKLOADS, Case, needs_shared


def corpus(verdict):
    with open(SHARED / "corpus/INDEX.tsv") as index:
        rows = list(csv.reader(index, delimiter="\t"))
    return [
        SHARED / "corpus" / row[0]
        for row in rows
        if row[-1] == verdict and "exegesis" not in row[0]
    ]


@needs_shared
class Formats(Case):
    def assert_same_text(self, found, expected):
        for number, (left, right) in enumerate(zip(found.split("\n"), expected.split("\n")), 1):
            self.assertEqual(left, right, f"line {number}")
        self.assertEqual(len(found), len(expected))

    def test_converting_loses_nothing(self):
        profiles = (
            corpus("ok")
            + sorted(WORKLOADS.glob("[js]*/*-*[ts].prof"))
            + sorted(WORKLOADS.glob("[js]*/*-default.afdo"))
        )
        self.assertGreater(len(profiles), 60)
        for profile in profiles:
            with self.subTest(profile=profile.name):
                expected = self.llvm_text(profile)
                self.heatlens(
                    "convert", "--profile", profile, "--format", "extbinary", "-o", "out.afdo"
                )
                self.assert_same_text(self.llvm_text("out.afdo"), expected)
                self.heatlens("convert", "--profile", profile, "--format", "text", "-o", "out.prof")
                if "MD5" not in self.json("top", "--profile", profile)["profile"]["description"]:
                    self.assert_same_text(self.llvm_text("out.prof"), expected)
                    continue
                # LLVM cannot read its own text of these.
                self.assert_same_text((self.root / "out.prof").read_text(), expected)
                self.heatlens(
                    "convert", "--profile", "out.prof", "--format", "extbinary", "-o", "again.afdo"
                )
                self.assert_same_text(self.llvm_text("again.afdo"), expected)

    def test_what_llvm_rejects_gets_a_precise_error(self):
        for profile in corpus("rejected"):
            with self.subTest(profile=profile.name):
                self.assertRegex(
                    self.error("top", "--profile", profile),
                    rf"{profile.name}(:\d+: |: .*(offset \d|obsolete))",
                )

    def test_all_layouts_of_llvm_read_alike(self):
        for name in "lines-flat.prof", "probes-cs.prof", "probes-default.afdo":
            for flags in (
                ["--compress-all-sections"],
                ["--use-md5"],
                ["--split-layout"],
                ["--gen-partial-profile"],
            ):
                if "cs" in name and flags == ["--split-layout"]:
                    continue
                with self.subTest(name=name, flags=flags):
                    self.tool(
                        "llvm-profdata-22",
                        "merge",
                        "--sample",
                        "--extbinary",
                        *flags,
                        WORKLOADS / "sqlite" / name,
                        "-o",
                        "in.afdo",
                    )
                    self.heatlens(
                        "convert", "--profile", "in.afdo", "--format", "extbinary", "-o", "out.afdo"
                    )
                    self.assert_same_text(self.llvm_text("out.afdo"), self.llvm_text("in.afdo"))
