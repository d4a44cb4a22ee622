"""What all runs of a program have in common: input, output, signals, orphans and status."""

import contextlib
import os
import pty
import signal
import subprocess
import time

from recording.recorded import RecordingCase
from support.harness import HEATLENS
from support.processes import descendants_of, has_ended, poll

HEADERS = """
    #include <signal.h>
    #include <stdio.h>
    #include <sys/stat.h>
    #include <sys/wait.h>
    #include <unistd.h>
    volatile long sink;
    __attribute__((noinline)) void work(void) { for (long i = 0; i < 40000000; ++i) sink += i; }
    void note(const char *file, long value) {
      FILE *out = fopen(file, "a");
      fprintf(out, "%ld ", value);
      fclose(out);
    }
    volatile sig_atomic_t signals;
    void count(int signal) { ++signals; }
    """
READS = 'long n = 0; while (getchar() != EOF) ++n; work(); note("seen", n);'
SAVES = """
    signal(SIGINT, count); signal(SIGTERM, count);
    work(); note("started", getppid());
    while (!signals) usleep(1000);
    for (int i = 0; i < 25; ++i) usleep(100000);
    note("seen", signals);"""


class Runs(RecordingCase):
    def program(self, body):
        self.write("a.c", f"{HEADERS} int main(int given, char **words) {{ {body} }}")
        self.tool("clang-22", "-O1", "-g", "a.c", "-Wl,--emit-relocs", "-o", "app")

    def seen(self):
        values = [int(word) for word in (self.root / "seen").read_text().split()]
        (self.root / "seen").unlink()
        return values

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        process = subprocess.Popen([HEATLENS, *arguments], cwd=self.root, env=self.env, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def at_terminal(self, arguments, typed, after=lambda: True):
        """Returns what the terminal showed."""
        keyboard, screen = pty.openpty()
        self.addCleanup(os.close, keyboard)
        command = ["setsid", "--ctty", "--wait", HEATLENS, *arguments]
        files = {"stdin": screen, "stdout": screen, "stderr": screen}
        with subprocess.Popen(command, cwd=self.root, env=self.env, **files):
            os.close(screen)
            poll(after)
            os.write(keyboard, typed)
            shown = b""
            with contextlib.suppress(OSError):
                while True:
                    shown += os.read(keyboard, 4096)
        return shown.decode()

    def test_each_run_gets_the_same_input(self):
        self.program(READS)
        for flags in ["--repeat", "2"], ["--counts"], ["--branches", "--repeat", "2"]:
            with self.subTest(flags):
                done = self.heatlens("record", *flags, "--", "./app", input="x" * 300000)
                self.assertIn("the program will run", done.stderr)
                self.assertEqual(self.seen()[:2], [300000, 300000])
        with self.write("input", "skipped rest").open("rb", buffering=0) as given:
            given.read(8)
            self.heatlens("record", "--repeat", "2", "--", "./app", stdin=given)
        self.assertEqual(self.seen(), [4, 4])

    def test_a_pipe_that_never_ends_is_not_waited_for(self):
        self.program('note("seen", getchar()); work();')
        recorder = self.start("record", "--repeat", "2", "--", "./app", stdin=subprocess.PIPE)
        self.addCleanup(recorder.stdin.close)
        recorder.stdin.write(b"A")
        recorder.stdin.flush()
        self.assertEqual((recorder.wait(), self.seen()), (0, [65, 65]))

    def test_a_program_that_reads_the_terminal_runs_once(self):
        self.program('note("seen", getchar()); work();')
        for arguments in (
            ["record", "--counts", "--", "./app"],
            ["record", "--repeat", "3", "--", "./app"],
            ["race", "./app", "./app"],
        ):
            with self.subTest(arguments):
                shown = self.at_terminal(arguments, b"A\n")
                self.assertRegex(shown, "(?s)input is a terminal.*read from the terminal")
                self.assertEqual(self.seen(), [65])

    def test_a_program_that_leaves_the_terminal_alone_is_repeated(self):
        self.program('note("seen", isatty(0)); work();')
        self.at_terminal(["record", "--repeat", "2", "--", "./app"], b"")
        self.assertEqual(self.seen(), [1, 1])

    def test_ctrl_c_arrives_once_and_the_program_may_save(self):
        self.program(SAVES)
        arguments = ["record", "--repeat", "3", "--", "./app"]
        shown = self.at_terminal(arguments, b"\x03", after=(self.root / "started").exists)
        self.assertEqual(self.seen(), [1])
        self.assertRegex(shown, "(?s)only 1 of 3 times.*Recorded")

    def test_a_signal_arrives_once_whoever_gets_it(self):
        self.program(SAVES)
        for send, number in (os.kill, signal.SIGINT), (os.killpg, signal.SIGTERM):
            with self.subTest(send):
                (self.root / "started").unlink(missing_ok=True)
                recorder = self.start("record", "--", "./app", start_new_session=True)
                poll((self.root / "started").exists)
                send(recorder.pid, number)
                recorder.wait()
                self.assertEqual(self.seen(), [1])

    def test_a_signal_arrives_once_while_the_keeper_gets_no_core(self):
        self.program(SAVES)
        recorder = self.start("record", "--", "./app", start_new_session=True)
        started = self.root / "started"
        keeper = int(poll(lambda: started.exists() and started.read_text()))
        os.kill(keeper, signal.SIGSTOP)
        os.killpg(recorder.pid, signal.SIGINT)
        time.sleep(0.5)
        os.kill(keeper, signal.SIGCONT)
        recorder.wait()
        self.assertEqual(self.seen(), [1])

    def test_orphans_are_reaped(self):
        self.program("""
            int ends[2], orphan = 0;
            if (pipe(ends) == 0 && fork() == 0) {
              if ((orphan = fork()) == 0) _exit(0);
              _exit(write(ends[1], &orphan, sizeof orphan) < 0);
            }
            wait(0);
            if (read(ends[0], &orphan, sizeof orphan) < 0) return 1;
            while (kill(orphan, 0) == 0) usleep(1000);
            work();""")
        self.assertEqual(self.json("record", "--", "./app")["status"], 0)
        self.assertTrue(self.json("race", "./app", "./app", "--seconds", "3")["sameOutput"])

    def test_a_usual_status_need_not_be_0(self):
        self.program("work(); return 1;")
        self.assertEqual(self.json("record", "--repeat", "3", "--", "./app")["profile"]["runs"], 3)
        self.assertTrue(self.json("record", "--counts", "--", "./app")["profile"]["counts"])

    def test_a_run_that_ends_differently_is_named(self):
        self.program('work(); return mkdir("once", 0777) != 0;')
        self.assertIn("later run ended with status 1", self.error("record", "--counts", "./app"))
        (self.root / "once").rmdir()
        self.assertIn("only 2 of 5", self.heatlens("record", "--repeat", "5", "./app").stderr)

    def test_the_report_stays_out_of_the_programs_output(self):
        self.program('work(); if (given > 1) printf("mine");')
        done = self.heatlens("record", "--", "./app", "print")
        self.assertEqual(done.stdout, "mine")
        self.assertIn("Recorded", done.stderr)
        self.tool("sh", "-c", '"$0" record --counts -- ./app print >out', HEATLENS)
        self.assertEqual((self.root / "out").read_text(), "mine")
        self.assertIn("Recorded", self.heatlens("record", "--", "./app").stdout)

    def test_a_counted_runs_output_is_not_stored(self):
        self.program('struct stat out; fstat(1, &out); note("seen", S_ISREG(out.st_mode)); work();')
        self.heatlens("record", "--counts", "--", "./app")
        self.assertEqual(set(self.seen()), {0})

    def test_work_in_several_processes_is_the_same_work(self):
        self.program("if (fork()) wait(0); for (int i = 0; i < 4; ++i) work();")
        self.assertTrue(self.json("record", "--counts", "./app")["profile"]["counts"]["sameWork"])

    def test_a_second_recorder_is_refused_and_a_killed_one_leaves_nothing(self):
        self.program('work(); if (given > 1 && mkdir("timed", 0777)) note("counting", 0), pause();')
        scratch = self.root.parent / "tmp"
        scratch.mkdir()
        self.env["TMPDIR"] = str(scratch)
        recorder = self.start("record", "--counts", "--", "./app", "slow")
        poll((self.root / "counting").exists)
        self.assertIn("another heatlens", self.error("record", "--", "./app"))
        family = descendants_of(recorder.pid)
        recorder.kill()
        poll(lambda: all(map(has_ended, family)))
        self.heatlens("record", "--counts", "--", "./app")
        self.assertEqual(list(scratch.iterdir()), [])

    def test_a_program_that_cannot_start(self):
        self.write("app", "#!/missing/interpreter\n").chmod(0o755)
        self.assertIn("cannot run ./app: No such file", self.error("record", "--", "./app"))
