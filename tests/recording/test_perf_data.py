"""perf.data is read without perf, in each of its layouts and with each kind of record."""

import os
import random
import re
import struct
import subprocess

from recording.recorded import RECORD, RecordingCase
from support import perf_file
from support.perf_file import DEFERRED, KERNEL, USER, PerfFile, record, words
from support.toolchains import NEWER_PERF, PERFS

BASE = 0x555555554000
DEEP = """
    #include <signal.h>
    #include <stdlib.h>
    void spin(void);
    static int compare(const void *left, const void *right) {
      spin();
      return left < right;
    }
    static void handle(int number) {
      _Alignas(64) char pair[2 + number];
      qsort(pair, 2, 1, compare);
    }
    int main(void) {
      signal(SIGUSR1, handle);
      raise(SIGUSR1);
      return 0;
    }
    """


class Layouts(RecordingCase):
    def test_each_has_the_counts_that_perf_reads_from_it(self):
        self.spinner()
        layouts = [["-z"], ["--threads"], ["--threads", "-z"], ["--buildid-mmap"], ["-d", "-I"]]
        for version, perf in PERFS.items():
            self.env["PATH"] = f"{perf.parent}:{os.environ['PATH']}"
            for flags in layouts:
                with self.subTest(perf=version, flags=flags):
                    self.tool("rm", "-rf", "perf.data")
                    self.record(flags=["-g", *flags])
                    self.assert_lines()
                    self.assertIn("spin", self.json("top")["functions"][0]["name"])

    def test_a_pipe(self):
        self.need_perf()
        self.spinner()
        for perf in PERFS.values():
            self.env["PATH"] = f"{perf.parent}:{os.environ['PATH']}"
            with open(self.root / "perf.data", "wb") as out:
                command = [*RECORD, "-g", "-e", "cpu-clock:u", "-o", "-", "./app"]
                subprocess.run(command, cwd=self.root, env=self.env, stdout=out, check=True)
            self.assert_lines()
            self.assertEqual(self.json("top")["profile"]["unit"], "ns")

    def test_no_perf_is_needed(self):
        self.spinner()
        self.record()
        expected = self.expected_lines()[str(self.root / "spin.c")]
        self.env["PATH"] = ""
        self.assertEqual(self.counts("spin.c"), expected)

    def test_the_members_of_a_group_have_their_own_weights(self):
        self.spinner()
        self.env["PATH"] = f"{NEWER_PERF.parent}:{os.environ['PATH']}"
        self.record(event="{cpu-clock,page-faults}:Su")
        printed = self.tool("perf", "script", "-i", "perf.data", "-G", "-F", "period,event").stdout
        for event in "cpu-clock", "page-faults":
            expected = sum(int(period) for period in re.findall(rf"(\d+) +{event}", printed))
            self.assertEqual(
                self.json("top", "--event", event)["profile"]["totalSamples"], expected
            )

    def test_a_copy_of_the_stack_is_unwound_through_libraries_and_signals(self):
        for compiler in "clang-22", "gcc":
            with self.subTest(compiler=compiler):
                self.spinner("-fomit-frame-pointer", main=DEEP, compiler=compiler)
                self.record(flags=["--call-graph", "dwarf,16384"], hertz=1000)
                # A sample in the loader's `_start` gives both functions of that name a suffix.
                frames = [name.split(".__uniq.")[0] for name in self.contexts("spin")[0]["frames"]]
                own = [name for name in frames if name in {"_start", "main", "handle", "compare"}]
                self.assertEqual(own, ["_start", "main", "handle", "compare"])

    def test_kernel_functions_have_the_names_that_perf_gives(self):
        self.need_perf()
        copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1k", "count=200000"]
        self.tool(*RECORD, "-N", "-e", "cpu-clock", "-o", "perf.data", *copy)
        printed = self.tool("perf", "script", "-i", "perf.data", "-F", "ip,sym").stdout
        names = re.findall(r"(?m)^ *ffff\w{12} (\w+)$", printed)
        found = self.top()
        # Without the right to sample the kernel, there is none on either side.
        named = sum(name in found for name in names)
        self.assertGreaterEqual(named, 0.9 * len(names))
        self.assertEqual("[kernel]" in self.heatlens("top").stdout, bool(names))


