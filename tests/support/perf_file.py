"""Writes perf.data for hardware and kernels that a test machine lacks."""

import struct

IP, TID, TIME, READ, CALLCHAIN, PERIOD, BRANCH_STACK = 1, 2, 4, 16, 32, 256, 2048
IDENTIFIER = 1 << 16
KERNEL, USER, DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
ALL_BRANCHES, BRANCH_CALL_STACK = 1 << 3, 1 << 11
FIELDS = IDENTIFIER | IP | TID | TIME | CALLCHAIN | PERIOD


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(data):
    return data + bytes(-len(data) % 8)


def record(kind, body, flags=0):
    body = padded(body)
    return struct.pack("<IHH", kind, flags, 8 + len(body)) + body


def sized(text):
    data = padded(text.encode() + b"\0")
    return struct.pack("<I", len(data)) + data


class PerfFile:
    """Events have the ids 1, 2 and so on. Records are kept in the order in which they are added."""

    def __init__(self, *events, fields=FIELDS, branches=0, attribute_size=128):
        self.events = events or ("cycles",)
        self.fields = fields | (BRANCH_STACK if branches else 0)
        attribute = bytearray(b"\x55" * attribute_size)
        attribute[:96] = bytes(96)
        struct.pack_into("<IIQQQQQ", attribute, 0, 0, attribute_size, 0, 1, self.fields, 0, 1 << 18)
        struct.pack_into("<Q", attribute, 72, branches)
        self.attribute = bytes(attribute)
        self.records = []
        self.build_ids = {}
        self.time = 0

    def tick(self, time):
        self.time = self.time + 1000 if time is None else time
        return self.time

    def add(self, kind, body, flags=0, time=None):
        trailer = words(0, self.tick(time), 1)
        self.records.append(record(kind, padded(body) + trailer, flags))

    def name(self, name, pid=7, tid=None, is_exec=False):
        self.add(3, struct.pack("<II", pid, tid or pid) + name.encode() + b"\0", is_exec << 13)

    def fork(self, child, parent=7):
        self.add(7, struct.pack("<IIIIQ", child, parent, child, parent, 0))

    def map(self, path, start, size=1 << 20, offset=0, pid=7, time=None):
        head = struct.pack("<IIQQQ24xII", pid, pid, start, size, offset, 5, 2)
        self.add(10, head + str(path).encode() + b"\0", 2, time)

    def sample(self, *chain, period=1, event=1, pid=7, branches=(), time=None):
        """`chain` starts with the mark of its first address."""
        body = words(event, chain[1], pid << 32 | pid, self.tick(time), period)
        if self.fields & CALLCHAIN:
            body += words(len(chain), *chain)
        if self.fields & BRANCH_STACK:
            body += words(len(branches), *(word for ends in branches for word in (*ends, 0)))
        self.records.append(record(9, body, 1 if chain[0] == KERNEL else 2))

    def end_round(self):
        self.records.append(record(68, b""))

    def bytes(self):
        count = len(self.events)
        entry = len(self.attribute) + 16
        ids_at = 104 + count * entry
        data_at = ids_at + 8 * count
        data = b"".join(self.records)
        table = b"".join(self.attribute + words(ids_at + 8 * at, 8) for at in range(count))
        ids = b"".join(
            record(0, struct.pack("<i24s", -1, bytes.fromhex(id)) + str(path).encode() + b"\0", 2)
            for path, id in self.build_ids.items()
        )
        names = struct.pack("<II", count, len(self.attribute)) + b"".join(
            self.attribute + struct.pack("<I", 1) + sized(name) + words(at + 1)
            for at, name in enumerate(self.events)
        )
        features_at = data_at + len(data) + 32
        sections = words(features_at, len(ids), features_at + len(ids), len(names))
        present = words(1 << 2 | 1 << 12, 0, 0, 0)
        head = b"PERFILE2" + words(104, entry, 104, count * entry, data_at, len(data), 0, 0)
        return head + present + table + words(*range(1, count + 1)) + data + sections + ids + names
