"""The plugin in real Neovim, beside clangd. scripts/test-editors runs this."""

import re
import shutil

from support.harness import PROJECT

from .terminal import DOT, EDITORS, EVICTIONS, PURPLE, TABLE, WAITS, EditorCase

CONFIGURATION = f"""
vim.opt.runtimepath:append("{EDITORS}/neovim")
vim.lsp.config("clangd", {{ cmd = {{ "clangd" }}, filetypes = {{ "cpp" }} }})
vim.lsp.enable({{ "clangd", "heatlens" }})
vim.o.statusline = "%f:%l %{{v:lua.require'heatlens.status'.line()}}"
vim.o.cmdheight = 3
"""


class Neovim(EditorCase):
    def open(self, file: str, more: str = "") -> None:
        self.configure("nvim/init.lua", CONFIGURATION + more)
        # If the test's folder is gone before Neovim saves its history, it waits at a prompt for ever.
        self.start("nvim", "-n", "-i", "NONE", file)
        self.see(rf"^{file}:1\b")

    def open_scene(self, more: str = "") -> None:
        self.open("scene.cpp", more)
        self.see(rf"^▌ .*{DOT} +44\.3k")

    def command(self, line: str) -> None:
        self.press(f":{line}", "Enter")

    def test_hover_has_the_count_beside_clangd(self) -> None:
        self.open_scene()
        self.see(
            r"inline float dot\(Vec3 a[\s\S]*# heatlens|# heatlens[\s\S]*inline float dot",
            again=("21G0fdK",),
        )
        self.see(self.hover_count("scene.cpp", 21))

    def test_waiting_has_a_colour_of_its_own(self) -> None:
        self.record_waits()
        self.open("phases.cpp", "vim.o.termguicolors = false")
        self.see(PURPLE + WAITS, colours=True)

    def test_marks_follow_edits_and_toggle(self) -> None:
        self.open_scene()
        self.command("lua vim.lsp.inlay_hint.enable()")
        self.see(r"self · .*8 contexts.*\n.* Hit intersect\(")
        self.see(r"dot\(a: toCenter, b: ray.direction\);  44\.3k 17\.1% in calls$")
        self.command("normal! ggO")
        self.command(r"%s/along < 0/along < 1/")
        self.see(r"^    +if \(along < 1\) \{ +stale$")
        self.command("Heatlens toggle")
        self.see_no(r"88\.6k|contexts")
        self.command("Heatlens toggle")
        self.see(r"88\.6k")
        self.command("lua vim.lsp.enable('heatlens', false)")
        self.see_no(r"88\.6k")

    def test_counts_outlast_moving_a_line_and_saveas(self) -> None:
        self.open_scene()
        self.command("21 move 19 | saveas copy.cpp")
        self.see(r"^copy\.cpp:20")
        self.command("Heatlens toggle")
        self.see_no(r"44\.3k")
        self.command("checkhealth heatlens")
        self.see(r"counts are those of .*scene\.cpp", again=(":quit | checkhealth heatlens\n",))
        self.command("quit | Heatlens toggle")
        self.see(rf"{DOT} +44\.3k.*\n.*const Vec3 toCenter.* 88\.6k")

    def test_recording_in_a_terminal(self) -> None:
        sources = sorted(path.name for path in self.root.glob("*.cpp"))
        self.tool("clang++-22", "-std=c++20", "-O2", "-g", *sources, "-o", "app")
        self.open_scene()
        self.command("Heatlens record branches")
        self.see("name the program")
        self.command("Heatlens record ./missing")
        self.see("no recording was made")
        self.command("quit | Heatlens record ./app 30")
        # The terminal shows only the end of the report.
        self.see(r"\[Process exited 0\]")
        self.see(r"% +scene\.cpp:\d+ ")
        self.see(r"^scene\.cpp:1 perf\.data")
        self.see(r"const .*; +[\d.]+ ms")

    def test_recording_counts_and_branches(self) -> None:
        sources = sorted(path.name for path in self.root.glob("*.cpp"))
        self.tool("clang++-22", "-std=c++20", "-O2", "-g", *sources, "-o", "app")
        self.open_scene()
        self.command("Heatlens record counts ./app 60")
        self.see(r"What to do first[\s\S]*a loop in ")
        self.command("quit | Heatlens record branches ./app 30")
        self.see(r"^scene\.cpp:1 profile\.afdo")

    def test_a_struct_has_its_size_and_the_cost_of_its_fields(self) -> None:
        shutil.copytree(PROJECT / "tests/data/fields", self.root, dirs_exist_ok=True)
        self.tool("g++", "-O2", "-g", "orders.cpp", "-o", "orders")
        self.heatlens("record", "--", "./orders")
        self.open("order.h")
        self.see(r"208 bytes, 8 padding")
        self.see(r"int price; +[\d.]+ ms")

    def test_a_report_wraps_and_its_links_work(self) -> None:
        link = f"[the line]({(self.root / 'image.cpp').as_uri()}#L31)"
        report = self.write("../report.md", f"{link} {'word ' * 40}end\n")
        self.open_scene()
        self.command(f"lua require('heatlens.listing').show({{ uri = '{report.as_uri()}' }})")
        self.see("word end$")
        self.press("Enter")
        self.see(r"image\.cpp:31\b[\s\S]*word end$")

    def test_pins_and_reaggregation(self) -> None:
        self.open_scene()
        self.command("21 | Heatlens contexts")
        choice = self.see(r"^(\d+)[:.] .*render::lambda.*inShadow")[1]
        self.press(choice, "Enter")
        self.see(r"raytracer\.prof · pinned .*intersect")
        self.see(rf"{DOT} +5\.5k")
        self.command("Heatlens unpin")
        self.see(rf"{DOT} +44\.3k")

        self.command("Heatlens reaggregate 2 5000 small.prof")
        self.see("241 contexts became 107")
        self.see(r"raytracer\.prof · re-aggregated")
        self.command("Heatlens reaggregate 2 5000 small.prof")
        self.see("the file exists")
        self.command("Heatlens undo")
        self.see_no("re-aggregated")
        self.command("Heatlens reaggregate two")
        self.see("usage: :Heatlens reaggregate N")

    def test_listings(self) -> None:
        self.open("image.cpp")
        self.see(r"model: .*cycles/iteration.*\n.* for \(float &value")
        self.see(r"sum \+= kernel.*226k.*kernel")
        self.command("11 | Heatlens ports skylake")
        self.see(TABLE + r"[\s\S]*toneMap\.ports")
        self.command("wincmd p | 31 | Heatlens evictions")
        report = self.see(EVICTIONS)[0]
        self.see_no(TABLE)
        self.command("wincmd p | Heatlens replay")
        self.see_no(re.escape(report))
        self.command("wincmd p | 11 | Heatlens tune")
        self.see(r"toneMap.* policies")

    def test_changes_are_red_and_blue(self) -> None:
        self.open_scene()
        self.command(f"Heatlens set base {self.write_base()}")
        self.see(rf"^▲ .*{DOT}.* [\d.]+% → [\d.]+% share")
        self.see("38;5;196m▲", colours=True)
        self.see(r"against base\.prof")
        self.command("edit image.cpp")
        self.see("38;5;33m▼", colours=True)
        self.command("Heatlens set base")
        self.see_no("▼")

    def test_quickfix_list(self) -> None:
        self.open_scene()
        self.command("Heatlens lines")
        self.see(r"^image\.cpp\|31\| 226k +sum \+= kernel")
        self.see(r"^scene\.cpp\|19\| 87\.4k \+ 101k in libraries +for \(const Sphere")
        self.command("Heatlens functions 3")
        self.see(r"^scene\.cpp\|17\| [\d.]+% self +intersect")

    def test_health_names_the_profile(self) -> None:
        self.open_scene()
        self.command("checkhealth heatlens")
        self.see(r"Profile: .*/raytracer\.prof")
        self.see_no("ERROR|WARNING")

    def test_health_says_why_there_is_no_heat(self) -> None:
        self.open(
            "scene.cpp",
            'vim.lsp.config("heatlens", { settings = { heatlens = { profile = "gone.prof" } } })',
        )
        self.see(r"heatlens: error in gone\.prof")
        self.command("checkhealth heatlens")
        self.see(r"ERROR .*gone\.prof")

    def test_health_says_that_the_server_is_missing(self) -> None:
        self.open("scene.cpp", 'vim.lsp.config("heatlens", { cmd = { "no-heatlens" } })')
        self.command("checkhealth heatlens")
        self.see("ERROR no-heatlens was not found")
