"""merge and the overlap of diff, against llvm-profdata."""

import random
import re

from support.harness import Case


def random_profile(chance, has_contexts):
    def body(depth):
        lines = ""
        for offset in sorted(chance.sample(range(6), chance.randrange(1, 5))):
            call = f" g{chance.randrange(3)}:{chance.randrange(1, 50)}" * chance.randrange(2)
            lines += f"{' ' * depth}{offset}.{chance.randrange(2)}: {chance.randrange(900)}{call}\n"
        for offset in range(0 if has_contexts or depth > 2 else chance.randrange(3)):
            name = f"g{chance.randrange(3)}"
            lines += (
                f"{' ' * depth}{offset + 7}: {name}:{chance.randrange(1, 9000)}\n{body(depth + 1)}"
            )
        return lines

    names = [f"[main:{n // 3} @ f{n % 3}]" if has_contexts else f"f{n}" for n in range(9)]
    heads = (
        f"{name}:{chance.randrange(1, 90000)}:{chance.randrange(9)}\n"
        for name in chance.sample(names, 6)
    )
    return "".join(head + body(1) for head in heads)


class Merge(Case):
    def profiles(self, count, has_contexts):
        chance = random.Random(count)
        paths = [
            self.write(f"{n}.prof", random_profile(chance, has_contexts)) for n in range(count)
        ]
        for path in paths[::2]:
            self.tool("llvm-profdata-22", "merge", "--sample", "--extbinary", path, "-o", path)
        return paths

    def test_sums_with_weights(self):
        for has_contexts, count in (False, 3), (True, 3), (False, 20), (True, 20):
            with self.subTest(has_contexts=has_contexts, count=count):
                paths = self.profiles(count, has_contexts)
                weights = [number % 3 + 1 for number in range(count)]
                self.heatlens(
                    "merge", *paths, "--weights", ",".join(map(str, weights)), "-o", "ours"
                )
                inputs = [
                    f"--weighted-input={w},{path}" for w, path in zip(weights, paths, strict=True)
                ]
                self.tool(
                    "llvm-profdata-22", "merge", "--sample", "--extbinary", *inputs, "-o", "peer"
                )
                self.assertEqual(self.llvm_text("ours"), self.llvm_text("peer"))

    def test_overlap(self):
        for has_contexts in False, True:
            base, other = self.profiles(2, has_contexts)
            printed = self.tool("llvm-profdata-22", "overlap", "--sample", base, other).stdout
            ours = self.json("diff", "--base", base, "--profile", other)
            for key, words in ("overlap", "sample overlap"), ("similarity", "profile similarity"):
                expected = float(re.search(rf"Whole program {words}: ([\d.]+)%", printed)[1])
                self.assertAlmostEqual(100 * ours[key], expected, places=2)

    def test_the_first_checksum_stays(self):
        for name, checksum in ("a", 1), ("b", 2):
            self.write(name, f"f:{checksum}0:0\n 1: {checksum}0\n !CFGChecksum: {checksum}\n")
        done = self.heatlens("merge", "a", "b", "a", "-o", "-", "--format", "text")
        self.assertIn("f:20:0", done.stdout)
        self.assertIn("different checksums", done.stderr)

    def test_refusals(self):
        self.write("flat", "f:1:0\n 1: 1\n")
        self.write("full", "[f]:1:0\n 1: 1\n")
        self.assertRegex(self.error("merge", "flat", "full", "-o", "x"), "full: .*cannot be merged")
        self.assertIn("--overwrite", self.error("merge", "flat", "-o", "flat"))
        self.assertIn("missing", self.error("merge", "flat", "missing", "-o", "x"))
        self.heatlens("merge", "flat", "flat", "--weights", "1", "-o", "x", status=2)
        self.assertFalse((self.root / "x").exists())
