"""Each kind of wait, against a program that times its own."""

from recording import test_waits


class TimedWaits(test_waits.WaitCase):
    def assert_timed(self, compiler, *flags):
        self.build("timed.cpp", "-fopenmp", *flags, compiler=compiler)
        self.env["OMP_WAIT_POLICY"] = "passive"
        before = test_waits.stolen_nanoseconds()
        self.heatlens("record", "--", "sh", "-c", "./app >timed")
        # The program's own clocks take it for waiting when a hypervisor takes its core.
        stolen = test_waits.stolen_nanoseconds() - before
        waits = self.json("waits")["waits"]
        rows = [row.split() for row in (self.root / "timed").read_text().splitlines()]
        self.assertEqual(len(rows), 10)
        for line, kind, time in rows:
            with self.subTest(line=line, kind=kind):
                found = [x for x in waits if (x["line"], x["kind"]) == (int(line), kind)]
                # A file in memory is flushed without any wait.
                delta = max(0.15 * int(time), 25e6) + stolen
                self.assertAlmostEqual(sum(x["time"] for x in found), int(time), delta=delta)
                self.assertEqual([x for x in found if x["idle"]], [])
        for waiter, holder, lock in (
            ("guard(table)", "Holds the mutex", "table"),
            ("reading(catalogue)", "Holds the shared mutex", "catalogue"),
            ('TIMED("join")', "Is joined", ""),
        ):
            with self.subTest(waiter):
                wait = next(x for x in waits if x["line"] == self.line_of(waiter))
                self.assertEqual(wait["holders"][0]["line"], self.line_of(holder))
                self.assertTrue("".join(wait["locks"]).endswith(lock), wait["locks"])

    def test_each_kind_from_gcc(self):
        self.assert_timed("g++", "-O2", "-fomit-frame-pointer")

    def test_each_kind_from_clang(self):
        self.assert_timed("clang++-22", "-O2", "-fomit-frame-pointer")
