"""Line counts of the real workloads, against those that llvm-symbolizer gives."""

import json

from support.harness import WORKLOADS, Case, needs_shared, read_counts


def source_of(folder, name):
    return folder / name if (folder / name).exists() else f"/usr/include/{name}"


@needs_shared
class LineCounts(Case):
    def relative_error(self, workload, kind, *route):
        folder = WORKLOADS / workload
        error = total = 0
        for name, expected in read_counts(folder / f"lines-{kind}.expected.tsv").items():
            found = self.counts(
                source_of(folder, name), "--profile", f"lines-{kind}.prof", *route, cwd=folder
            )
            error += sum(
                abs(found.get(line, 0) - expected.get(line, 0)) for line in {*found, *expected}
            )
            total += sum(expected.values())
        print(f"{workload} {kind} {route[0]}: off by {error} of {total}")
        return error / total

    def test_with_a_binary(self):
        for workload in "sqlite", "json":
            for kind in "flat", "cs":
                with self.subTest(workload=workload, kind=kind):
                    self.assertLessEqual(
                        self.relative_error(workload, kind, "--binary", "lines"), 0.001
                    )

    def test_with_a_compile_database(self):
        for workload in "sqlite", "json":
            for kind in "flat", "cs":
                with self.subTest(workload=workload, kind=kind):
                    self.assertLessEqual(
                        self.relative_error(workload, kind, "-p", "lines.db"), 0.01
                    )

    def test_probes_find_the_hottest_lines(self):
        folder = WORKLOADS / "sqlite"
        expected = read_counts(folder / "lines-cs.expected.tsv")["sqlite3.c"]
        hottest = set(sorted(expected, key=expected.get)[-50:])
        for route in ("--binary", "probes"), ("-p", "probes.db"):
            with self.subTest(route=route):
                found = self.counts("sqlite3.c", "--profile", "probes-cs.prof", *route, cwd=folder)
                shared = len(hottest & set(sorted(found, key=found.get)[-300:]))
                print(f"probes {route[0]}: {shared} of 50")
                self.assertGreaterEqual(shared, 45)

    def test_probes_leave_cold_lines_cold(self):
        folder = WORKLOADS / "sqlite"
        for profile in "probes-flat.prof", "probes-cs.prof", "probes-default.afdo":
            with self.subTest(profile=profile):
                linked, compiled = (
                    self.counts("sqlite3.c", "--profile", profile, *route, cwd=folder)
                    for route in (("--binary", "probes"), ("--binary", "none", "-p", "probes.db"))
                )
                hot = {line: count for line, count in linked.items() if count >= 500}
                wrong = [line for line, count in hot.items() if count > 10 * compiled.get(line, 0)]
                print(f"{profile}: {len(wrong)} of {len(hot)} lines are ten times too hot")
                self.assertLessEqual(len(wrong), 2, wrong)
                self.assertNotIn(100337, linked)

    def test_an_unchanged_workload_is_not_stale(self):
        for workload in "sqlite", "json":
            for build in "lines", "probes":
                for route in ("--binary", build), ("-p", f"{build}.db"):
                    with self.subTest(workload=workload, route=route):
                        report = self.json(
                            "doctor",
                            "--profile",
                            f"{build}-default.afdo",
                            *route,
                            cwd=WORKLOADS / workload,
                        )
                        counts = report["counts"]
                        total = counts.pop("total")
                        self.assertEqual(sum(counts.values()), total)
                        self.assertLess(
                            counts["stale"], total / 1000, json.dumps(report["problems"])
                        )
                        self.assertGreater(counts["placed"], 0.6 * total, counts)
