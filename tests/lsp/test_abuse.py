"""Broken clients and odd input: the server answers with an error and goes on."""

import contextlib
import copy
import json
import os
import re

from support import served
from support.lsp_client import ServerError, framed
from support.served import COUNTS, ServerCase

STATUS = b'{"jsonrpc":"2.0","id":"probe","method":"heatlens/status"}'
WRONG_VALUES = None, True, -1, 1.5, 2**32, 2**64, "", "text", [], [[]], {}, {"": None}


class Messages(ServerCase):
    def errors_after(self, client, data):
        """The codes of the errors that have no id, once the next request has been answered."""
        client.messages.clear()
        client.write(data)
        self.assertIn("1,230", client.hover(self.file, 3))
        return [message["error"]["code"] for message in client.messages if "error" in message]

    def test_bodies_that_are_no_message(self):
        client = self.opened()
        for code, bodies in {
            served.PARSE_ERROR: [b"", b"{", b"\xff\xfe", b"\0", b"{} {}", b"[" * 200_000, b"1e"],
            served.INVALID_REQUEST: [
                *(
                    b"{}",
                    b"[]",
                    b"null",
                    b"7",
                    b"1e999",
                    b'"text"',
                    b'{"method":7}',
                    b"[" + STATUS + b"]",
                ),
                b'{"id":[],"method":"shutdown"}',
            ],
        }.items():
            for body in bodies:
                self.assertEqual(self.errors_after(client, framed(body)), [code], body[:40])

    def test_broken_framing(self):
        client = self.opened()
        for data in (
            b"Content-Length: many\r\n\r\n",
            b"Content-Length: -5\r\n\r\n",
            b"Content-Length: 99999999999999999999999\r\n\r\n",
            b"Content-Length: 268435457\r\n\r\n{}",
            b"Content-Type: text\r\n\r\n{}",
            b"Content-Length: 5\r\n\r\n" + STATUS,
            b"\xff" * 1_000_000,
        ):
            self.assertEqual(self.errors_after(client, data), [served.PARSE_ERROR], data[:40])

    def test_framing_that_is_unusual_but_right(self):
        client = self.opened()
        for header in (
            b"content-length:%d\r\n\r\n",
            b"Content-Length: %d\n\n",
            b"Content-Type: application/json; charset=utf-8\r\nContent-Length: %d\r\n\r\n",
            b"Content-Length: %d\r\nContent-Type: application/vscode-jsonrpc\r\n\r\n",
        ):
            for byte in header % len(STATUS) + STATUS:
                client.write(bytes([byte]))
            self.assertIn("folders", client.finish("probe"))

    def test_the_limit_on_nesting_is_stated(self):
        client = self.opened()
        client.write(framed(STATUS[:-1] + b',"params":' + b"[" * 200 + b"]" * 200 + b"}"))
        client.request("heatlens/status")
        errors = [m["error"] for m in [*client.replies.values(), *client.messages] if "error" in m]
        self.assertIn("limit of 128", errors[0]["message"])

    def test_unknown_methods_commands_and_responses(self):
        client = self.opened()
        self.assertEqual(self.failure(client.request, "no/such").code, served.UNKNOWN_METHOD)
        self.assertEqual(self.failure(client.command, "noSuch").code, served.INVALID_PARAMS)
        quiet = b'{"method":"$/noSuch"}', b'{"id":77,"result":1}', b'{"id":"x","error":7}'
        self.assertEqual(self.errors_after(client, b"".join(map(framed, quiet))), [])

    def test_an_edit_that_is_not_valid_unicode_keeps_the_document_in_step(self):
        client = self.opened()
        start = {"line": 0, "character": 0}
        change = {"range": {"start": start, "end": start}, "text": "// HERE\n"}
        params = {"textDocument": {"uri": self.file.as_uri()}, "contentChanges": [change]}
        message = json.dumps({"method": "textDocument/didChange", "params": params}).encode()
        for lines, text in enumerate([b"\xff\xc3", rb"\u0000", rb"\ud83d", rb"\ude00 "], 1):
            with self.subTest(text=text):
                client.write(framed(message.replace(b"HERE", text)))
                self.assertEqual(min(client.counts(self.file)), 3 + lines)

    def test_positions_out_of_range(self):
        client = self.opened()
        for line in 1000, 2**31, 2**32 + 3, 2**64:
            self.assertEqual(client.hover(self.file, line, 2**40), "")
        self.assertIn("1,230", client.hover(self.file, 3, 2**32))
        self.assertEqual(self.failure(client.hover, self.file, 0).code, served.INVALID_PARAMS)
        client.edit(self.file, (999, 0), (2**33, 5), "\n")
        client.edit(self.file, (1, 999), (1, 0), "")
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_odd_uris(self):
        def hover(uri):
            params = {"textDocument": {"uri": uri}, "position": {"line": 2, "character": 0}}
            return client.request("textDocument/hover", params)

        client = self.opened()
        root = self.root.as_uri()
        for uri in (
            f"{root}/%61.c",
            f"{root}/./sub/../a.c",
            f"file:{self.file}",
            f"file://localhost{self.file}",
        ):
            with self.subTest(uri=uri):
                self.assertIn("1,230", str(hover(uri)))
        os.mkfifo(self.root / "fifo.c")
        names = "", "%", "%zz", "a.c%00", "%ff.c", "fifo.c", "absent.c", "x" * 5000
        for uri in (
            "",
            "a.c",
            "file:",
            "untitled:1",
            f"git:{self.file}",
            *(f"{root}/{n}" for n in names),
        ):
            with self.subTest(uri=uri[-20:]):
                document = {"uri": uri, "version": 1, "text": self.sources["a.c"]}
                with contextlib.suppress(ServerError):
                    self.assertIsNone(hover(uri))
                client.notify("textDocument/didOpen", {"textDocument": document})
                self.assertIsNone(hover(uri))

    def test_a_file_that_vanishes_before_it_is_mapped_and_returns(self):
        client = self.server()
        self.file.unlink()
        client.open(self.file, self.sources["a.c"])
        self.assertIn("a.c", client.heat(self.file)["problems"][0]["message"])
        self.write("a.c", self.sources["a.c"])
        client.notify("textDocument/didSave", {"textDocument": {"uri": self.file.as_uri()}})
        self.await_counts(client, COUNTS)


