"""How the entries of a record become the counts of lines, by both routes."""

import re

from support.programs import ProgramCase


class LineOffsets(ProgramCase):
    def two_lines(self, first, second, padding=0):
        self.source(
            "a.c",
            "volatile int sink;\n"
            + "\n" * padding
            + (f"void work(void) {{\n  sink = 1; // = {first}\n  sink = 2; // = {second}\n}}\n"),
        )
        self.build()

    def test_the_largest_discriminator_counts_and_instances_add_up(self):
        self.two_lines(75, 9)
        self.profile("""
            [main:1 @ work]:124:0
             1: 20
             1.2: 70
             1.4: 30
             2: 4
            [main:2 @ work]:10:0
             1.2: 5
             2: 5
            """)
        self.assert_both_routes()

    def test_flow_sensitive_copies_add_up(self):
        self.two_lines(111, 50)
        self.profile(f"""
            work:306:0
             1: 100
             1.{1 << 8}: 10
             1.{3 << 14}: 1
             1.2: 105
             2.1: 20
             2.{1 + (1 << 20)}: 30
             2.2: 40
            """)
        self.assert_both_routes()
        self.tool(
            *"llvm-profdata-22 merge --sample --extbinary --profile-isfs app.prof -o fs".split()
        )
        self.assert_both_routes("--profile", "fs")

    def test_an_instance_that_is_duplicated_into_its_base_counts_once(self):
        self.two_lines(130, 13)
        self.profile("""
            main:110:0
             1: work:110
              1: 100
              2: 10
              !Attributes: 6
            work:143:0
             1: 130
             2: 13
            """)
        self.assert_both_routes()
        totals = {entry["name"]: entry["total"] for entry in self.json("top")["functions"]}
        self.assertEqual(totals["work"], 143)

    def test_line_zero_is_on_no_line(self):
        self.two_lines(10, 20)
        self.profile("work:530:0\n 1: 10\n 2: 20\n 65534: 500\n")
        self.assert_both_routes()
        for route in self.ROUTES:
            self.assertEqual(self.accounts(*route), {"placed": 30, "lineZero": 500})

    def test_line_zero_wraps_to_a_plausible_offset_in_a_long_file(self):
        self.source(
            "a.c",
            "volatile int sink;\n"
            + "\n" * (65534 - 2)
            + (
                "void work(void) {\n"
                "  sink = 1; // = 10\n"
                "  // Line 65,536, which has the offset of line 0.\n"
                "  sink = 2; // = 20\n"
                "}\n"
            ),
        )
        self.build()
        self.profile("work:530:0\n 1: 10\n 2: 500\n 3: 20\n")
        self.assert_both_routes()

    def test_a_line_before_the_name_wraps(self):
        self.source(
            "a.cpp",
            """
            volatile int sink;
            struct Box {
              int size = sink; // = 40
              Box();
            };
            Box::Box() {
              sink = 1; // = 41
            }
            """,
        )
        self.build()
        self.profile("_ZN3BoxC2Ev:81:0\n 1: 41\n 65533: 40\n")
        self.assert_both_routes()

    def test_a_count_of_zero_differs_from_no_record(self):
        self.two_lines(10, 0)
        self.profile("work:10:0\n 1: 10\n 2: 0\n")
        for route in self.ROUTES:
            lines = self.json("annotate", "a.c", *route)["lines"]
            self.assertEqual([(line["line"], line["count"]) for line in lines], [(3, 10), (4, 0)])

    def test_sums_saturate(self):
        most = 2**64 - 1
        self.two_lines(most, 2)
        self.profile("".join(f"[main:{at} @ work]:{most}:0\n 1: {most}\n 2: 1\n" for at in (1, 2)))
        self.assert_both_routes()

    def test_windows_line_ends_and_bytes_that_are_not_utf8(self):
        self.two_lines(10, 20)
        windows = self.sources["a.c"].replace("\n", "\r\n").encode()
        self.write("a.c", b"\xef\xbb\xbf/* caf\xe9 */" + windows)
        self.build()
        self.profile("work:30:0\n 1: 10\n 2: 20\n")
        self.assert_both_routes()
        self.assertIn("sink = 2", self.heatlens("annotate", "a.c").stdout)

    def test_a_call_has_its_own_count_apart_from_the_cost_under_it(self):
        self.source(
            "a.c",
            """
            void work(void (*callback)(void)) {
              callback(); // = 10
              callback();
            }
            """,
        )
        self.build()
        self.profile("""
            [work]:10:0
             1: 10 near:7 far:3
            [work:1 @ near]:100:7
             1: 100
            [work:1 @ near:1 @ deep]:2000:1
             1: 2000
            """)
        self.assert_both_routes()
        calls = self.json("annotate", "a.c")["calls"]
        self.assertEqual(
            [(call["line"], call["name"], call["samples"], call["calls"]) for call in calls],
            [(2, "near", 2100, 7), (2, "far", 0, 3)],
        )


class Probes(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source(
            "a.c",
            """
            volatile int sink, other;
            void work(int x) {
              sink = 1;
              if (x) {
                sink = 2;
                other = 3;
              }
              other = 4;
            }
            """,
        )
        self.build("-fpseudo-probe-for-profiling")
        flags = "-O2 -g -fpseudo-probe-for-profiling -S -emit-llvm a.c -o -"
        module = self.tool("clang-22", *flags.split()).stdout
        self.checksum = int(re.search(r'i64 (\d+), !"work"', module)[1])

    def probes(self, checksum):
        self.profile(f"work:230:100\n 1: 100\n 2: 30\n 3: 100\n !CFGChecksum: {checksum}\n")

    def test_a_probe_counts_all_lines_of_its_block(self):
        self.probes(self.checksum)
        for route in self.ROUTES:
            with self.subTest(route=route):
                counts = self.counts("a.c", *route)
                self.assertEqual([counts.get(line) for line in (3, 5, 6, 8)], [100, 30, 30, 100])
                self.assertEqual(self.accounts(*route), {"placed": 230})

    def test_another_checksum_is_stale(self):
        self.probes(self.checksum + 1)
        for route in self.ROUTES:
            with self.subTest(route=route):
                self.assertEqual(self.counts("a.c", *route), {})
                self.assertEqual(self.states("a.c", *route), {"work": "stale"})
                self.assertEqual(self.accounts(*route), {"stale": 230})

    def test_a_binary_without_probes_is_passed_over(self):
        self.probes(self.checksum)
        self.build()
        self.assertEqual(self.counts("a.c", "--binary", "app")[5], 30)
        warning = self.heatlens("annotate", "a.c", "--binary", "app").stderr
        self.assertIn("-fpseudo-probe-for-profiling", warning)
