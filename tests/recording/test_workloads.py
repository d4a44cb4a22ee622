"""Recordings of the real workloads, against perf report and llvm-symbolizer."""

import os
from collections import Counter

from recording.recorded import RecordingCase
from support.harness import WORKLOADS, needs_shared


@needs_shared
class Workloads(RecordingCase):
    def reported_shares(self):
        """In points."""
        fields = ["--no-children", "-g", "none", "--no-demangle", "-F", "period,sym", "-t", "\t"]
        periods = Counter()
        for line in self.tool("perf", "report", "--stdio", "-q", *fields).stdout.splitlines():
            if line.strip():
                period, _, name = line.split(None, 2)
                periods[name.strip()] += int(period)
        return {name: 100 * period / periods.total() for name, period in periods.items()}

    def check_shares(self, workload, binary):
        shares = Counter()
        for name, function in self.top().items():
            shares[name.split(".__uniq.")[0]] += 100 * function["selfShare"]
        reported = Counter()
        for name, share in self.reported_shares().items():
            reported[name.split(".__uniq.")[0]] += share
        # In the system's libraries, the two may choose different aliases of one function.
        symbols = self.tool("llvm-nm-22", "--defined-only", "-j", binary).stdout.split()
        own = {name.split(".__uniq.")[0] for name in symbols}
        errors = {name: abs(shares[name] - reported[name]) for name in own & {*shares, *reported}}
        worst = max(errors, key=errors.get)
        print(f"{workload}: {len(errors)} self shares, off by at most {errors[worst]:.4f} points")
        self.assertLessEqual(errors[worst], 0.1, worst)
        for name in (shares.keys() & reported.keys()) - own:
            self.assertAlmostEqual(shares[name], reported[name], delta=0.1, msg=name)

    def check_lines(self, workload, binary):
        files = self.expected_lines(binary)
        wrong = lines = 0
        for file, expected in files.items():
            if os.path.exists(file):
                found = self.counts(file, "--profile", "perf.data")
                wrong += sum(found.get(line) != expected.get(line) for line in {*found, *expected})
                lines += len(expected)
        print(f"{workload}: {wrong} of {lines} lines have another count")
        self.assertGreater(lines, 50)
        self.assertEqual(wrong, 0)

    def check(self, workload):
        binary = WORKLOADS / workload / "lines"
        self.record(binary, event="cpu-clock", hertz=20000)
        for check in self.check_shares, self.check_lines:
            with self.subTest(check.__name__):
                check(workload, binary)
        self.assertLessEqual(max(f["inclusiveShare"] for f in self.top("--inlined").values()), 1)

    def test_sqlite(self):
        self.check("sqlite")

    def test_json(self):
        self.check("json")
