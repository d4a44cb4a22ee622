"""GCC's AutoFDO files are read, and a known format that is not read is refused by its name."""

import re
import struct

from support.programs import ProgramCase
from support.toolchains import NEWER_GCC

PROGRAM = """
    volatile int sink;
    static inline __attribute__((always_inline)) void store(int value) {
      sink = value; // = 500
    }
    void hot(int n) {
      sink = n; // = 300
      store(n);
      sink = 3; // = 700
    }
    """
OLD_VERSION = 0x3430372A


def gcc_profile(layout, version=None, has_timestamps=True):
    def words(*values):
        return struct.pack(f"<{len(values)}I", *values)

    def counts(*values):
        return struct.pack(f"<{len(values)}Q", *values)

    def string(text):
        data = text.encode() + b"\0"
        if layout == 1:
            data += bytes(-len(data) % 4)
        return words(len(data) // (4 if layout == 1 else 1)) + data

    def position(offset, count):
        return words(offset << 16, 0) + counts(count)

    data = b"adcg" + words(version or layout, 0)
    if layout == 3:
        cutoffs = [10000, *range(100000, 1000000, 100000), 950000, 990000, 999000, 999900]
        cutoffs += [999990, 999999]
        data += words(0xA8000000) + counts(1500, 700, 300, 3, 1, len(cutoffs))
        data += b"".join(words(cutoff) + counts(300, 3) for cutoff in cutoffs)
    data += words(0xAA000000, 0) + (words(1) + string("a.c") if layout == 3 else b"") + words(3)
    for name in "", "hot", "store":
        data += string(name) + (words(0 if name else 2**32 - 1) if layout == 3 else b"")
    data += words(0xAC000000, 0, 1) + counts(300)
    data += counts(1) if layout == 3 and has_timestamps else b""
    data += words(1, 2, 1) + position(1, 300) + position(3, 700)
    data += words(2 << 16, 2, 1, 0) + position(1, 500)
    return data + words(0xAE000000, 0, 0, 0xAF000000, 384) + bytes(12 * 128)


class GccProfiles(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("a.c", PROGRAM)

    def test_each_layout_under_each_number_that_it_is_written_with(self):
        self.build("-O2", "-g", compiler="gcc")
        files = [gcc_profile(layout) for layout in (1, 2, 3)]
        files += [gcc_profile(layout, OLD_VERSION) for layout in (1, 3)]
        for content in *files, gcc_profile(3, has_timestamps=False):
            self.write("app.afdo", content)
            self.assertEqual(self.json("top")["functions"][0]["total"], 1500)
            lines = self.json("annotate", "a.c", "--binary", "app")["lines"]
            found = {line["line"]: line["count"] for line in lines if line["count"]}
            self.assertEqual(found, {3: 500, 6: 300, 8: 700})

    def test_gcc_reads_the_same_counts_from_them(self):
        for compiler, layout in ("gcc-12", 2), (NEWER_GCC, 3):
            with self.subTest(layout=layout):
                self.write("app.afdo", gcc_profile(layout))
                flags = ["-fauto-profile=app.afdo", "-fdump-ipa-afdo-blocks-details=dump"]
                self.tool(compiler, "-O2", "-g", *flags, "-c", "a.c")
                counts = self.counts("a.c", "--binary", "none")
                # GCC 12 gives the only block its first count, and GCC 16 its largest.
                count = counts[6] if layout == 2 else max(counts.values())
                self.assertRegex((self.root / "dump").read_text(), rf"count:? {count}\b")

    def test_damage_is_named(self):
        whole = gcc_profile(3)
        for size in range(12, whole.index(b"\0\0\0\xae"), 37):
            self.write("app.afdo", whole[:size])
            self.assertRegex(self.error("top", "--profile", "app.afdo"), "app.afdo: .*offset")


class Refused(ProgramCase):
    def test_by_name(self):
        formats = {
            "jemalloc": "heap_v2/4096\n  t*: 2: 20480 [0: 0]\n@ 0x401136\n",
            "heap profile": "heap profile: 1: 2 [3: 4] @ heap/1048576\n",
            "Massif": "desc: (none)\ncmd: ./app\ntime_unit: i\n",
            "gprof": "gmon\1\0\0\0",
            "gcov": "adcg*22B\0\0\0\0",
            "speedscope": '{"$schema":"https://www.speedscope.app/file-format-schema.json"}',
            "Chrome trace": '{"traceEvents":[]}',
            "V8": '{"nodes":[{"id":1,"callFrame":{}}]}',
            "perf report": "# Samples: 4K of event 'cycles'\n#\n# Overhead  Command\n 9.0% app\n",
            "big-endian": "2ELIFREP\0\0\0\0\0\0\0h",
        }
        for name, content in formats.items():
            with self.subTest(name):
                self.write("input", content)
                message = self.error("top", "--profile", "input")
                self.assertRegex(message, f"input: this is .*{re.escape(name)}")
