"""Only like is compared with like, and code is matched wherever it has moved."""

import subprocess

from recording.recorded import RecordingCase
from recording.test_pprof import Encoder

BOTH = "--base", "before", "--profile", "after"
LOOP = """__attribute__((noinline)) static long churn(long state, long turns) {
  while (turns--) state = state * state + turns;
  return state;
}
"""


class Likeness(RecordingCase):
    def take(self, output, body, *arguments, flags=(), head=LOOP):
        self.write("a.c", f"#include <signal.h>\n{head}int main(int n, char **v) {{ {body}; }}\n")
        self.compile("a.c")
        self.heatlens("record", *flags, "-o", output, "--", "./app", *arguments, status=None)

    def assert_no_verdict(self, reason):
        answer = self.json("diff", *BOTH)
        self.assertRegex(answer["reason"], reason)
        self.assertEqual({row["trend"] for row in [answer, *answer["functions"]]}, {None})
        self.assertRegex(self.heatlens("diff", *BOTH).stdout, f"no verdict.*{reason}")
        self.assertRegex(self.error("diff", *BOTH, "--fail-slower", "10"), reason)
        client = self.server(profile="after", base="before")
        client.open(self.root / "a.c")
        client.heat(self.root / "a.c")
        self.assertRegex(client.folder()["comparison"]["details"], reason)

    def test_a_run_that_failed_or_crashed_is_not_faster(self):
        self.take("before", "return churn(n, 200000000) == 1")
        self.take("after", "return churn(n, 40000000) == 1 ? 0 : 3")
        self.assert_no_verdict("status 0, and the new run with 3")
        self.take("after", "return raise(churn(n, 40000000) == 1 ? 0 : SIGKILL)")
        self.assert_no_verdict("cut short")

    def test_other_arguments_are_other_work(self):
        self.take("before", "return churn(n, 40000000L * n) == 1", "long")
        self.take("after", "return churn(n, 40000000L * n) == 1")
        self.assert_no_verdict("other arguments: long")

    def test_a_window_of_a_running_process_has_no_verdict(self):
        self.need_perf()
        self.take("before", "return churn(n, n > 1 ? 1L << 60 : 40000000) == 1")
        program = subprocess.Popen([self.root / "app", "endless"])
        self.addCleanup(program.wait)
        self.addCleanup(program.kill)
        flags = "-q", "-N", "-e", "cpu-clock", "-o", "after", "-p", program.pid
        self.tool("perf", "record", *flags, "--", "sleep", "0.2")
        self.assert_no_verdict("of a running process")

    def test_bytes_are_not_compared_with_time(self):
        for name, unit in ("before", "nanoseconds"), ("after", "bytes"):
            profile = Encoder(unit=unit)
            profile.sample([profile.lines((profile.function("parse", "a.c", 1), 2))], 1000)
            self.write(name, profile.bytes())
        self.assertRegex(self.error("diff", *BOTH), "time in nanoseconds.*cannot be.*bytes")

    def assert_no_line_came_or_went(self, *sides):
        lines = self.json("diff", *sides)["lines"]
        large = [line for line in lines if max(line["baseShare"], line["share"]) > 0.5]
        self.assertTrue(large)
        self.assertEqual([line for line in large if 0 in (line["baseTime"], line["time"])], [])

    def test_a_function_keeps_its_lines_in_another_file(self):
        body = "return churn(n, 100000000) == 1"
        self.take("before", body)
        self.write("churn.h", LOOP)
        self.take("after", body, head='#include "churn.h"\n')
        self.assert_no_line_came_or_went(*BOTH)

    def test_lines_are_matched_between_two_checkouts(self):
        main = "int main(int n, char **v) { return churn(n, 100000000) == 1; }\n"
        for folder, head in ("old", ""), ("new", "int added(int x) {\n  return x + 1;\n}\n"):
            checkout = self.write(f"{folder}/a.c", head + LOOP + main).parent
            self.tool("gcc", "-O1", "-g", "a.c", "-o", "app", cwd=checkout)
            self.heatlens("record", "--", "./app", cwd=checkout)
        self.root /= "new"
        self.assert_no_line_came_or_went("--base", "../old/perf.data", "--profile", "perf.data")

    def test_two_engines_do_not_pass_or_fail_a_gate(self):
        self.write("a.c", LOOP + "int main(int n, char **v) { return churn(n, 9000000) == 1; }")
        self.compile("a.c", "-gdwarf-4", "-Wl,--emit-relocs")
        for output, engine in ("before", "bolt"), ("after", "callgrind"):
            self.heatlens("record", "--counts", "--engine", engine, "-o", output, "--", "./app")
        refusal = self.error("diff", *BOTH, "--fail-instructions", "1")
        self.assertRegex(refusal, "BOLT counted the base and Callgrind")
