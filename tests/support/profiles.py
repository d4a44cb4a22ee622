"""A model of sample profiles, random ones, and their text."""

import hashlib
import random
from collections import Counter
from dataclasses import dataclass, field

NAMES = [
    "main",
    "f",
    "_ZN3geo3Box3getEv",
    "_ZL6helperv.__uniq.1234",
    "work.llvm.77",
    "ns::plain(int, char const*)",
    "größe",
    "x" * 300,
]


@dataclass
class Record:
    """Locations are pairs of an offset and a discriminator."""

    name: str
    total: int = 0
    head: int = 0
    counts: dict = field(default_factory=dict)
    targets: dict = field(default_factory=dict)
    vtables: dict = field(default_factory=dict)
    inlined: list = field(default_factory=list)
    callers: tuple | None = None
    checksum: int = 0
    attributes: int = 0
    flat: bool = False

    def names(self):
        found = {self.name}.union(*self.targets.values(), *self.vtables.values())
        return found.union(*(callee.names() for _, callee in self.inlined))


def guid_of(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little")


def spell(location):
    return f"{location[0]}.{location[1]}" if location[1] else str(location[0])


def body_lines(record, indent):
    def listed(counts):
        return "".join(f" {name}:{count}" for name, count in counts.items())

    for location, count in record.counts.items():
        yield f"{indent}{spell(location)}: {count}{listed(record.targets.get(location, {}))}"
    for location, types in record.vtables.items():
        yield f"{indent}{spell(location)}: vtables{listed(types)}"
    for location, callee in record.inlined:
        yield f"{indent}{spell(location)}: {callee.name}:{callee.total}"
        yield from body_lines(callee, indent + " ")
    if record.checksum:
        yield f"{indent}!CFGChecksum: {record.checksum}"
    if record.attributes:
        yield f"{indent}!Attributes: {record.attributes}"
    if record.flat:
        yield f"{indent}!Flat"


def as_text(records):
    lines = []
    for record in records:
        name = record.name
        if record.callers is not None:
            callers = [f"{caller}:{spell(site)}" for caller, site in record.callers]
            name = f"[{' @ '.join([*callers, name])}]"
        lines += [f"{name}:{record.total}:{record.head}", *body_lines(record, " ")]
    return "\n".join(lines) + "\n"


def random_profile(seed, contexts=False, probes=False, vtables=False, names=NAMES, size=12):
    """Entries come in no order, and a function or context may come twice."""
    rng = random.Random(seed)

    def count():
        return rng.choice([0, rng.randrange(130), rng.randrange(10**5), rng.randrange(2**40)])

    def location():
        return rng.choice([0, 1, 2, 3, 200, 65535]), rng.choice([0, 0, 0, 1, 2, 1 << 20])

    def callees():
        return {name: count() for name in rng.sample(names, rng.randint(1, 3))}

    def instance(depth):
        record = Record(rng.choice(names))
        record.counts = {location(): count() for _ in range(rng.randint(1, 5))}
        record.targets = {at: callees() for at in record.counts if rng.random() < 0.3}
        if vtables:
            record.vtables = {at: callees() for at in record.targets if rng.random() < 0.5}
        record.inlined = [(location(), instance(depth - 1)) for _ in range(rng.randint(0, depth))]
        record.total = sum(record.counts.values()) + sum(c.total for _, c in record.inlined)
        record.checksum = guid_of(record.name) if probes else 0
        return record

    records = [instance(0 if contexts else 3) for _ in range(size)]
    for record in records:
        record.head = count()
        if contexts:
            frames = [(rng.choice(names[:3]), (rng.randint(1, 2), 0)) for _ in range(6)]
            record.callers = tuple(frames[: rng.randint(0, 6)])
    return records


def sums_by_function(text):
    """Every number of a context-sensitive text profile, summed over each function's contexts."""
    sums = Counter()
    for line in text.splitlines():
        if line.startswith("["):
            context, total, head = line.rsplit(":", 2)
            function = context[1:-1].split(" @ ")[-1]
            sums.update({(function, "total"): int(total), (function, "head"): int(head)})
        elif not line.startswith(" !"):
            location, count, *targets = line.split()
            sums[function, location] += int(count)
            for name, calls in (target.rsplit(":", 1) for target in targets):
                sums[function, location, name] += int(calls)
    return +sums


def contexts_of(text):
    """The total of each context."""
    headers = (line.rsplit(":", 2) for line in text.splitlines() if line.startswith("["))
    return {context[1:-1]: int(total) for context, total, _ in headers}


def many_functions(count):
    """Text of about 130 bytes for each function. `f7` has the count 7 at offset 1."""
    rest = "".join(f" {offset}: 1{offset}\n" for offset in range(2, 16))
    return "".join(f"f{n}:{n + 9000}:0\n 1: {n}\n{rest}" for n in range(count))
