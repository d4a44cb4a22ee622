"""pprof files, from an encoder that shares nothing with the reader."""

import gzip
import random
import re

from recording.recorded import RecordingCase
from support.extbinary import numbers


def message(*fields):
    """Each field is its number and an integer or bytes."""
    return b"".join(
        numbers(tag << 3, value)
        if isinstance(value, int)
        else numbers(tag << 3 | 2, len(value)) + value
        for tag, value in fields
    )


class Encoder:
    def __init__(self, packed=True, unit="nanoseconds"):
        self.packed = packed
        self.strings = {"": 0}
        self.fields = []
        for kind, unit in ("samples", "count"), ("cpu", unit):
            self.fields.append((1, message((1, self.string(kind)), (2, self.string(unit)))))

    def string(self, text):
        return self.strings.setdefault(str(text), len(self.strings))

    def add(self, tag, *fields):
        """Returns the new entry's id."""
        self.fields.append((tag, message((1, len(self.fields)), *fields)))
        return len(self.fields) - 1

    def mapping(self, path, start, size, offset, build_id):
        names = (5, self.string(path)), (6, self.string(build_id))
        return self.add(3, (2, start), (3, start + size), (4, offset), *names)

    def function(self, name, file, start):
        return self.add(5, (2, self.string(name)), (4, self.string(file)), (5, start))

    def lines(self, *frames):
        """Each is a function and a line, the innermost first."""
        return self.add(4, *((4, message((1, function), (2, line))) for function, line in frames))

    def address(self, mapping, address):
        return self.add(4, (2, mapping), (3, address))

    def sample(self, stack, count):
        lists = (1, stack), (2, [count, count * 1000])
        if self.packed:
            fields = [(tag, numbers(*values)) for tag, values in lists]
        else:
            fields = [(tag, value) for tag, values in lists for value in values]
        self.fields.append((2, message(*fields)))

    def bytes(self):
        return message(*self.fields, *((6, text.encode()) for text in self.strings))


class Pprof(RecordingCase):
    PROFILE = ("--profile", "cpu.pb")
    COUNTS = {4: 30_000, 12: 12_000}

    def symbolised(self, has_starts=True, **options):
        self.spinner()
        encoder = Encoder(**options)
        mix = encoder.function("mix", self.root / "spin.c", 3 * has_starts)
        spin = encoder.function("spin", self.root / "spin.c", 6 * has_starts)
        main = encoder.lines((encoder.function("main", self.root / "main.c", 2 * has_starts), 3))
        encoder.sample([encoder.lines((mix, 4), (spin, 11)), main], 30)
        encoder.sample([encoder.lines((spin, 12)), main], 12)
        (self.root / "app").unlink()
        return encoder

    def unsymbolised(self, build_id):
        """One sample at the first instruction of spin."""
        self.spinner("-fuse-ld=lld", "-Wl,--build-id=0x1234567812345678")
        address = int(re.search(r"(\w+) T spin", self.tool("llvm-nm-22", "app").stdout)[1], 16)
        offset, start, size = next(s for s in self.segments("app") if 0 <= address - s[1] < s[2])
        encoder, base = Encoder(), 0x55550000
        mapping = encoder.mapping(self.root / "app", base + start, size, offset, build_id)
        encoder.sample([encoder.address(mapping, base + address)], 5)
        self.write("cpu.pb", encoder.bytes())

    def test_lines_and_contexts(self):
        for options in {}, {"packed": False}, {"has_starts": False}:
            content = self.symbolised(**options).bytes()
            for data in content, gzip.compress(content):
                with self.subTest(options=options, gzip=data is not content):
                    self.write("cpu.pb", data)
                    self.assertEqual(self.counts("spin.c", *self.PROFILE), self.COUNTS)
                    self.assert_called_from("main", "mix", profile="cpu.pb")

    def test_the_event_chooses_the_values(self):
        self.write("cpu.pb", self.symbolised().bytes())
        found = self.counts("spin.c", *self.PROFILE, "--event", "samples")
        self.assertEqual(found, {4: 30, 12: 12})
        self.assertIn("samples, cpu", self.error("top", *self.PROFILE, "--event", "heap"))

    def test_a_shared_index_has_all_the_metrics(self):
        self.write("cpu.pb", self.symbolised().bytes())
        self.heatlens("index", *self.PROFILE, "-o", "all.heatidx")
        (self.root / "cpu.pb").unlink()
        index = "--profile", "all.heatidx"
        self.assertEqual(self.counts("spin.c", *index), self.COUNTS)
        self.assertEqual(self.counts("spin.c", *index, "--event", "samples"), {4: 30, 12: 12})
        self.assertIn("cpu, samples", self.error("top", *index, "--event", "heap"))

    def test_units(self):
        for unit, factor in {"seconds": 10**9, "ms": 10**6, "kilobytes": 1024, "bytes": 1}.items():
            self.write("cpu.pb", self.symbolised(unit=unit).bytes())
            self.assertEqual(self.counts("spin.c", *self.PROFILE)[4], 30_000 * factor)
        self.assertRegex(self.heatlens("top", *self.PROFILE).stdout, r"bytes.*\n +42.0 kB")

    def test_dropped_frames_go_to_their_callers(self):
        cases = [("m(?:i|a)x", "", {11: 30_000, 12: 12_000}), ("spin|mix", "", {})]
        for dropped, kept, expected in *cases, ("mix|spi", "m.*", self.COUNTS):
            encoder = self.symbolised()
            encoder.fields += [(7, encoder.string(dropped)), (8, encoder.string(kept))]
            self.write("cpu.pb", encoder.bytes())
            self.assertEqual(self.counts("spin.c", *self.PROFILE), expected)
            self.assertEqual(self.top(profile="cpu.pb").get("main", {}).get("self", 0), 0 if expected else 42_000)

    def test_ports_takes_the_given_binary(self):
        self.write("cpu.pb", self.symbolised().bytes())
        self.spinner()
        table = self.json("ports", "spin", *self.PROFILE, "--binary", "app")
        self.assertEqual(table["origin"], "from the binary app")

    def test_addresses_are_symbolised(self):
        self.unsymbolised("1234567812345678")
        self.assertEqual(self.counts("spin.c", *self.PROFILE), {6: 5000})

    def test_another_build_is_refused(self):
        self.unsymbolised("abcdef")
        self.assertIn("app is another build", self.error("top", *self.PROFILE))

    def test_damage_is_named(self):
        encoder = self.symbolised()
        whole = encoder.bytes()
        encoder.sample([999], 1)
        for data in whole[:-3], gzip.compress(whole)[:-12], encoder.bytes():
            self.write("cpu.pb", data)
            self.assertIn("cpu.pb", self.error("top", *self.PROFILE))

    def test_changed_bytes_never_crash(self):
        whole, rng = self.symbolised().bytes(), random.Random(1)
        for _ in range(40):
            data = bytearray(whole)
            data[rng.randrange(len(data))] = rng.randrange(256)
            self.write("cpu.pb", bytes(data))
            done = self.heatlens("annotate", "spin.c", *self.PROFILE, status=None)
            self.assertIn(done.returncode, (0, 1), data)
