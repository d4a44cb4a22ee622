"""Seeded random profiles through every format, against llvm-profdata."""

import itertools
import struct

from support.formats import FormatCase
from support.profiles import NAMES, as_text, random_profile

SMALL = "main:30:1\n 1: 10 leaf:10\n 2: inlined:20\n  1: 20\nleaf:5:10\n 1: 5\n"


class RoundTrips(FormatCase):
    def assert_kept(self, profile):
        expected = self.llvm_text(profile)
        for form in "text", "extbinary":
            self.convert(profile, form, "output")
            self.assertEqual(self.llvm_text("output"), expected, form)

    def test_text_through_both_formats(self):
        for seed, contexts, probes in itertools.product(range(6), (False, True), (False, True)):
            with self.subTest(seed=seed, contexts=contexts, probes=probes):
                names = [name for name in NAMES if not (contexts and ":" in name)]
                self.write("input", as_text(random_profile(seed, contexts, probes, names=names)))
                self.assert_kept("input")

    def test_every_layout_that_llvm_writes(self):
        layouts = "", "--compress-all-sections", "--use-md5", "--split-layout", "--profile-isfs"
        for seed, (layout, contexts) in enumerate(itertools.product(layouts, (False, True))):
            if contexts and layout == "--split-layout":
                continue
            with self.subTest(layout=layout, contexts=contexts):
                self.write("text", as_text(random_profile(seed, contexts, True, names=NAMES[:5])))
                self.llvm_write("text", "input", "--extbinary", *layout.split())
                self.assertEqual(self.convert("input", "extbinary", "output"), "")
                self.assertEqual(self.llvm_text("output"), self.llvm_text("input"))

    def test_vtable_counts(self):
        for seed in range(3):
            self.write("text", as_text(random_profile(seed, vtables=True, names=NAMES[:5])))
            self.assertIn("vtables", self.llvm_text("text"))
            self.assert_kept("text")
            self.llvm_write("text", "input", "--extbinary", "--extbinary-write-vtable-type-prof")
            self.assert_kept("input")

    def test_the_flat_mark(self):
        self.write("text", SMALL)
        self.llvm_write("text", "input", "--extbinary", "--split-layout")
        self.convert("input", "text", "marked")
        self.assertEqual((self.root / "marked").read_text(), SMALL + " !Flat\n")
        self.convert("marked", "extbinary", "output")
        self.assertEqual(self.text_of((self.root / "output").read_bytes()), SMALL + " !Flat\n")

    def test_text_with_md5_names_is_llvms_and_is_read_back(self):
        self.write("text", as_text(random_profile(1)))
        self.llvm_write("text", "input", "--extbinary", "--use-md5")
        self.assertIn("MD5", self.convert("input", "text", "numbers"))
        self.assertEqual((self.root / "numbers").read_text(), self.llvm_text("input"))
        self.convert("numbers", "extbinary", "output")
        self.assertEqual(self.llvm_text("output"), self.llvm_text("input"))

    def test_raw_binary(self):
        self.write("text", as_text(random_profile(2)))
        self.llvm_write("text", "input", "--binary")
        self.assert_kept("input")

    def test_gccs_format(self):
        def words(*values):
            return struct.pack(f"<{len(values)}I", *values)

        names = words(0xAA000000, 0, 1, 2) + b"main\0\0\0\0"
        # The head count, the name, one line and no calls. Then offset 3, no targets, the count.
        function = words(0xAC000000, 0, 1) + words(7, 0, 0, 1, 0) + words(3 << 16, 0, 42, 0)
        content = b"adcg*704" + words(0) + names + function
        self.assertEqual(self.text_of(content), "main:42:7\n 3: 42\n")
        self.assertRegex(self.refusal(content[:-6]), "input: .*GCC.*offset")

    def test_what_text_cannot_hold_is_said_and_extbinary_keeps_it(self):
        self.write("text", SMALL)
        self.write("symbols", "never_sampled\n")
        show = "llvm-profdata-22 show --sample --show-sec-info-only output".split()
        for flag, loss, kept in (
            ("--gen-partial-profile", "partial", "partial"),
            ("--profile-isfs", "flow-sensitive", "fs-discriminator"),
            ("--prof-sym-list=symbols", "symbol list", r"SymbolListSection.*Size: [1-9]"),
        ):
            with self.subTest(flag=flag):
                self.llvm_write("text", "input", "--extbinary", flag)
                self.assertIn(loss, self.convert("input", "text", "output"))
                self.assertEqual(self.convert("input", "extbinary", "output"), "")
                self.assertRegex(self.tool(*show).stdout, kept)

    def test_an_exported_index_holds_the_whole_profile(self):
        self.write("input", as_text(random_profile(3, probes=True)))
        expected = self.llvm_text("input")
        self.heatlens("index", "--profile", "input", "-o", "index")
        (self.root / "input").unlink()
        self.convert("index", "extbinary", "output")
        self.assertEqual(self.llvm_text("output"), expected)
