"""Attaching, repeating, threads, waiting and crashes."""

import json
import subprocess

from recording.recorded import HAS_EVENTS, RecordingCase
from support.processes import has_ended

THREADS = """
    #define _GNU_SOURCE
    #include <pthread.h>
    void spin(void);
    void *work(void *unused) {
      pthread_setname_np(pthread_self(), "busy one");
      for (int i = 0; i < 4; ++i) spin();
      return 0;
    }
    int main(void) {
      pthread_t thread;
      pthread_create(&thread, 0, work, 0);
      spin();
      return pthread_join(thread, 0);
    }
    """


class Record(RecordingCase):
    def program(self, body):
        self.spinner(main=f"int usleep(unsigned); void spin(void); int main(void) {{ {body} }}")

    def test_attaching_leaves_the_process_running(self):
        self.program("for (;;) spin();")
        process = subprocess.Popen([self.root / "app"])
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        attach = ["record", "--pid", process.pid, "--seconds", "0.3"]
        if not HAS_EVENTS:
            self.assertRegex(self.error(*attach), "(?s)safely.*seccomp.*--interrupt")
            attach.append("--interrupt")
        self.heatlens(*attach)
        self.assertFalse(has_ended(process.pid))
        self.assertEqual(self.json("function", "spin")["callers"][0]["name"], "main")

    def test_repeats_are_one_recording(self):
        self.program("spin();")
        summary = self.json("record", "--repeat", "4", "--", "./app")["profile"]
        self.assertEqual(summary["runs"], 4)
        self.assertGreater(summary["totalSamples"] + summary["notSampled"], 4 * 30e6)

    def test_threads(self):
        self.spinner(main=THREADS)
        self.heatlens("record", "--", "./app")
        answer = self.json("top", "--by", "thread")
        self.assertEqual([group["name"] for group in answer["groups"]], ["busy one", "app"])
        total = sum(group["self"] for group in answer["groups"])
        self.assertEqual(total, answer["profile"]["totalSamples"])

    def test_top_and_function_agree(self):
        self.program("spin();")
        self.heatlens("record", "--", "./app")
        listed = self.top()["spin"]
        self.assertLessEqual(listed.items(), self.json("function", "spin").items())

    def test_waiting_and_too_few_samples_are_told(self):
        self.program("spin(); usleep(600000);")
        for command in ("record", "--", "./app"), ("top",), ("annotate", "spin.c"):
            self.assertRegex(self.heatlens(*command).stderr, "(?s)too few.*Threads waited")

    def test_a_crash_is_named_then_and_later(self):
        self.program("spin(); *(volatile int *)0 = 1;")
        done = self.heatlens("record", "--ending-file", "ending", "--", "./app")
        self.assertIn("crashed with SIGSEGV", done.stderr)
        self.assertTrue(json.loads((self.root / "ending").read_text())["crashed"])
        self.assertIn("crashed with SIGSEGV", str(self.server().folder()["problems"]))
