"""A tiny project for the tests of the server."""

import os

from .lsp_client import ServerError
from .processes import children_of, poll
from .programs import ProgramCase, marked_counts

SOURCE = """
    volatile int sink;
    void leaf(void) {
      sink = 1; // = 1230
      sink = 2; // = 1000
    }
    void middle(void) {
      leaf(); // = 20
      leaf(); // = 3
    }
    int main(void) {
      leaf(); // = 7
      middle(); // = 1
    }
    """
PROFILE = """
    [main]:8:1
     1: 7 leaf:7
     2: 1 middle:1
    [main:1 @ leaf]:2000:7
     1: 1000
     2: 1000
    [main:2 @ middle]:23:1
     1: 20 leaf:20
     2: 3 leaf:3
    [main:2 @ middle:1 @ leaf]:200:20
     1: 200
     2: 0
    [main:2 @ middle:2 @ leaf]:30:3
     1: 30
    """
COUNTS = marked_counts(SOURCE.removeprefix("\n"))

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED, FAILED = -32002, -32800, -32803


def leaf_profile(count):
    """It gives line 3 this count."""
    return f"leaf:{count}:0\n 1: {count}\n"


class ServerCase(ProgramCase):
    def setUp(self):
        super().setUp()
        self.file = self.source("a.c", SOURCE)
        self.profile(PROFILE)

    def opened(self, *capabilities, **options):
        """A server that has the counts of the file."""
        client = self.server(*capabilities, **options)
        client.open(self.file)
        client.heat(self.file)
        return client

    def await_counts(self, client, expected, file=None):
        try:
            client.until(lambda: client.counts(file or self.file) == expected)
        except TimeoutError:
            self.assertEqual(client.counts(file or self.file), expected, "it was never announced")
            raise

    def failure(self, ask, *arguments, **options):
        with self.assertRaises(ServerError) as raised:
            ask(*arguments, **options)
        return raised.exception

    def stall_compiling(self):
        """Whoever compiles the file waits, until the returned function is called."""
        pipe = self.root / "stall.h"
        os.mkfifo(pipe)
        self.database({"a.c": ["cc", "-include", "stall.h", "-c", "a.c"]})

        def release():
            writer = os.open(pipe, os.O_RDWR)
            self.write("empty.h", "").replace(pipe)
            os.close(writer)

        self.addCleanup(release)
        return release

    def workers(self, client):
        return poll(lambda: children_of(client.process.pid))
