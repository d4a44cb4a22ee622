"""What is said of a recording whose program has been rebuilt since."""

from recording.recorded import RecordingCase


class Rebuilt(RecordingCase):
    def test_a_command_that_works_does_not_speak_of_refusing(self):
        self.spinner("-Wl,--build-id")
        self.record()
        self.heatlens("index", "--profile", "perf.data")
        self.spinner("-Wl,--build-id", "-O0")
        said = self.heatlens("annotate", "spin.c", "--profile", "perf.data").stderr
        self.assertIn("app has been rebuilt", said)
        self.assertNotIn("refused", said)
