"""Transports, start and end, cancellation, progress, and worker processes."""

import os
import signal
import socket
import subprocess

from support import served
from support.lsp_client import framed
from support.processes import has_ended, poll
from support.served import COUNTS, ServerCase

PROGRESS = {"window": {"workDoneProgress": True}}


class Transports(ServerCase):
    def converse(self, client):
        client.initialize(self.root)
        self.assertEqual(client.counts(self.file), COUNTS)
        self.assertIsNone(client.request("shutdown"))
        client.notify("exit")
        self.assertEqual(client.process.wait(120), 0)

    def converse_through(self, listener, *flags):
        listener.settimeout(120)
        client = self.client(*flags)
        with listener, listener.accept()[0] as connection:
            client.input = client.output = connection.fileno()
            self.converse(client)

    def test_stdio(self):
        self.converse(self.client("--stdio"))

    def test_pipe(self):
        path = str(self.root / "socket")
        self.converse_through(socket.create_server(path, family=socket.AF_UNIX), f"--pipe={path}")

    def test_socket(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.converse_through(listener, f"--socket={listener.getsockname()[1]}")

    def test_nobody_listens(self):
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            self.assertIn("cannot connect", self.error(f"--socket={held.getsockname()[1]}"))
        self.assertIn("absent: cannot connect", self.error("--pipe", self.root / "absent"))

    def test_a_conversation_from_a_file(self):
        messages = (
            b'{"id":1,"method":"initialize","params":{}}',
            b'{"id":2,"method":"shutdown"}',
            b'{"method":"exit"}',
        )
        with self.write("script", b"".join(map(framed, messages))).open() as script:
            self.assertEqual(self.heatlens(stdin=script).stdout.count('"result"'), 2)


class Phases(ServerCase):
    def test_only_initialize_comes_first_and_only_once(self):
        client = self.client()
        client.open(self.file, "dropped")
        self.assertEqual(self.failure(client.hover, self.file, 3).code, served.NOT_INITIALIZED)
        client.initialize(self.root)
        self.assertEqual(self.failure(client.initialize, self.root).code, served.INVALID_REQUEST)
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_a_failed_initialize_can_be_repeated(self):
        client = self.client()
        error = self.failure(client.request, "initialize", {"workspaceFolders": [{"uri": 1}]})
        self.assertEqual(error.code, served.INVALID_PARAMS)
        client.initialize(self.root)
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_nothing_but_exit_follows_shutdown(self):
        client = self.server()
        client.request("shutdown")
        self.assertEqual(self.failure(client.hover, self.file, 3).code, served.INVALID_REQUEST)

    def test_exit_without_shutdown_is_status_1(self):
        client = self.server()
        client.notify("exit")
        self.assertEqual(client.process.wait(120), 1)

    def test_it_offers_nothing_that_is_clangds(self):
        offered = {name for name, value in self.server().capabilities.items() if value}
        theirs = "completion", "definition", "documentFormatting", "rename", "callHierarchy"
        self.assertEqual(offered & {f"{name}Provider" for name in theirs}, set())
        self.assertLessEqual({"hoverProvider", "inlayHintProvider", "codeLensProvider"}, offered)

    def test_it_ends_with_the_clients_process(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
            client = self.client()
            client.request("initialize", {"processId": editor.pid, "capabilities": {}})
        self.assertEqual(client.process.wait(120), 1)


class SlowWork(ServerCase):
    def stalled(self, *capabilities):
        self.release = self.stall_compiling()
        client = self.server(*capabilities)
        client.open(self.file)
        return client

    def test_requests_are_answered_meanwhile_and_a_refresh_follows(self):
        refresh = {"refreshSupport": True}
        client = self.stalled({"workspace": {"codeLens": refresh, "inlayHint": refresh}})
        self.workers(client)
        self.assertEqual(client.about("heatlens/fileHeat", self.file)["state"], "loading")
        self.assertEqual(client.request("heatlens/flameGraph", {})["value"], 2261)
        client.messages.clear()
        self.release()
        self.assertEqual(client.counts(self.file), COUNTS)
        client.wait(lambda: {"uri": self.file.as_uri()} in client.sent("heatlens/heatChanged"))
        for kind in "codeLens", "inlayHint":
            client.wait(lambda kind=kind: client.sent(f"workspace/{kind}/refresh"))

    def test_a_cancelled_request_gets_one_reply(self):
        client = self.stalled()
        request = client.start("heatlens/hottest", {})
        for cancelled in request, request, 9999:
            client.notify("$/cancelRequest", {"id": cancelled})
        self.assertEqual(self.failure(client.finish, request).code, served.CANCELLED)
        self.release()
        self.assertTrue(client.request("heatlens/hottest", {})["lines"])
        self.assertEqual(client.replies, {})

    def test_progress_begins_can_be_cancelled_and_ends(self):
        def tokens(kind):
            reports = client.sent("$/progress")
            return [report["token"] for report in reports if report["value"]["kind"] == kind]

        client = self.stalled(PROGRESS)
        [worker] = self.workers(client)
        client.folder()
        token = client.until(lambda: set(tokens("report")) - set(tokens("end"))).pop()
        self.assertIn({"token": token}, client.sent("window/workDoneProgress/create"))
        self.assertEqual(tokens("begin").count(token), 1)
        client.notify("window/workDoneProgress/cancel", {"token": token})
        client.wait(lambda: token in tokens("end"))
        self.assertIn("cancelled", client.heat(self.file)["problems"][0]["message"])
        self.assertTrue(has_ended(worker))

    def test_many_slow_requests_do_not_hold_up_a_quick_one(self):
        self.stall_compiling()
        other = self.write("b.c", "void other(void) {}\n")
        # Without a command of its own, it would borrow the one that stalls.
        self.database(
            {"a.c": ["cc", "-include", "stall.h", "-c", "a.c"], "b.c": ["cc", "-c", "b.c"]}
        )
        client = self.server()
        client.open(self.file)
        self.workers(client)
        for _ in range(20):
            client.start("heatlens/hottest", {})
        client.open(other)
        self.assertEqual(client.heat(other)["lines"], [])

    def test_a_killed_worker_is_reported_and_saving_tries_again(self):
        client = self.stalled()
        os.kill(self.workers(client)[0], signal.SIGKILL)
        self.release()
        heat = client.heat(self.file)
        self.assertTrue(heat["lines"] or "worker" in heat["problems"][0]["message"])
        self.file.touch()
        client.notify("textDocument/didSave", {"textDocument": {"uri": self.file.as_uri()}})
        self.await_counts(client, COUNTS)

    def test_closing_a_file_ends_its_worker(self):
        client = self.stalled()
        [worker] = self.workers(client)
        client.notify("textDocument/didClose", {"textDocument": {"uri": self.file.as_uri()}})
        self.assertTrue(poll(lambda: has_ended(worker)))

    def test_no_worker_or_temporary_file_outlives_the_server(self):
        self.stall_compiling()
        temporary = self.root / "temporary"
        temporary.mkdir()
        self.env["TMPDIR"] = str(temporary)
        for name, end in {
            "exit": lambda client: client.notify("exit"),
            "end of input": lambda client: client.process.stdin.close(),
            "SIGTERM": lambda client: client.process.terminate(),
            "SIGKILL": lambda client: client.process.kill(),
        }.items():
            with self.subTest(end=name):
                client = self.server()
                client.open(self.file)
                workers = self.workers(client)
                end(client)
                client.process.wait(120)
                self.assertTrue(poll(lambda workers=workers: all(map(has_ended, workers))))
                self.assertEqual(list(temporary.iterdir()), [])
