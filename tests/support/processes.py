"""Looks at processes through /proc."""

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def children_of(process: int) -> list[int]:
    """Those of all its threads."""
    children = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == process:
                children.append(int(status.parent.name))
    return children


def descendants_of(process: int) -> list[int]:
    children = children_of(process)
    return children + [member for child in children for member in descendants_of(child)]


def has_ended(process: int) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[0] == b"Z"
    except OSError:
        return True


def resident_bytes(process: int) -> int:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def poll(ask: Callable[[], Any], seconds: float = 120) -> Any:
    """Returns the first true answer. Only for what no message announces."""
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.001)
    return answer
