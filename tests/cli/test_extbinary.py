"""ExtBinary files from an encoder of our own: versions 104 and 105, and damaged ones."""

import itertools
import random

from support import extbinary
from support.extbinary import Encoder, assemble, compressed, guids, numbers, own_flags
from support.formats import FormatCase
from support.profiles import NAMES, Record, as_text, guid_of, random_profile

INLINED = Record("inlined", 20, counts={(1, 0): 20})
SMALL = [Record("main", 30, 1, counts={(1, 2): 10}, inlined=[((2, 0), INLINED)])]


def sampled_profile(seed):
    """Each function once, as in a file with an offset table."""
    records = random_profile(seed, vtables=True, names=NAMES[:5])
    pending = list(records)
    for record in pending:
        record.total += 1
        pending += [callee for _, callee in record.inlined]
    return list({record.name: record for record in records}.values())


class NewerEncodings(FormatCase):
    def test_each_reads_as_its_text_does_and_converts_for_llvm_22(self):
        records = sampled_profile(5)
        self.write("text", as_text(records))
        flags = "--extbinary", "--extbinary-write-vtable-type-prof"
        self.llvm_write("text", "md5", *flags, "--use-md5")
        named, hashed = self.llvm_text("text"), self.llvm_text("md5")
        for (version, composite), names, pack in itertools.product(
            ((103, False), (104, False), (105, False), (105, True)),
            ("text", "md5", "fixed", "eytzinger"),
            (tuple, compressed),
        ):
            with self.subTest(version=version, composite=composite, names=names, pack=pack):
                sections = Encoder(names, composite, vtables=True).sections(records)
                self.write("input", assemble(version, list(map(pack, sections))))
                self.assertEqual(self.convert("input", "extbinary", "output"), "")
                self.assertEqual(self.llvm_text("output"), named if names == "text" else hashed)

    def test_the_split_layout_with_eytzinger_tables(self):
        records = [*SMALL, Record("flat", 5, counts={(4, 0): 5}, flat=True)]
        self.write("input", assemble(105, Encoder("eytzinger", True).sections(records)))
        for name, offset, count in ("main", 1, 10), ("inlined", 1, 20), ("flat", 4, 5):
            result = self.json("function", name, "--profile", "input")
            self.assertEqual(result["offsets"], [{"offset": offset, "count": count}])
            self.assertEqual(result["name"], str(guid_of(name)))

    def test_a_file_that_its_offset_table_cuts_into_chunks(self):
        counts = {(offset, 0): 2**40 for offset in range(100)}
        records = [Record(f"f{n}", n + 1, counts=counts) for n in range(2500)]
        self.write("input", assemble(105, Encoder("eytzinger", True).sections(records)))
        functions = self.json("top", "--limit", 0, "--profile", "input")["functions"]
        self.assertEqual(
            {function["name"]: function["total"] for function in functions},
            {str(guid_of(record.name)): record.total for record in records},
        )

    def test_a_record_may_have_no_blocks(self):
        records = [Record("outer", inlined=[((2, 0), INLINED)])]
        content = assemble(105, Encoder(composite=True).sections(records))
        self.assertEqual(self.text_of(content), as_text(records))

    def test_unknown_parts_are_skipped_and_reported(self):
        for sections in (
            Encoder(composite=True, more_blocks=((9, b"\xff" * 5),)).sections(SMALL),
            [*Encoder().sections(SMALL), (20, 0, b"later")],
        ):
            self.assertEqual(self.text_of(assemble(105, sections)), as_text(SMALL))
            self.assertIn("unknown type", self.convert("input", "extbinary", "output"))

    def test_a_symbol_list_of_md5_names_is_reported_as_lost(self):
        symbols = extbinary.SYMBOLS, own_flags(1), guids(extbinary.eytzinger(["a", "b", "c"]))
        self.write("input", assemble(104, [*Encoder().sections(SMALL), symbols]))
        self.assertIn("symbol list", self.convert("input", "extbinary", "output"))
        self.assertEqual(self.llvm_text("output"), as_text(SMALL))


class Damage(FormatCase):
    def test_each_fault_is_named_with_its_offset(self):
        summary, names, _, records = Encoder().sections(SMALL)
        start = [summary, names]
        twice = Encoder(composite=True, more_blocks=((9, b""), (9, b""))).sections(SMALL)
        deep = numbers(0) + numbers(0, 1, 0, 1, 1, 0) * 100_000
        for version, sections, words in (
            (105, twice, "two blocks of type 9"),
            (104, Encoder(composite=True).sections(SMALL), "does not exist in version 104"),
            (105, [*start, (33, 0, numbers(0, 1, 0, 9, 1, 1, 0, 0))], "states 9 bytes"),
            (103, [*start, (32, 0, numbers(0, 77, 1, 0, 0))], "entry 77 of the name table"),
            (103, [*start, (32, 0, numbers(0, 0, 1, 2**40))], "limit"),
            (103, [*start, (32, 0, deep)], "limit of 1,024"),
            (103, [*start, (32, 0, b"\xff" * 11)], ""),
            (103, [summary, (2, 0, numbers(2**25)), records], "number of names"),
            (103, [*start, (32, 1, numbers(2**50, 4) + b"bomb")], "decompress"),
            (103, [*start, (32, 1, numbers(9, 4) + b"junk")], "decompress"),
            (103, [*start, *[(20, 0, b"")] * 1023], "limit of 1,024"),
        ):
            with self.subTest(words=words):
                refusal = self.refusal(assemble(version, sections))
                self.assertRegex(refusal, rf"input: offset \d+.*{words}")

    def test_a_file_that_is_cut_short(self):
        whole = assemble(105, Encoder("eytzinger", True).sections(SMALL))
        for size in range(9, len(whole), 9):
            self.assertRegex(self.refusal(whole[:size]), r"input: offset \d+", size)

    def test_changed_bytes_never_crash_it(self):
        self.write("text", as_text(random_profile(1, True, True, names=NAMES[:3])))
        rng = random.Random(1)
        for whole in (
            self.llvm_write("text", "contexts", "--extbinary"),
            assemble(105, Encoder("eytzinger", True, True).sections(sampled_profile(1))),
        ):
            for _ in range(40):
                damaged = bytearray(whole)
                damaged[at := rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
                self.write("input", damaged)
                done = self.heatlens("top", "--profile", "input", status=None)
                self.assertIn(
                    (done.returncode, "input" in done.stderr), [(0, False), (1, True)], at
                )
