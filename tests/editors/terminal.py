"""Runs an editor in tmux, and reads what its user would see."""

import re
import shutil
import time
from pathlib import Path

from support.harness import HEATLENS, PROJECT, Case

EDITORS = Path(__file__).resolve().parents[2] / "editors"
PATIENCE_SECONDS = 60

# What the tests look for, in scene.cpp and in the listings about image.cpp.
DOT = r"dot\(toCenter, ray.direction\);"
TABLE = r"uops +lat +rthr"
WAITS = r"waits \d+ ms · held by compact"
PURPLE = r"\x1b\[38;5;(?:135|98|104)m *"
EVICTIONS = r"convolve\.evictions\S*\.(?:txt|md)"


class EditorCase(Case):
    """Each test has a copy of the example, an empty home, and heatlens and clangd 22 on PATH."""

    def setUp(self) -> None:
        super().setUp()
        self.expected = self.copy_example()
        self.write("compile_flags.txt", "-std=c++20\n-xc++\n-O2\n")
        self.home = self.root.parent / "home"
        programs = self.home / "bin"
        programs.mkdir(parents=True)
        (programs / "heatlens").symlink_to(HEATLENS)
        (programs / "clangd").symlink_to(shutil.which("clangd-22") or "clangd-22")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{programs}:{self.env['PATH']}",
            "XDG_CACHE_HOME": self.env["XDG_CACHE_HOME"],
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            **{name: value for name, value in self.env.items() if name.endswith("SAN_OPTIONS")},
        }

    def configure(self, name: str, content: str) -> None:
        path = self.home / ".config" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)

    def tmux(self, *arguments: str, status: int | None = 0) -> str:
        socket = self.home / "tmux"
        return self.tool(
            "tmux", "-u", "-f", "/dev/null", "-S", socket, *arguments, status=status
        ).stdout

    def start(self, *command: str) -> None:
        self.tmux(
            "new-session", "-d", "-x", "150", "-y", "70", "env", "TERM=tmux-256color", *command
        )
        self.addCleanup(self.tmux, "kill-server", status=None)

    def press(self, *keys: str) -> None:
        """Takes tmux's names of keys, or text."""
        self.tmux("send-keys", "--", *keys)

    def screen(self, colours: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *["-e"] * colours)

    def see(
        self, pattern: str, colours: bool = False, again: tuple[str, ...] = ()
    ) -> re.Match[str]:
        """Waits for the pattern. The keys `again` repeat a question that may have come too early."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        ask_at, pause = 0.0, 1.0
        while not (match := re.search(pattern, self.screen(colours), re.MULTILINE)):
            if time.monotonic() > deadline:
                self.fail(f"{pattern!r} is not on the screen:\n{self.screen()}")
            if again and time.monotonic() > ask_at:
                self.press(*again)
                ask_at, pause = time.monotonic() + pause, pause * 1.5
            time.sleep(0.05)
        return match

    def see_no(self, pattern: str) -> None:
        self.see(rf"\A(?![\s\S]*(?:{pattern}))")

    def write_base(self) -> str:
        """Makes a profile in which `convolve` has ten times the counts, and so all else a smaller share."""
        lines, factor = [], 1
        for line in (self.root / "raytracer.prof").read_text().splitlines():
            if line.startswith("["):
                factor = 10 if "convolve" in line else 1
            lines.append(
                re.sub(
                    r"(?:(?<=\]:)|(?<=\d: ))\d+", lambda count: str(int(count[0]) * factor), line
                )
            )
        return str(self.write("../base.prof", "\n".join(lines) + "\n"))

    def record_waits(self) -> None:
        """Its recording is newer than the example's profile, so it is the one that is shown."""
        shutil.copy(PROJECT / "tests/data/waits/phases.cpp", self.root)
        self.tool("g++", "-std=c++20", "-O2", "-g", "phases.cpp", "-o", "phases")
        self.heatlens("record", "--", "./phases")

    def hover_count(self, file: str, line: int) -> str:
        return rf"count \**{self.expected[file][line]:,}\b"
