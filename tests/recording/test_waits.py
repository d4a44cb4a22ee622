"""Where threads wait and for whom."""

import itertools
import os
import shutil
import socket
import subprocess
from pathlib import Path

from recording.recorded import HAS_EVENTS, RecordingCase
from support.harness import PROJECT

POOL = """
    #include <condition_variable>
    #include <mutex>
    #include <thread>
    #include <vector>
    std::mutex guard;
    std::condition_variable changed;
    bool isOver;
    void worker() {
      std::unique_lock lock(guard);
      changed.wait(lock, [] { return isOver; });
    }
    int main() {
      std::vector<std::jthread> pool;
      while (pool.size() < 40) pool.emplace_back(worker);
      std::this_thread::sleep_for(std::chrono::milliseconds(400));
      { std::lock_guard lock(guard); isOver = true; }
      changed.notify_all();
    }
    """
NAP = """
    #include <unistd.h>
    void spin(void);
    int main(void) {
      for (int round = 0; round < 4; ++round) {
        spin();
        usleep(NAP);
      }
    }
    """


def stolen_nanoseconds():
    return int(Path("/proc/stat").read_text().split()[8]) * 1e9 / os.sysconf("SC_CLK_TCK")


class WaitCase(RecordingCase):
    def build(self, name, *flags, compiler="g++"):
        self.file = self.root / name
        if not self.file.exists():
            shutil.copy(PROJECT / "tests/data/waits" / name, self.file)
        self.tool(compiler, "-std=c++20", "-g", *flags, name, "-o", "app")

    def line_of(self, text):
        lines = self.file.read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def wait_on(self, text, *arguments):
        waits = self.json("waits", *arguments)["waits"]
        return next((wait for wait in waits if wait["line"] == self.line_of(text)), None)


