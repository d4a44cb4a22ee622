"""Writes ExtBinary profiles, also in the encodings that are newer than LLVM 22."""

import struct
import zlib
from dataclasses import dataclass

from .profiles import guid_of

SUMMARY, NAMES, SYMBOLS, OFFSETS, RECORDS = 1, 2, 3, 4, 32
COMPOSITE_OFFSETS, COMPOSITE_RECORDS = 7, 33
COMPRESSED, FLAT = 1, 2


def numbers(*values):
    """Each as ULEB128."""
    out = bytearray()
    for value in values:
        while value >= 128:
            out.append(value & 127 | 128)
            value >>= 7
        out.append(value)
    return bytes(out)


def magic(kind=4):
    return numbers(int.from_bytes(b"SPROF42" + bytes([kind]), "big"))


def own_flags(flags):
    return flags << 32


def eytzinger(names):
    """In the breadth-first order of a search tree over their GUIDs."""
    ascending = iter(sorted(names, key=guid_of))
    tree = [None] * len(names)

    def fill(at):
        if at < len(tree):
            fill(2 * at + 1)
            tree[at] = next(ascending)
            fill(2 * at + 2)

    fill(0)
    return tree


def guids(names):
    return struct.pack(f"<{len(names)}Q", *map(guid_of, names))


def compressed(section):
    kind, flags, content = section
    packed = zlib.compress(content)
    return kind, flags | COMPRESSED, numbers(len(content), len(packed)) + packed


def assemble(version, sections):
    """Each section is its type, its flags and its content."""
    header = magic() + numbers(version) + struct.pack("<Q", len(sections))
    offset = len(header) + 32 * len(sections)
    for kind, flags, content in sections:
        header += struct.pack("<4Q", kind, flags, offset, len(content))
        offset += len(content)
    return header + b"".join(content for _, _, content in sections)


@dataclass
class Encoder:
    """For profiles without contexts. `names` is "text", "md5", "fixed" or "eytzinger"."""

    names: str = "text"
    composite: bool = False
    vtables: bool = False
    # Pairs of a type and a payload, which each composite record gets too.
    more_blocks: tuple = ()

    def sections(self, records):
        groups = [[record for record in records if record.flat == flat] for flat in (False, True)]
        tops = [eytzinger({record.name for record in group}) for group in groups]
        others = set().union(*(record.names() for record in records)).difference(*tops)
        arrays = [*tops, eytzinger(others)]
        self.indexes = {name: at for at, name in enumerate(sum(arrays, []))}
        # Its one cutoff makes counts from 100 on hot.
        summary = numbers(0, 0, 0, 0, len(records), 1, 999_999, 100, 1)
        sections = [(SUMMARY, own_flags(32 * self.vtables), summary), self.name_table(arrays)]
        for flat, group, names in zip((0, FLAT), groups, tops, strict=True):
            if group:
                sections += self.record_sections(flat, group, names)
        return sections

    def name_table(self, arrays):
        names = list(self.indexes)
        count = numbers(len(names))
        flags, content = {
            "text": (0, count + "".join(f"{name}\0" for name in names).encode()),
            "md5": (1, count + numbers(*map(guid_of, names))),
            "fixed": (3, count + guids(names)),
            "eytzinger": (11, numbers(*map(len, arrays)) + guids(names)),
        }[self.names]
        return NAMES, own_flags(flags), content

    def record_sections(self, flat, records, names):
        content, starts = bytearray(), {}
        for record in records:
            starts[record.name] = len(content)
            content += self.record(record, numbers(record.head))
        if self.names == "eytzinger":
            flags, table = own_flags(2), struct.pack(f"<{len(names)}I", *map(starts.get, names))
        else:
            entries = (numbers(self.indexes[name], starts[name]) for name in names)
            flags, table = 0, numbers(len(names)) + b"".join(entries)
        kinds = (COMPOSITE_OFFSETS, COMPOSITE_RECORDS) if self.composite else (OFFSETS, RECORDS)
        return [(kinds[0], flags | flat, table), (kinds[1], flat, bytes(content))]

    def record(self, record, head=b""):
        name = numbers(self.indexes[record.name])
        counts = numbers(record.total, len(record.counts))
        for location, count in record.counts.items():
            counts += numbers(*location, count) + self.targets(record.targets.get(location, {}))
        if self.composite:
            blocks = [*self.more_blocks, *[(0, head + counts)] * bool(record.total)]
            out = name + numbers(len(blocks))
            out += b"".join(numbers(kind, len(payload)) + payload for kind, payload in blocks)
        else:
            out = head + name + counts
        out += numbers(len(record.inlined))
        for location, callee in record.inlined:
            out += numbers(*location) + self.record(callee)
        if self.vtables:
            out += numbers(len(record.vtables))
            for location, types in record.vtables.items():
                out += numbers(*location) + self.targets(types)
        return out

    def targets(self, counts):
        entries = (numbers(self.indexes[name], count) for name, count in counts.items())
        return numbers(len(counts)) + b"".join(entries)
