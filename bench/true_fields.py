"""The names of loads and stores, against the addresses that Valgrind sees them touch."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass

from measure import HEATLENS, PROJECT, SCRATCH, Command, run

SOURCE = PROJECT / "tests/data/fields/structures.cpp"


@dataclass
class Region:
    start: int
    size: int
    stride: int
    fields: list[tuple[str, int]]

    def names_at(self, address: int, width: int) -> set[str]:
        offsets = {(address + byte - self.start) % self.stride for byte in range(width)}
        return {max((at, name) for name, at in self.fields if at <= x)[1] for x in offsets}


def regions_in(printed: str) -> list[Region]:
    regions = []
    for line in re.findall(r"(?m)^region (.*)", printed):
        start, size, stride, *words = line.split()
        fields = list(zip(words[::2], map(int, words[1::2]), strict=True))
        regions.append(Region(int(start), int(size), int(stride), fields))
    return regions


def true_names() -> tuple[dict[int, set[str]], Counter[int]]:
    """For each instruction that touches a region: the fields that it does, and how often."""
    run(["strip", "structures", "-o", "stripped"], cwd=SCRATCH)
    command = ["valgrind", "--tool=lackey", "--trace-mem=yes", "./stripped", "1"]
    done = subprocess.run(command, cwd=SCRATCH, capture_output=True, text=True, check=True)
    regions = regions_in(done.stdout)
    names: dict[int, set[str]] = defaultdict(set)
    counts: Counter[int] = Counter()
    pattern = r"(?m)^I  (004\w{5}),\d+\n [LSM] (\w{8}),(\d+)"
    for (at, touched, width), count in Counter(re.findall(pattern, done.stderr)).items():
        for region in regions:
            if 0 <= int(touched, 16) - region.start < region.size:
                names[int(at, 16)] |= region.names_at(int(touched, 16), int(width))
                counts[int(at, 16)] += count
    return names, counts


def given_names() -> dict[int, str]:
    def ask(*words: str) -> str:
        command: Command = [
            HEATLENS,
            words[0],
            "--json",
            "--profile",
            "structures.data",
            *words[1:],
        ]
        done = subprocess.run(command, cwd=SCRATCH, capture_output=True, text=True, check=False)
        return done.stdout or "{}"

    run([HEATLENS, "record", "-o", "structures.data", "--", "./structures", "1500"], cwd=SCRATCH)
    functions = json.loads(ask("top", "--limit", "12"))["functions"]
    tables = [json.loads(ask("ports", function["name"])) for function in functions]
    rows = [row for table in tables for row in table.get("instructions", [])]
    return {row["address"]: row["data"] for row in rows if "data" in row}


def is_right(given: str, truths: set[str]) -> bool:
    """A pointer to a nested struct only tells that struct's field."""
    inner = {"Link": "recent", "Vector": "(position|speed)"}
    owner, _, paths = given.partition("::")
    start = rf"\w+::{inner[owner]}\." if owner in inner else f"{owner}::"
    return all(
        any(re.fullmatch(start + re.escape(path), truth) for truth in truths)
        for path in paths.split(", ")
    )


def report_wrong_names(compiler: str, level: str) -> None:
    flags = [level, "-g", "-no-pie", "-Wl,-Ttext-segment=0x400000", "-std=c++17"]
    run([compiler, *flags, SOURCE, "-lstdc++", "-o", "structures"], cwd=SCRATCH)
    truths, counts = true_names()
    names = {at: name for at, name in given_names().items() if at in truths}
    wrong = [at for at, name in names.items() if not is_right(name, truths[at])]
    for at in wrong:
        print(f"    {at:#x} is called {names[at]}, and touches {', '.join(sorted(truths[at]))}")
    named = sum(counts[at] for at in names)
    share = sum(counts[at] for at in wrong) / named
    print(
        f"  {compiler.rpartition('/')[2]} {level}: {named / counts.total():.0%} of the executed "
        f"accesses have a name; {share:.1%} of those are wrong (under 2%), at {len(wrong)} of "
        f"{len(names)} instructions{'' if share < 0.02 else '  MISSED'}"
    )