class Written(RecordingCase):
    def setUp(self):
        super().setUp()
        self.spinner("-fPIE", "-pie", "-fuse-ld=bfd", "-Wl,--build-id")
        symbols = re.findall(r"(\w+) T (\w+)", self.tool("llvm-nm-22", "app").stdout)
        self.at = {name: BASE + int(address, 16) for address, name in symbols}
        self.spin, self.main = self.at["spin"] + 1, self.at["main"] + 2

    def start(self, *events, **options):
        self.file = PerfFile(*events, **options)
        self.file.name("app")
        self.file.map(self.root / "app", BASE)
        return self.file

    def weights(self, *arguments):
        self.write("perf.data", self.file.bytes())
        return {name: f["self"] for name, f in self.top(*arguments).items() if f["self"]}

    def callers(self, function):
        return self.contexts(function)[0]["frames"]


class Records(Written):
    def test_unknown_attributes_and_records_are_skipped(self):
        file = self.start(attribute_size=200)
        file.add(55, b"from a later kernel")
        file.records += [record(120, b"from a later perf"), record(71, words(24, 0, 0, 0, 0))]
        file.records.append(b"\xff" * 24)
        file.sample(USER, self.spin, period=5)
        self.assertEqual(self.weights(), {"spin": 5})

    def test_a_mapping_from_another_cpu_comes_first_by_its_time(self):
        self.file = file = PerfFile()
        file.sample(USER, self.spin, time=2000)
        file.end_round()
        file.map(self.root / "app", BASE, time=1000)
        file.map("/gone/other", BASE, time=3000)
        file.sample(USER, self.spin, period=2, time=2500)
        file.sample(USER, self.spin, period=4, time=4000)
        file.end_round()
        self.assertEqual(self.weights(), {"spin": 3, "(other)": 4})

    def test_a_fork_keeps_the_mappings_and_an_exec_drops_them(self):
        file = self.start()
        file.fork(8)
        file.sample(USER, self.spin, pid=8)
        file.name("next", pid=8, is_exec=True)
        file.sample(USER, self.spin, pid=8, period=2)
        file.sample(USER, self.spin, period=4)
        self.assertEqual(self.weights(), {"spin": 5, "(unknown)": 2})
        self.assertEqual(self.weights("--process", "next"), {"(unknown)": 2})

    def test_a_mapping_inside_another_leaves_both_its_ends(self):
        file = self.start()
        file.map("//anon", self.spin, size=1)
        for address in self.spin - 1, self.spin, self.spin + 1:
            file.sample(USER, address)
        self.assertEqual(self.weights(), {"spin": 2, "(JIT code)": 1})

    def test_an_odd_frame_costs_only_itself(self):
        file, program = self.start(), 0xFFFFFFFFC0100000
        file.add(17, struct.pack("<QIHH", program, 256, 1, 0) + b"bpf_prog_12_filter\0")
        file.sample(USER, self.spin, 2**64 - 5, 0xFFFF800000000010, self.main, 0x41, period=8)
        file.sample(KERNEL, program + 16, USER, self.spin, period=2)
        self.assertEqual(self.weights(), {"spin": 8, "bpf_prog_12_filter": 2})
        self.assertEqual(self.callers("spin"), ["main", "(unknown)", "spin"])
        self.assertNotIn("kernel", self.accounts())

    def test_the_users_frames_may_follow_in_a_later_record(self):
        file = self.start()
        file.sample(KERNEL, 0xFFFFFFFF81000010, DEFERRED, 99, period=3)
        file.add(22, words(99, 2, self.spin, self.main))
        self.assertEqual(self.weights(), {"(kernel)": 3})
        self.assertEqual(self.callers("(kernel)"), ["main", "spin", "(kernel)"])

    def test_branch_records_may_be_the_call_stack(self):
        file = self.start("cpu-clock", branches=perf_file.BRANCH_CALL_STACK)
        file.sample(USER, self.spin, period=9, branches=[(self.main, self.at["spin"])])
        self.assertEqual(self.weights(), {"spin": 9})
        self.assertEqual(self.callers("spin"), ["main", "spin"])
        self.assertEqual(self.json("top")["profile"]["unit"], "ns")

    def test_losses_have_their_share(self):
        file = self.start()
        for _ in range(30):
            file.sample(USER, self.spin)
        file.add(2, words(1, 10))
        file.add(13, words(10))
        file.add(5, words(10_000, 1, 1))
        file.add(6, words(12_900, 1, 1))
        self.weights()
        for said in self.problems(), self.heatlens("top").stderr:
            self.assertIn("lost 10 samples, 25.0%", said)
            self.assertIn("throttled sampling 1 time, for about 10.0%", said)

    def test_a_file_that_is_cut_shows_its_start_and_says_so(self):
        file = self.start()
        for _ in range(10):
            file.sample(USER, self.spin)
        whole = file.bytes()
        self.write("perf.data", whole[: whole.index(file.records[-1]) + 20])
        self.assertEqual(self.top()["spin"]["self"], 9)
        self.assertIn("cut short", self.problems())

    def test_changed_bytes_never_crash(self):
        file = self.start("cycles", "instructions", branches=perf_file.BRANCH_CALL_STACK)
        file.sample(USER, self.spin, self.main, branches=[(self.main, self.spin)])
        whole, generator = file.bytes(), random.Random(11)
        for _ in range(60):
            changed = bytearray(whole)
            changed[generator.randrange(8, len(whole))] = generator.choice([0, 1, 0x80, 0xFF])
            self.write("perf.data", changed)
            done = self.heatlens("top", "--profile", "perf.data", status=None)
            self.assertTrue(done.returncode == 0 or "perf.data: " in done.stderr, done.stderr)


