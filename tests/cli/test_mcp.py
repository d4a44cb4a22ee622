"""heatlens mcp on the wire. The protocol's own clients are in vscode-extension/test."""

import json
import shutil
import subprocess

from support.harness import HEATLENS, PROJECT
from support.processes import has_ended, poll
from support.programs import ProgramCase

REVISION = "io.modelcontextprotocol/protocolVersion"
META = {REVISION: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
SLEEPER = ["sh", "-c", "echo $$ >pid; exec sleep 600"]


class AgentCase(ProgramCase):
    def setUp(self):
        super().setUp()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([HEATLENS, "mcp"], cwd=self.root, env=self.env, **pipes)
        self.enterContext(self.process)
        self.last_id = 0

    def write_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.write_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def start(self, method, meta=META, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params={**params, "_meta": meta})
        return self.last_id

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        asked = self.start(method, **params)
        reply = self.receive()
        self.assertEqual(reply["id"], asked)
        return reply

    def call(self, name, /, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)["result"]
        self.assertFalse(result["isError"], result)
        self.assertEqual(json.loads(result["content"][0]["text"]), result["structuredContent"])
        self.assertLess(len(result["content"][0]["text"]), 6000)
        self.assertTrue(result["structuredContent"]["next"])
        return result["structuredContent"]

    def refusal(self, name, /, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)["result"]
        self.assertTrue(result["isError"], result)
        return result["content"][0]["text"]

    def sleeper(self):
        pid = self.root / "pid"
        return int(poll(lambda: pid.exists() and pid.read_text()))


class Protocol(AgentCase):
    def test_each_revision(self):
        found = self.request("server/discover")["result"]
        self.assertEqual(found["resultType"], "complete")
        for revision in found["supportedVersions"][1:]:
            result = self.request("initialize", meta={}, protocolVersion=revision)["result"]
            self.assertEqual(result["protocolVersion"], revision)
        error = self.request("tools/list", meta={**META, REVISION: "2099-01-01"})["error"]
        self.assertEqual(error["code"], -32022)
        self.assertEqual(error["data"]["supported"], found["supportedVersions"])
        incomplete = self.request("tools/list", meta={REVISION: "2026-07-28"})
        self.assertEqual(incomplete["error"]["code"], -32602)

    def test_the_manual_lists_the_tools(self):
        manual = (PROJECT / "docs/agents.md").read_text()
        for tool in self.request("tools/list")["result"]["tools"]:
            self.assertIn(f"| `{tool['name']}` |", manual)

    def test_bad_messages_and_arguments_are_explained(self):
        self.write_bytes(b"\r\n\nnonsense\r\n")
        self.assertEqual(self.receive()["error"]["code"], -32700)
        self.assertEqual(self.request("tools/call", name="absent")["error"]["code"], -32602)
        self.assertIn("array of strings", self.refusal("record", command="./app"))
        self.assertIn("no argument 'program'", self.refusal("record", program=["./app"]))
        self.assertIn("needs 'command'", self.refusal("try", command=[]))
        self.assertIn("whole number", self.refusal("lines", limit=-1))
        self.assertIn("absent: No such file", self.refusal("lines", folder="absent"))
        self.assertIn("./absent", self.refusal("record", command=["./absent"], input=None))
        self.assertIn("No sample profile", self.refusal("findings"))

    def test_the_program_has_neither_end_of_the_stream(self):
        self.write("given", "some input")
        script = "cat >read; echo '{\"id\": 1}'; echo x >&2; ls /proc/self/fd >files; sleep 0.1"
        self.call("record", command=["sh", "-c", script])
        self.assertEqual((self.root / "read").read_text(), "")
        self.assertEqual((self.root / "files").read_text().split(), ["0", "1", "2", "3"])
        self.call("record", command=["sh", "-c", script], input="given")
        self.assertEqual((self.root / "read").read_text(), "some input")

    def test_programs_take_turns_and_a_cancelled_call_is_silent(self):
        first = self.start("tools/call", name="record", arguments={"command": SLEEPER})
        second = self.start("tools/call", name="record", arguments={"command": ["sleep", "0.1"]})
        sleeper = self.sleeper()
        self.assertIn("tools", self.request("tools/list")["result"])
        self.send(method="notifications/cancelled", params={"requestId": first})
        self.assertEqual(self.receive()["id"], second)
        self.assertTrue(has_ended(sleeper))

    def test_the_program_ends_with_the_server(self):
        self.start("tools/call", name="record", arguments={"command": SLEEPER})
        sleeper = self.sleeper()
        self.process.kill()
        self.assertTrue(poll(lambda: has_ended(sleeper)))


class Answers(AgentCase):
    def test_pages_add_up_to_the_command_lines_list(self):
        self.copy_example()
        page = self.call("lines", limit=None)
        lines = page["lines"]
        while "more" in page and len(lines) < 25:
            page = self.call("lines", **page["more"])
            lines += page["lines"]
        expected = self.json("top", "--lines", "--limit", len(lines))["lines"]
        self.assertGreaterEqual(len(lines), 25)
        for ours, theirs in zip(lines, expected, strict=True):
            self.assertEqual((ours["file"], ours["cost"]), (theirs["file"], theirs["cost"]))
            self.assertRegex(ours["source"][0], f"^{theirs['line']}: ")
            self.assertIn(theirs["text"][:50], ours["source"][0])
        callers = self.call("callers", function="inShadow")["callers"]
        self.assertIn("inShadow(", callers[0]["source"][0])

    def test_each_tool_on_a_recording_in_another_folder(self):
        folder = self.root / "my prójects"
        shutil.copytree(PROJECT / "tests/data/fields", folder)
        self.tool("g++", "-O2", "-g", "orders.cpp", "-o", "orders", cwd=folder)

        def call(name, **arguments):
            return self.call(name, folder=folder.name, **arguments)

        for _ in range(2):
            first = call("record", command=["./orders"], allocations=True)["findings"][0]
        self.assertEqual(first["file"], str(folder / "orders.cpp"))
        self.assertIn("--- a/order.h", call("fields", type="Order")["types"][0]["order"]["patch"])
        self.assertIn("for (", call("loops")["loops"][0]["source"][0])
        self.assertGreater(call("waits")["threads"][0]["running"], 0)
        self.assertGreater(call("allocations")["lines"][0]["count"], 0)
        self.assertIn("instructions", call("ports", code=f"orders.cpp:{first['line']}")["table"][0])
        self.assertIn("CPU time", call("diff")["summary"])
        self.assertIn("perf.data", " ".join(call("doctor")["report"]))
        self.assertIs(call("race", old="true", new="false", seconds=0.2)["sameOutput"], False)
