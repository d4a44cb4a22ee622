"""heatlens race. Its resolution is a benchmark's matter; the differences here are large."""

from support.harness import Case

PROGRAM = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void *work(void *unused) {
  for (volatile long i = 0; i < 10000000L * ROUNDS; ++i) {}
  return 0;
}
int main(int count, char **words) {
  BODY;
  printf("%s", words[count - 1] + (count == 1 ? 5 : 0));
}
"""


class Race(Case):
    def build(self, name, body="work(0)", rounds=1):
        source = self.write("a.c", PROGRAM.replace("BODY", body))
        self.tool("clang-22", "-O1", f"-DROUNDS={rounds}", source, "-o", name)

    def race(self, *flags):
        return self.json("race", "./old", "./new", *flags)

    def test_a_slower_build_with_the_same_output(self):
        self.build("old")
        self.build("new", rounds=4)
        result = self.race("--", "an argument")
        self.assertEqual((result["verdict"], result["mode"]), ("slower", "together"))
        self.assertTrue(1 < result["low"] < result["ratio"] < result["high"])
        self.assertTrue(result["sameOutput"])
        self.assertIn("faster", self.heatlens("race", "./new", "./old").stdout)

    def test_another_output_or_status(self):
        self.build("old")
        for body in 'puts("more")', "return 3":
            self.build("new", body)
            self.assertFalse(self.race()["sameOutput"])

    def test_programs_that_would_disturb_each_other_run_in_turn(self):
        self.build("old", "")
        for reason, body in {
            "threads": "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0)",
            "writes files": 'FILE *f = fopen("out", "w"); fputs("x", f); work(0)',
            "waiting": "usleep(50000)",
        }.items():
            self.build("new", body, rounds=8)
            result = self.race()
            self.assertEqual((result["mode"], result["verdict"]), ("turns", "slower"))
            self.assertIn(reason, result["reason"])

    def test_each_run_reads_the_input_from_its_start(self):
        self.build("old", "if (getchar() != 'x') abort(); work(0)")
        self.build("new", "if (getchar() != 'x') abort()")
        with self.write("input", "x").open() as given:
            self.assertTrue(self.json("race", "./old", "./new", stdin=given)["sameOutput"])

    def test_a_crash_a_hang_and_a_missing_program(self):
        self.build("old")
        self.assertIn("./new", self.error("race", "./old", "./new"))
        self.build("new", "abort()")
        self.assertIn("./new: the program crashed", self.error("race", "./old", "./new"))
        self.build("new", "pause()")
        self.assertIn("--seconds", self.error("race", "./old", "./new", "--seconds", "0.3"))