class Events(Written):
    def test_the_cores_of_a_hybrid_cpu_add_up(self):
        names = "cpu_atom/cycles/P", "cpu_core/cycles/P", "cpu_atom/branches/u", "dummy:HG"
        file = self.start(*names)
        for event, period in (3, 100), (2, 20), (1, 3):
            file.sample(USER, self.spin, event=event, period=period)
        self.assertEqual(self.weights(), {"spin": 23})
        self.assertRegex(self.problems(), "Only the event cycles:P .*cpu_atom/branches/u")
        chosen = {"cycles": 23, "cycles:P": 23, "cpu_core/cycles/": 20, "branches:u": 100}
        for event, weight in chosen.items():
            self.assertEqual(self.weights("--event", event), {"spin": weight}, event)

    def test_one_event_with_other_modifiers_is_another(self):
        file = self.start("cycles:u", "cycles:k", "cycles")
        for event in 1, 2, 3:
            file.sample(USER, self.spin, event=event, period=10**event)
        for event, weight in {"": 10, "cycles:k": 100, "cycles": 1000}.items():
            self.assertEqual(self.weights("--event", event), {"spin": weight}, event)


class Builds(Written):
    def setUp(self):
        super().setUp()
        self.id = re.search(r"Build ID: (\w+)", self.tool("readelf", "-n", "app").stdout)[1]

    def test_a_library_of_another_build_loses_only_its_own_lines(self):
        self.compile("-shared", "-fPIC", "-Wl,--build-id", "spin.c", output="libspin.so")
        file = self.start()
        file.build_ids = {self.root / "libspin.so": "ab" * 20, self.root / "app": self.id}
        file.map(self.root / "libspin.so", 0x7F0000000000)
        file.sample(USER, 0x7F0000001110, period=90)
        file.sample(USER, self.spin, period=10)
        self.assertEqual(self.weights(), {"(libspin.so)": 90, "spin": 10})
        self.assertRegex(self.problems(), "libspin.so is another build.*90.0%")

    def test_the_build_id_finds_a_binary_under_any_name(self):
        file = self.start()
        file.build_ids = {self.root / "app": self.id}
        file.sample(USER, self.spin)
        elsewhere = self.write("../far/other name", (self.root / "app").read_bytes())
        (self.root / "app").unlink()
        self.assertEqual(self.weights(), {"(app)": 1})
        self.assertEqual(self.weights("--binary", elsewhere), {"spin": 1})
        elsewhere.rename(self.root / "beside")
        self.assertEqual(self.weights(), {"spin": 1})
