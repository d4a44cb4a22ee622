"""The set-up in real Helix, beside clangd. scripts/test-editors runs this."""

import re
import time

from .terminal import DOT, EDITORS, EVICTIONS, PATIENCE_SECONDS, TABLE, WAITS, EditorCase

REVERSED = r"\x1b\[(?:0;)?7m(?:\x1b\[[\d;]*m)* "
TITLE = r"([A-Za-z\d][^\x1b\n]{8,})"
SELECTED = REVERSED + TITLE


class Helix(EditorCase):
    def open(self, place: str) -> None:
        for name in ("languages.toml", "config.toml"):
            self.configure(f"helix/{name}", (EDITORS / "helix" / name).read_text())
        self.start("hx", place)
        self.see("^ NOR ")

    def open_scene(self) -> None:
        self.open("scene.cpp:21:25")
        self.see_hint(rf"{DOT} 44\.3k")

    def see_hint(self, pattern: str) -> None:
        # Helix asks for hints again only after an edit: here a new line, undone.
        self.see(pattern, again=("]", "Space", "u"))

    def act(self, title: str) -> None:
        """Chooses the code action whose title holds this pattern."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        # Some actions come only when the server has compiled the file.
        while True:
            self.press("Space", "a")
            self.see("Calling contexts:")
            if re.search(title, self.screen()):
                break
            self.assertLess(time.monotonic(), deadline, f"no action is {title!r}:\n{self.screen()}")
            self.press("C-c")
            self.see_no("Calling contexts:")
            time.sleep(0.5)
        while not re.search(title, selected := self.see(SELECTED, colours=True)[1]):
            self.press("Down")
            self.see(f"{REVERSED}(?!{re.escape(selected)}){TITLE}", colours=True)
        self.press("Enter")

    def test_a_line_shows_its_waiting(self) -> None:
        self.record_waits()
        self.open("phases.cpp")
        self.see_hint(WAITS)

    def test_hover_has_the_count_beside_clangd(self) -> None:
        self.open_scene()
        self.see(r"\[1/2\] clangd[\s\S]*inline float dot\(Vec3 a", again=("Space", "k"))
        self.press("M-n")
        self.see(self.hover_count("scene.cpp", 21))

    def test_a_code_action_pins_a_context(self) -> None:
        self.open_scene()
        self.act("Pin .*render::lambda.*inShadow")
        self.see_hint(rf"{DOT} 5\.5k")

    def test_code_actions_open_listings(self) -> None:
        self.open("image.cpp:31:9")
        self.see(r"^● +31 ")
        self.act("[Ii]nstruction table")
        self.see(r"NOR .*convolve\.ports")
        self.press("g", "g")
        self.see(TABLE)
        self.press(":buffer-close", "Enter")
        self.see(r"NOR +image\.cpp")
        self.act("hot reloads")
        self.see(EVICTIONS)
        self.press(":buffer-close", "Enter")
        self.see(r"NOR +image\.cpp")
        self.see_hint(r"sum \+= kernel.*226k.*kernel")
