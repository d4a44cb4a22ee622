"""The add-on server in real Emacs with lsp-mode, beside clangd. scripts/test-editors runs this."""

import re

from .terminal import DOT, EDITORS, EVICTIONS, TABLE, PURPLE, WAITS, EditorCase

CONFIGURATION = f"""
(add-to-list 'load-path "{EDITORS}/emacs")
(with-eval-after-load 'lsp-mode (require 'lsp-heatlens))
(setq lsp-lens-enable t lsp-enable-snippet nil)
(add-hook 'c++-mode-hook (lambda () (setq flymake-diagnostic-functions nil) (lsp)))
"""


class Emacs(EditorCase):
    def open(self, file: str, place: str) -> None:
        # Compiling lsp-mode to native code would keep the processors busy for minutes.
        self.configure(
            "emacs/early-init.el",
            "(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)",
        )
        self.configure("emacs/init.el", CONFIGURATION)
        self.start("emacs", "-nw", f"+{place}", file)
        self.see("Import project root")
        self.press("i")
        self.see(r"LSP(\[(clangd|heatlens):\d+\]){2}")

    def open_scene(self) -> None:
        self.open("scene.cpp", "21:25")
        self.see(rf"{DOT} +44\.3k")

    def command(self, name: str) -> None:
        self.press("M-x", name, "Enter")

    def act(self, title: str) -> None:
        """Chooses the code action whose title starts with these words; * is a wildcard."""
        self.command("lsp-execute-code-action")
        self.see("Select code action")
        self.choose(title)

    def choose(self, start: str) -> None:
        # In the minibuffer a plain space would complete.
        keys = [key for word in start.split() for key in ("C-q", "Space", word)]
        self.press(*keys[2:], "Tab", "Enter")

    def test_hover_has_the_count_beside_clangd(self) -> None:
        self.open_scene()
        # While the cursor stays in a symbol, lsp-mode repeats its first answer, however early.
        afresh = ("M-:", "(setq lsp--hover-saved-bounds nil)", "Enter", "C-f", "C-b")
        self.see(r"ElDoc.*\n(?=[\s\S]*function dot)(?=[\s\S]*count 44)", again=afresh)
        self.command("lsp-describe-thing-at-point")
        self.see(r"\*lsp-help\*")
        self.press("C-x", "0")
        self.see(r"inline float dot\(Vec3 a")
        self.see(self.hover_count("scene.cpp", 21) + r"[\s\S]*\*lsp-help\*")

    def test_waiting_has_a_colour_of_its_own(self) -> None:
        self.record_waits()
        self.open("phases.cpp", "1:1")
        self.see(PURPLE + WAITS, colours=True)

    def test_counts_and_lenses_follow_pins_and_edits(self) -> None:
        self.open_scene()
        self.see(r"Hit intersect\(.*8 contexts")
        self.act("Calling contexts")
        self.see(r"Pin one\?")
        self.choose("12.2%")
        self.see(rf"{DOT} +5\.5k")
        self.see(r"Hit intersect\(.*pinned")
        self.act("Unpin")
        self.see(rf"{DOT} +44\.3k")
        self.press("C-d")
        self.see(r"ot\(toCenter, ray.direction\); +stale")
        self.see_no("Warnings|failed")

    def test_reaggregation(self) -> None:
        self.open_scene()
        self.see(r"Hit intersect\(.*depth 7")
        self.press("C-u", "1000000")
        self.command("lsp-heatlens-reaggregate")
        self.press("1", "Enter")
        self.see(r"Hit intersect\(.*self(?!.*depth 7)")
        self.command("lsp-heatlens-reaggregate")
        self.press("0", "Enter")
        self.see(r"Hit intersect\(.*depth 7")

    def test_code_actions_open_listings(self) -> None:
        self.open("image.cpp", "31:9")
        self.see(r"sum \+= kernel.*226k.*kernel")
        self.act("*nstruction table")
        self.see(r"convolve\.ports")
        self.press("M-<")
        self.see(TABLE)
        self.press("C-x", "0")
        self.act("*reloads")
        report = self.see(EVICTIONS)[0]
        self.press("C-x", "0")
        self.command("lsp-heatlens-replay")
        self.see(rf"(?!{re.escape(report)}){EVICTIONS}")

    def test_tuning_opens_its_report(self) -> None:
        self.open("image.cpp", "11:9")
        self.see(r"sum \+= kernel.*226k.*kernel")
        self.command("lsp-heatlens-tune")
        self.see(r"toneMap.* policies")

    def test_changes(self) -> None:
        self.write(".heatlens.yaml", f"base: {self.write_base()}\n")
        self.open_scene()
        self.see(rf"{DOT} +44\.3k +[\d.]+% → [\d.]+% share")
