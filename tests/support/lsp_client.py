"""A small LSP client, for the tests and the benchmarks."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = Any
PATIENCE_SECONDS = 300
MARKDOWN = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}


class ServerError(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.input = self.process.stdin.fileno()
        self.output = self.process.stdout.fileno()
        self.buffer = bytearray()
        self.last_id = 0
        self.replies: dict[int, Json] = {}
        # Everything from the server that is not the reply to a request.
        self.messages: list[Json] = []
        # What to answer to the server's requests, by method.
        self.answers: dict[str, Callable[[Json], Json]] = {}
        self.versions: dict[Path, int] = {}

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.input, rest) :]

    def send(self, **message: Json) -> None:
        self.write(framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def notify(self, method: str, params: Json = None) -> None:
        self.send(method=method, params=params)

    def start(self, method: str, params: Json = None) -> int:
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def finish(self, request: int) -> Json:
        self.wait(lambda: request in self.replies)
        reply = self.replies.pop(request)
        if "error" in reply:
            raise ServerError(reply["error"])
        return reply["result"]

    def request(self, method: str, params: Json = None) -> Json:
        return self.finish(self.start(method, params))

    def wait(self, is_done: Callable[[], Any]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            message = self._read(deadline)
            if "method" not in message and message["id"] is not None:
                assert message["id"] not in self.replies, "a request was answered twice"
                self.replies[message["id"]] = message
                continue
            self.messages.append(message)
            if "method" in message and "id" in message:
                answer = self.answers.get(message["method"], lambda _: None)
                self.send(id=message["id"], result=answer(message.get("params")))

    def _read(self, deadline: float) -> Json:
        while True:
            end = self.buffer.find(b"\r\n\r\n")
            if end >= 0 and len(self.buffer) >= (stop := end + 4 + int(self.buffer[:end].split(b":")[1])):
                message = json.loads(self.buffer[end + 4 : stop])
                del self.buffer[:stop]
                return message
            if not select.select([self.output], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError("the server is silent")
            if not (data := os.read(self.output, 1 << 20)):
                raise EOFError("the server has gone")
            self.buffer += data

    def sent(self, method: str) -> list[Json]:
        return [m.get("params") for m in self.messages if m.get("method") == method]

    def until(self, ask: Callable[[], Any]) -> Any:
        """Asks again after each message from the server, until the answer is true."""
        while True:
            seen = len(self.messages)
            if answer := ask():
                return answer
            self.wait(lambda: len(self.messages) > seen)

    def initialize(self, root: Path | None, capabilities: Json = MARKDOWN, **options: Json) -> Json:
        params = {"rootUri": root and root.as_uri(), "capabilities": capabilities}
        options = {key: str(value) if isinstance(value, Path) else value for key, value in options.items()}
        result = self.request("initialize", {**params, "initializationOptions": options})
        self.notify("initialized", {})
        return result["capabilities"]

    def open(self, path: Path, text: str | None = None) -> None:
        self.versions[path] = 1
        text = path.read_bytes().decode(errors="replace") if text is None else text
        self.notify("textDocument/didOpen", {"textDocument": {"uri": path.as_uri(), "version": 1, "text": text}})

    def edit(self, path: Path, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
        """Lines start at 1 here and below."""
        self.versions[path] += 1
        start_at, end_at = ({"line": line - 1, "character": character} for line, character in (start, end))
        self.notify(
            "textDocument/didChange",
            {
                "textDocument": {"uri": path.as_uri(), "version": self.versions[path]},
                "contentChanges": [{"range": {"start": start_at, "end": end_at}, "text": text}],
            },
        )

    def about(self, method: str, path: Path, line: int = 1, character: int = 0, **more: Json) -> Json:
        position = {"line": line - 1, "character": character}
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        return self.request(method, {**params, "range": {"start": position, "end": position}, **more})

    def hover(self, path: Path, line: int, character: int = 0) -> str:
        answer = self.about("textDocument/hover", path, line, character)
        return answer["contents"]["value"] if answer else ""

    def hints(self, path: Path) -> list[Json]:
        whole = {"start": {"line": 0, "character": 0}, "end": {"line": 10**7, "character": 0}}
        return self.about("textDocument/inlayHint", path, range=whole)

    def heat(self, path: Path) -> Json:
        return self.until(lambda: (heat := self.about("heatlens/fileHeat", path))["state"] == "ready" and heat)

    def counts(self, path: Path) -> dict[int, int]:
        return {line["line"] + 1: line["count"] for line in self.heat(path)["lines"] if line["count"]}

    def folder(self, state: str = "ready") -> Json:
        """Waits until the first folder is in this state."""
        return self.until(lambda: (first := self.request("heatlens/status", {})["folders"][0])["state"] == state and first)

    def command(self, name: str, /, **argument: Json) -> Json:
        return self.request("workspace/executeCommand", {"command": f"heatlens.{name}", "arguments": [argument]})
