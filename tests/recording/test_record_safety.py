"""record loses no recording, and leaves no process or file behind."""

import os
import shutil
import signal
import subprocess

from recording.recorded import RecordingCase
from support.harness import HEATLENS
from support.processes import descendants_of, has_ended, poll

ENDLESS = """
    #include <stdio.h>
    void spin(void);
    int main(void) {
      for (;;) {
        spin();
        fclose(fopen("started", "w"));
      }
    }
    """


class Record(RecordingCase):
    def start_endless(self):
        self.spinner(main=ENDLESS)
        command = [HEATLENS, "record", "--", "./app"]
        recorder = subprocess.Popen(command, cwd=self.root, env=self.env, stderr=subprocess.DEVNULL)
        self.addCleanup(recorder.wait)
        self.addCleanup(recorder.kill)
        poll((self.root / "started").exists)
        return recorder, descendants_of(recorder.pid)

    def test_a_signal_ends_its_children_and_keeps_the_samples(self):
        recorder, family = self.start_endless()
        recorder.terminate()
        self.assertEqual(recorder.wait(), -signal.SIGTERM)
        poll(lambda: all(map(has_ended, family)))
        self.assertIn("spin", self.top())
        self.assertEqual(list(self.root.glob("*.partial")), [])

    def test_the_next_run_clears_up_after_a_killed_one(self):
        recorder, family = self.start_endless()
        recorder.kill()
        poll(lambda: all(map(has_ended, family)))
        self.spinner()
        self.heatlens("record", "--", "./app")
        self.assertEqual(list(self.root.glob("*.partial*")), [])

    def test_a_recording_that_cannot_be_indexed_is_kept(self):
        self.spinner()
        self.env.update(XDG_CACHE_HOME="/proc/no-such-folder", TMPDIR="/proc/no-such-folder")
        self.assertIn("perf.data is recorded", self.error("record", "--", "./app"))
        del self.env["TMPDIR"]
        self.assertIn("spin", self.top())

    def test_flags_are_checked_before_anything_runs(self):
        self.spinner()
        self.heatlens("record", "--", "./app")
        before = {path: path.read_bytes() for path in self.root.iterdir()}
        self.assertIn("--pid", self.error("record", "-p", os.getpid(), "--", "touch", "ran"))
        self.assertIn("missing", self.error("record", "--binary", "missing", "--", "touch", "ran"))
        self.assertEqual({path: path.read_bytes() for path in self.root.iterdir()}, before)

    def test_lines_arrive_with_a_missing_debug_file(self):
        self.spinner()
        expected_file = str(self.root / "spin.c")
        self.heatlens("record", "--", "./app")
        shutil.rmtree(self.cache)
        shutil.rmtree(self.store)
        expected = self.expected_lines()[expected_file]
        self.tool("objcopy", "--only-keep-debug", "app", "../app.debug")
        self.tool("objcopy", "--strip-debug", "--add-gnu-debuglink=../app.debug", "app")
        self.assertEqual(self.counts("spin.c"), {})
        (self.root.parent / "app.debug").rename(self.root / "app.debug")
        self.assertEqual(self.counts("spin.c"), expected)
