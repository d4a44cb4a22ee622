"""Many C++ constructs by both routes, against llvm-symbolizer."""

import json
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from support.harness import PROJECT
from support.programs import ProgramCase

FILES = "constructs.cc", "constructs.hh", "cases.inc", "grammar.y"


class Constructs(ProgramCase):
    def profile_each_line_once(self):
        """Returns the counts that the lines of each file must get."""
        table = self.tool("llvm-dwarfdump-22", "--debug-line", "app").stdout
        addresses = "\n".join(re.findall(r"(?m)^(0x\w{16}) (?!.*end_sequence)", table))
        answers = self.tool(
            "llvm-symbolizer-22",
            "-e",
            "app",
            "--no-demangle",
            "--output-style=JSON",
            input=addresses,
        )
        contexts = defaultdict(dict)
        for answer in answers.stdout.splitlines():
            frames = json.loads(answer)["Symbol"]
            leaf = frames[0]
            if all(frame["Line"] and frame["StartLine"] for frame in frames):
                callers = [f"{f['FunctionName']}:{offset_of(f)}" for f in reversed(frames[1:])]
                context = " @ ".join([*callers, leaf["FunctionName"]])
                contexts[context].setdefault(offset_of(leaf), (leaf["FileName"], leaf["Line"]))

        text, expected = "", defaultdict(Counter)
        for context, lines in contexts.items():
            text += f"[{context}]:{len(lines)}:0\n" + "".join(f" {at}: 1\n" for at in lines)
            for file, line in lines.values():
                expected[Path(file).name][line] += 1
        self.profile(text)
        return expected

    def assert_like_the_symbolizer(self, *flags):
        shutil.copytree(PROJECT / "tests/data/constructs", self.root, dirs_exist_ok=True)
        self.sources[FILES[0]] = ""
        # The symbolizer would name a constructor by its alias, which llvm-profgen does not.
        self.build("-std=c++20", "-Xclang", "-mno-constructor-aliases", *flags)
        expected = self.profile_each_line_once()
        for route, files in zip(self.ROUTES, (FILES, FILES[:-1]), strict=True):
            for file in files:
                with self.subTest(route=route, file=file):
                    self.assertEqual(self.counts(file, *route), dict(expected[file]))

    def test_optimised(self):
        self.assert_like_the_symbolizer()

    def test_unoptimised(self):
        self.assert_like_the_symbolizer("-O0")

    def test_with_unique_names_and_link_time_optimisation(self):
        self.assert_like_the_symbolizer("-funique-internal-linkage-names", "-flto", "-fuse-ld=lld")


def offset_of(frame):
    return (frame["Line"] - frame["StartLine"]) & 0xFFFF
