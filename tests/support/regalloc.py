"""Compares heatlens's compile with Clang's own."""

import re
from collections import Counter

KINDS = {
    "NumSpills": ("spill", False),
    "NumFoldedSpills": ("spill", True),
    "NumReloads": ("reload", False),
    "NumFoldedReloads": ("reload", True),
}


def code_of(case, path):
    return re.findall(
        r"Contents of section (\.text.*):\n((?: .*\n)*)",
        case.tool("llvm-objdump-22", "-s", path).stdout,
    )


def check_against_clang(case, report, command, ours, cwd):
    """`command` is the compile command, and `ours` the object that came with `report`."""
    theirs, remarks = case.root / "clang.o", case.root / "clang.yaml"
    record = f"-foptimization-record-file={remarks}", "-foptimization-record-passes=regalloc"
    case.tool(*command.split(), "-o", theirs, *record, cwd=cwd)
    case.assertTrue(code_of(case, ours))
    case.assertTrue(code_of(case, ours) == code_of(case, theirs), "the machine code differs")
    expected = Counter()
    for remark in remarks.read_text().split("--- !"):
        if re.search(r"Name: +SpillReloadCopies", remark):
            function = re.search(r"Function: +'?([^'\s]+)", remark)[1]
            for key, count in re.findall(r"- (\w+): +'(\d+)'", remark):
                if key in KINDS:
                    expected[function, *KINDS[key]] += int(count)
    found = Counter(
        (spill["function"], spill["kind"], spill["folded"]) for spill in report["spills"]
    )
    case.assertEqual(found, expected)
    return found.total()