def mutations(value):
    """Copies of the value in which one part is wrong or missing."""
    yield from WRONG_VALUES
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            without = copy.copy(value)
            del without[key]
            yield without
            for part in mutations(value[key]):
                changed = copy.copy(value)
                changed[key] = part
                yield changed


class WrongTypes(ServerCase):
    def valid_requests(self):
        uri, position = self.file.as_uri(), {"line": 2, "character": 0}
        at = {"textDocument": {"uri": uri}, "position": position}
        span = {"textDocument": {"uri": uri}, "range": {"start": position, "end": position}}
        item = {"item": {"data": {"callers": ["leaf"], "callees": ["main"]}}}
        yield from {
            "textDocument/hover": at,
            "textDocument/inlayHint": span,
            "textDocument/codeLens": at,
            "textDocument/codeAction": span | {"context": {}},
            "textDocument/prepareCallHierarchy": at,
            "callHierarchy/incomingCalls": item,
            "callHierarchy/outgoingCalls": item,
            "heatlens/fileHeat": at,
            "heatlens/contexts": at | {"limit": 0},
            "heatlens/hottest": {"folder": self.root.as_uri(), "limit": 0},
            "heatlens/calls": {"path": ["leaf"], "direction": "callers"},
            "heatlens/previewReaggregation": {"threshold": 9, "trim": True},
        }.items()
        for name, argument in {
            "showContexts": {"uri": uri, "line": 2},
            "openFrame": {"name": "main", "offset": 1},
            "pinContext": {"frames": [{"name": "leaf", "offset": 1}], "whole": False},
            "reaggregateColdContexts": {"depth": 1, "threshold": 9, "maxBytes": 999},
        }.items():
            yield (
                "workspace/executeCommand",
                {"command": f"heatlens.{name}", "arguments": [argument]},
            )

    def test_in_every_part_of_every_request(self):
        client = self.opened(callHierarchy=True)
        for method, valid in self.valid_requests():
            client.request(method, valid)
            for params in mutations(valid):
                try:
                    client.request(method, params)
                except ServerError as error:
                    self.assertIn(error.code, (served.INVALID_PARAMS, served.FAILED), params)
                except EOFError:
                    self.fail(f"the server died of {method} {params}")
        self.assertEqual(client.replies, {})

    def test_in_every_part_of_every_notification(self):
        client = self.opened()
        position = {"line": 2, "character": 1}
        document = {"textDocument": {"uri": self.file.as_uri(), "version": 1, "text": "x"}}
        change = {"range": {"start": position, "end": position}, "text": "\n"}
        folders = [{"uri": (self.root / "sub").as_uri()}]
        settings = {"codeLens": True, "pathMap": {"/build": "."}}
        for method, valid in {
            "textDocument/didChange": document | {"contentChanges": [change]},
            "textDocument/didSave": document,
            "textDocument/didClose": document,
            "textDocument/didOpen": document,
            "workspace/didChangeWorkspaceFolders": {
                "event": {"added": folders, "removed": folders}
            },
            "workspace/didChangeConfiguration": {"settings": {"heatlens": settings}},
            "window/workDoneProgress/cancel": {"token": "none"},
            "$/cancelRequest": {"id": 0},
        }.items():
            for params in mutations(valid):
                client.notify(method, params)
                self.assertIn("folders", client.request("heatlens/status"))
        client.open(self.file)
        self.await_counts(client, COUNTS)

    def test_in_the_capabilities(self):
        valid = {"general": {"positionEncodings": []}}
        for capabilities in mutations(valid):
            client = self.server(capabilities)
            self.assertEqual(client.capabilities["positionEncoding"], "utf-16", capabilities)
            client.close()