class Waits(WaitCase):
    def test_frames_that_need_their_frame_pointers(self):
        self.build("phases.cpp", "-O0")
        self.heatlens("record", "--", "./app")
        self.assertEqual(self.wait_on("guard(table)")["holders"][0]["line"], self.line_of("20ms"))
        self.assertEqual({x["entry"] for x in self.json("waits")["threads"]}, {"main", "compact"})

    def test_the_states_add_up_to_each_life_and_to_wall_time(self):
        self.build("phases.cpp", "-O2")
        before = stolen_nanoseconds()
        self.heatlens("record", "--", "./app")
        stolen = stolen_nanoseconds() - before
        answer = self.json("waits")
        lives = {x["entry"]: x["running"] + x["queued"] + x["waiting"] for x in answer["threads"]}
        self.assertAlmostEqual(lives["main"] / answer["wall"], 1, delta=0.02)
        # What a hypervisor takes from a running thread is not on its CPU clock.
        self.assertAlmostEqual(answer["threads"][0]["running"], 0.5e9, delta=0.05e9 + stolen)
        waiting = sum(thread["waiting"] for thread in answer["threads"])
        self.assertAlmostEqual(sum(x["time"] for x in answer["waits"]) / waiting, 1, delta=0.001)

        wall = self.json("top", "--lines", "--event", "wall")
        self.assertAlmostEqual(wall["profile"]["totalSamples"] / sum(lives.values()), 1, delta=0.02)
        costs = {line["line"]: line["cost"] for line in wall["lines"]}
        self.assertGreater(costs[self.line_of("20ms")], 0.39e9)
        self.assertGreater(costs[self.line_of("state * state")], 0.4e9)
        self.assertRegex(self.heatlens("top", "--by", "thread").stdout, r"main, \d+% busy")

    def test_a_range_or_a_thread_filters_samples_and_waits(self):
        self.build("phases.cpp", "-O2")
        self.heatlens("record", "--", "./app")
        answer = self.json("waits")
        late = "--from", str(answer["wall"] / 1e9 - 0.2)
        self.assertIsNone(self.wait_on("guard(table)", *late))
        self.assertLess(sum(self.counts(self.file, *late).values()), 0.21e9)
        self.assertNotIn(self.line_of("state * state"), self.counts(self.file, "--to", "0.3"))
        self.assertAlmostEqual(self.wait_on("20ms", "--to", "0.3")["time"], 0.24e9, delta=0.06e9)

        first = "--thread", str(answer["threads"][0]["id"])
        self.assertIsNone(self.wait_on("20ms", *first))
        holders = self.wait_on("guard(table)", *first)["holders"]
        self.assertEqual(holders[0]["line"], self.line_of("20ms"))
        self.assertIn("chosen range", self.error("top", "--from", "99"))
        self.assertIn("not a number of seconds", self.error("top", "--to", "soon"))

    def test_a_pool_without_work_is_idle(self):
        self.source("pool.cpp", POOL)
        self.build("pool.cpp", "-O2")
        told = self.heatlens("record", "--", "./app").stdout
        self.assertNotIn("changed.wait", told.partition("Longest waits")[2])
        wait = self.wait_on("changed.wait")
        self.assertTrue(wait["idle"])
        self.assertGreater(wait["time"], 40 * 0.35e9)
        self.assertFalse(self.wait_on("sleep_for")["idle"])

    def test_waiting_for_events_is_idle_only_in_a_server(self):
        self.build("events.cpp", "-O2")
        for case in itertools.product(("epoll", "poll"), ("server", "client"), ("main", "thread")):
            with self.subTest(case):
                self.heatlens("record", "--", "./app", *case)
                wait = self.wait_on("epoll_wait(" if "epoll" in case else "poll(&")
                self.assertEqual(wait["idle"], "server" in case)
                kinds = [finding["kind"] for finding in self.json("findings")["findings"]]
                self.assertEqual("wait" in kinds, "client" in case, kinds)

    def is_idle_when_attached(self, connection, *arguments):
        process = subprocess.Popen([self.root / "app", *arguments], stdin=connection)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        flags = "--seconds", "0.3", *(() if HAS_EVENTS else ("--interrupt",))
        self.heatlens("record", "--pid", process.pid, *flags)
        return self.wait_on("poll(&")["idle"]

    def unix_connection(self, name):
        """The end that connected, and the one that was accepted."""
        address = f"\0heatlens-test-{os.getpid()}/{name}"
        listener = self.enterContext(socket.create_server(address, family=socket.AF_UNIX))
        opened = self.enterContext(socket.socket(socket.AF_UNIX))
        opened.connect(address)
        return opened, self.enterContext(listener.accept()[0])

    def test_an_attached_client_waits_and_a_servers_child_is_idle(self):
        self.build("connected.cpp", "-O2")
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        opened = self.enterContext(socket.create_connection(listener.getsockname()))
        accepted = self.enterContext(listener.accept()[0])
        for end, arguments in itertools.product((opened, accepted), ([], ["helper"])):
            with self.subTest(is_client=end is opened, arguments=arguments):
                self.assertEqual(self.is_idle_when_attached(end, *arguments), end is accepted)

    def test_an_attached_client_of_a_unix_socket_waits_but_not_for_its_desktop(self):
        self.build("connected.cpp", "-O2")
        opened, accepted = self.unix_connection("business data.sock")
        self.assertFalse(self.is_idle_when_attached(opened))
        self.assertIn("or for its next job", " ".join(self.heatlens("findings").stdout.split()))
        self.assertTrue(self.is_idle_when_attached(accepted))
        for name in ".X11-unix/X0", "bus":
            with self.subTest(name):
                self.assertTrue(self.is_idle_when_attached(self.unix_connection(name)[0]))

    def test_a_wait_leads_the_findings_of_a_program_without_lines(self):
        self.build("events.cpp", "-O2", "-s")
        self.heatlens("record", "--", "./app", "poll", "client", "main")
        first = self.json("findings")["findings"][0]
        self.assertEqual((first["kind"], first["line"]), ("wait", None))
        self.assertGreater(first["share"], 0.8)

    def test_waiting_is_shown_in_the_source_and_follows_edits(self):
        self.build("phases.cpp", "-O2")
        self.heatlens("record", "--", "./app")
        line = self.line_of("guard(table)")
        mark = r"waits \d+ ms · held by compact"
        self.assertRegex(self.heatlens("annotate", self.file).stdout, rf"guard\(table\);  {mark}")
        client = self.server()
        client.open(self.file)
        client.heat(self.file)
        client.edit(self.file, (1, 0), (1, 0), "\n")
        labels = [x["label"] for x in client.hints(self.file) if x["position"]["line"] == line]
        self.assertRegex(labels[-1], mark)
        self.assertRegex(client.hover(self.file, line + 1), r"(?s)lock `table`.*`compact.*20ms")
        timeline = client.request("heatlens/timeline", {})
        stalls = self.json("waits")["stalls"]
        self.assertEqual([x["thread"] for x in timeline["stalls"]], [x["thread"] for x in stalls])
        client.edit(self.file, (line + 1, 0), (line + 1, 0), "// ")
        self.assertIn(line, client.heat(self.file)["staleLines"])
        self.heatlens("report", "-o", "report.html")
        self.assertEqual((self.root / "report.html").read_text().count("<svg"), 2)

    def test_a_sleep_shows_in_a_comparison_and_fails_the_gate(self):
        for output, nap in ("quick", 0), ("slow", 200_000):
            self.spinner(f"-DNAP={nap}", main=NAP)
            self.heatlens("record", "--repeat", "2", "-o", output, "--", "./app")
        slower = "--base", "quick", "--profile", "slow"
        self.assertIn("of wall time", self.error("diff", *slower, "--fail-slower", "10"))
        self.assertEqual(
            self.json("diff", "--base", "slow", "--profile", "quick")["wall"]["trend"], "faster"
        )
        self.assertEqual(self.json("diff", *slower, "--event", "wall")["lines"][0]["line"], 6)
        nap = self.json("waits", "--profile", "slow")["waits"][0]
        self.assertAlmostEqual(nap["time"], 0.8e9, delta=0.05e9)

    def test_a_program_that_only_shares_its_core_does_not_wait(self):
        self.spinner(main="void spin(); int main() { for (int i = 0; i < 5; ++i) spin(); }")
        script = "./app & ./app & ./app; wait"
        said = self.heatlens("record", "--", "taskset", "-c", "0", "sh", "-c", script).stderr
        self.assertIn("queued for a core", said)
        for thread in self.json("waits", "--process", "app")["threads"]:
            self.assertGreater(thread["queued"], thread["running"])
            self.assertLess(thread["waiting"], thread["running"] / 5)


class OfPerf(WaitCase):
    def test_switches_and_their_stacks(self):
        self.build("phases.cpp", "-O2")
        flags = "--switch-events", "--call-graph", "dwarf", "-e", "context-switches/period=1/"
        self.record(flags=flags, hertz=1000)
        wait = self.wait_on("20ms")
        self.assertEqual(wait["kind"], "sleep")
        self.assertAlmostEqual(wait["time"], 0.43e9, delta=0.06e9)
        self.assertEqual(self.wait_on("guard(table)")["kind"], "lock")

    def test_without_switches_nothing_is_called_waiting(self):
        self.spinner("-DNAP=200000", main=NAP)
        self.record()
        self.assertIn("does not tell when threads waited", self.error("waits"))
        self.assertIn("does not tell when threads waited", self.error("top", "--event", "wall"))
        self.assertIn("whether the rest was in the kernel", self.problems())
