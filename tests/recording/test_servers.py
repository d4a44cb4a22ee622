"""Servers under a load: record --pid --load, and race --load."""

import subprocess
from pathlib import Path

from recording.recorded import HAS_EVENTS, RecordingCase

# It takes a moment to start. Given an argument, it is its own client.
SERVER = """
    #include <stdio.h>
    #include <sys/socket.h>
    #include <sys/un.h>
    #include <unistd.h>
    void spin(void);
    int main(int count, char **words) {
      struct sockaddr_un address = {AF_UNIX, "socket"};
      int own = socket(AF_UNIX, SOCK_STREAM, 0);
      char byte;
      if (count > 1)
        return connect(own, (void *)&address, sizeof address) || read(own, &byte, 1) != 1 ||
               printf("served %d,000 a second\\n", byte) < 0;
      usleep(60000);
      unlink("socket");
      fprintf(stderr, "%d\\n", bind(own, (void *)&address, sizeof address) + listen(own, 1));
      for (;;) {
        int client = accept(own, 0, 0);
        for (int i = 0; i < WORK; ++i) spin();
        write(client, &(char){12 / WORK}, 1);
        close(client);
      }
    }
    """
LOAD = "--load", "./new ask"


def program_at(link):
    try:
        return link.readlink()
    except OSError:
        return link


class Servers(RecordingCase):
    def setUp(self):
        super().setUp()
        self.spinner("-DWORK=4", "-w", main=SERVER, output="old")
        self.spinner("-DWORK=1", "-w", main=SERVER, output="new")

    def record_under_load(self, name, *flags):
        server = subprocess.Popen([f"./{name}"], cwd=self.root, stderr=subprocess.PIPE)
        try:
            server.stderr.readline()
            flags += () if HAS_EVENTS else ("--interrupt",)
            done = self.heatlens("record", "--pid", server.pid, "-o", f"{name}.data", *flags)
            self.assertIsNone(server.poll())
            return done
        finally:
            server.kill()
            server.communicate()

    def test_one_run_of_a_load_is_the_unit_of_work(self):
        for name in "old", "new":
            self.record_under_load(name, *LOAD, "--repeat", "3")
        both = "--base", "old.data", "--profile", "new.data"
        answer = self.json("diff", *both, "--fail-slower", "10")
        self.assertEqual(answer["trend"], "faster")
        self.assertAlmostEqual(answer["baseTime"], 0.12e9, delta=0.03e9)
        self.assertLess(answer["wall"]["time"], answer["wall"]["baseTime"])

        failed = self.record_under_load("new", "--load", "./new ask; sleep 0.2; exit 3")
        self.assertIn("the load ended with status 3", failed.stderr)
        self.assertIsNone(self.json("diff", *both)["trend"])
        self.assertTrue(self.json("waits", "--profile", "new.data")["waits"][0]["idle"])

    def servers_left(self):
        links = Path("/proc").glob("[0-9]*/exe")
        return [link for link in links if program_at(link).parent == self.root]

    def test_a_race_starts_each_server_and_ends_it(self):
        answer = self.json("race", "old", "new", *LOAD, "--metric", r"served ([\d,]+)")
        self.assertEqual((answer["baseRate"], answer["rate"]), (3000, 12000))
        self.assertEqual((answer["verdict"], round(answer["ratio"], 3)), ("faster", 0.25))
        self.assertLess(answer["time"], answer["baseTime"])
        self.assertEqual(self.servers_left(), [])

    def test_what_goes_wrong_in_a_race_is_named(self):
        race = "race", "old", "new"
        self.assertIn("the load ended with status 2", self.error(*race, "--load", "exit 2"))
        self.assertIn("matches no line", self.error(*race, *LOAD, "--metric", "took (.*)"))
        self.assertIn("needs a group", self.error(*race, *LOAD, "--metric", "served"))
        self.assertIn("before it was ready", self.error("race", "false", "new", *LOAD))
        self.assertEqual(self.servers_left(), [])