class DeafClients(ServerCase):
    def test_one_that_stops_reading_gets_every_reply_later(self):
        client = self.opened()
        params = {"textDocument": {"uri": self.file.as_uri()}}
        requests = [client.start("heatlens/fileHeat", params) for _ in range(3000)]
        self.assertEqual({len(client.finish(request)["lines"]) for request in requests}, {6})

    def test_one_that_never_reads_cannot_keep_the_server_alive(self):
        client = self.opened()
        for _ in range(1000):
            client.start("heatlens/status")
        client.start("shutdown")
        client.notify("exit")
        self.assertEqual(client.process.wait(120), 0)

    def test_one_that_dies(self):
        client = self.opened()
        client.process.stdout.close()
        client.start("heatlens/status")
        self.assertEqual(client.process.wait(120), 1)

    def test_one_that_dies_within_a_message(self):
        client = self.opened()
        client.write(framed(STATUS)[:-5])
        client.process.stdin.close()
        self.assertEqual(client.process.wait(120), 1)


class Names(ServerCase):
    NAMES = (
        "[a](command:evil)",
        "<img src=evil>",
        "`` [b](command:evil) `",
        "![c](evil) **evil** &lt; $(evil)",
        "www.evil.example\\",
        "\x1b[31mevil\x9b\r# evil",
    )

    def unquoted(self, markdown):
        """What is left without escaped characters, code spans and the server's own links."""
        rest = re.sub(r"\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", markdown)
        return re.sub(r"\[([^][]*)\]\(command:heatlens\.\w+\?[%\w]*\)", r"\1", rest)

    def test_markup_and_escapes_in_names_stay_text(self):
        markdown = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
        for name in self.NAMES:
            self.profile(f"[{name}:1 @ leaf]:9:0\n 1: 9 {name}:9\n[main:1 @ leaf]:1:0\n 1: 1\n")
            for links in False, True:
                with self.subTest(name=name, links=links):
                    client = self.opened(
                        markdown | {"experimental": {"heatlens": {"commandLinks": links}}}
                    )
                    actions = client.about("textDocument/codeAction", self.file, 3)
                    client.command("pinContext", frames=[{"name": name}])
                    client.heat(self.file)
                    hover = client.hover(self.file, 3)
                    self.assertGreaterEqual(hover.count("evil"), 3)
                    self.assertNotRegex(self.unquoted(hover), r"[][<>`&$]|\*evil|www\.")
                    titles = "".join(action["title"] for action in actions)
                    self.assertNotRegex(hover + titles, "[\x1b\x9b\r]")
