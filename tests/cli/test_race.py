"""heatlens race. Its resolution is a benchmark's matter; the differences here are large."""

import signal
import subprocess

from support.harness import HEATLENS, Case
from support.processes import poll

SHORT = ["--seconds", "2"]

PROGRAM = """
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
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

    def test_a_crash_and_a_missing_program(self):
        self.build("old")
        self.assertIn("./new", self.error("race", "./old", "./new"))
        self.build("new", "abort()")
        self.assertIn("./new: the program crashed", self.error("race", "./old", "./new"))

    def test_the_time_limit_ends_no_run_half_way(self):
        body = (
            'FILE *f = fopen("log", "a"); fputs("(", f); fflush(f); usleep(300000); fputs(")", f)'
        )
        self.build("old", body)
        self.assertIn("--seconds", self.error("race", "./old", "./old", "--seconds", "0.7"))
        self.assertRegex((self.root / "log").read_text(), r"^(\(\))+$")

    def test_an_interruption_does_not_blame_the_limit(self):
        self.build("old", 'fclose(fopen("started", "w")); pause()')
        command = [HEATLENS, "race", "./old", "./old"]
        with subprocess.Popen(command, cwd=self.root, stderr=subprocess.PIPE, text=True) as race:
            poll((self.root / "started").exists)
            race.send_signal(signal.SIGINT)
            said = race.communicate()[1]
        self.assertIn("interrupted", said)
        self.assertNotIn("--seconds", said)

    def test_piped_input_reaches_every_run(self):
        self.build("old", "int n = 0; while (getchar() != EOF) ++n; if (n != 300000) abort()")
        self.assertTrue(self.json("race", "./old", "./old", *SHORT, input="x" * 300000)["rounds"])

    def test_sharing_is_seen_however_brief(self):
        self.build("old", "")
        self.write("ledger", "x")
        for body, reason in {
            'close(open("ledger", O_RDWR))': "writes files",
            'rename("none", "other")': "writes files",
            "close(socket(AF_UNIX, SOCK_STREAM, 0))": "socket",
            "if (!fork()) _exit(0); wait(0)": "other processes",
            'flock(open("ledger", O_RDONLY), LOCK_EX)': "system call",
        }.items():
            with self.subTest(body):
                self.build("new", body)
                result = self.race(*SHORT)
                self.assertEqual(result["mode"], "turns")
                self.assertIn(reason, result["reason"])

    def test_written_files_are_compared_and_named(self):
        saving = 'FILE *f = fopen("tmp", "w"); fputs("{}", f); fclose(f); rename("tmp", "result")'
        logging = '; fputs("ran", fopen("log", "a"))'
        self.build("old", saving.format("a") + logging)
        self.build("new", saving.format("b") + logging)
        expected = {"same": ["standard output", "exit status"], "allFiles": True}
        expected |= {"different": ["result"], "varying": ["log"]}
        self.assertEqual(self.race(*SHORT)["outputs"], expected)
        self.build("old", saving.format("a"))
        said = self.heatlens("race", "./old", "./old", *SHORT).stdout
        self.assertIn("The same from both: standard output, exit status, result", said)

    def test_no_temporary_folder_is_needed(self):
        self.build("old", "")
        self.build("new", 'puts("more")')
        self.env["TMPDIR"] = str(self.root / "missing")
        self.assertEqual(self.race(*SHORT)["outputs"]["different"], ["standard output"])
