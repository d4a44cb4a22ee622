"""Any address with a row in a line table gets its line, wherever that table is."""

import http.server
import re
import shutil
import threading

from recording.recorded import RecordingCase

ASSEMBLY = """
    .text
    .globl spin
    spin:
      movl $30000000, %ecx
    1:
      imulq %rax, %rax
      decl %ecx
      jnz 1b
      ret
    .section .note.GNU-stack,"",@progbits
    """
SHARED_TYPES = """
    #include <vector>
    struct Grid {
      std::vector<double> cells;
      void relax(int round) {
        for (unsigned i = 1; i < cells.size(); ++i)
          cells[i] = cells[i - 1] / (i + round) + 1;
      }
    };
    int main(int count, char **) {
      Grid grid{std::vector<double>(100000 * count, 1.0)};
      for (int round = 0; round < 100; ++round)
        grid.relax(round);
      return grid.cells[5] < 0;
    }
    """
TWINS = """
    #define BODY { unsigned long h = 7; while (n--) h = h * h + n; return h; }
    __attribute__((noinline)) unsigned long never(unsigned long n) BODY
    __attribute__((noinline)) unsigned long hot(unsigned long n) BODY
    int main(int count, char **words) { return (count > 5 ? never : hot)(40000000) == 1; }
    """


class Lines(RecordingCase):
    def test_line_tables_only(self):
        for compiler, flag in ("clang-22", "-gline-tables-only"), ("gcc", "-g1"):
            with self.subTest(compiler):
                self.spinner(flag, compiler=compiler)
                self.record()
                self.assert_lines()
                self.assert_called_from("spin", "mix")

    def test_assembly_without_types_or_sizes(self):
        self.source("spin.S", ASSEMBLY)
        self.source("main.c", "void spin(void); int main(void) { spin(); }")
        for compiler in "gcc", "clang-22":
            with self.subTest(compiler):
                self.compile("main.c", "spin.S", compiler=compiler)
                self.record()
                self.assert_lines(file="spin.S")
                self.assertEqual(next(iter(self.top())), "spin")
                self.assertTrue(self.json("ports", "spin")["loops"][0]["count"])

    def test_dwz_changes_nothing(self):
        self.source("grid.cpp", SHARED_TYPES)
        for version, flags in ("4", []), ("5", []), ("5", ["--dwarf-5"]):
            with self.subTest(version=version, flags=flags):
                for output, level in ("app", "-O2"), ("other", "-O3"):
                    options = [f"-gdwarf-{version}", level]
                    self.compile("grid.cpp", *options, compiler="g++", output=output)
                self.record()
                expected = self.counts("grid.cpp"), self.top("--inlined")
                self.tool("dwz", *flags, "-m", "common.debug", "-r", "app", "other")
                shutil.rmtree(self.cache)
                self.assertEqual((self.counts("grid.cpp"), self.top("--inlined")), expected)
        (self.root / "common.debug").unlink()
        shutil.rmtree(self.cache)
        self.assertEqual(self.counts("grid.cpp"), expected[0])
        self.assertIn("(common.debug) is missing", self.problems())

    def test_folded_functions_are_shown_as_folded(self):
        self.source("twins.c", TWINS)
        for linker in "lld", "gold":
            with self.subTest(linker):
                folding = ["-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"]
                self.compile("twins.c", *folding)
                self.record()
                shown = next(iter(self.top().values()))["displayName"]
                self.assertRegex(shown, r"^(never = hot|hot = never) \(folded\)$")
                self.assertIn("folded", self.heatlens("annotate", "twins.c").stderr)
                self.assertTrue(self.json("ports", "hot")["loops"][0]["count"])

    def test_a_part_without_debug_information_is_named(self):
        self.spinner()
        self.compile("-g0", "-c", "spin.c", output="spin.o")
        self.compile("main.c", "spin.o")
        self.record()
        self.assertRegex(
            self.problems(), r"A part of \S+/app has no debug information, such as spin"
        )

    def test_ports_finds_a_function_in_the_library_that_has_its_samples(self):
        self.spinner()
        self.compile("-g0", "-shared", "-fPIC", "spin.c", output="libspin.so")
        self.compile("main.c", "./libspin.so")
        self.record()
        table = self.json("ports", "spin")
        self.assertEqual(table["origin"], "from the binary libspin.so")
        self.assertTrue(table["loops"][0]["count"])


class SplitOff(RecordingCase):
    def split(self, linker="bfd", debug="../app.dbg"):
        """Records a stripped program, and returns the counts that it must get."""
        self.spinner(f"-fuse-ld={linker}", "-Wl,--build-id")
        self.record()
        expected = self.expected_lines()[str(self.root / "spin.c")]
        self.tool("objcopy", "--only-keep-debug", "app", debug)
        self.tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", "app")
        return expected

    def test_a_debug_file_serves_with_and_without_its_program(self):
        for linker in "bfd", "lld", "gold":
            with self.subTest(linker):
                expected = self.split(linker)
                self.assertIn("app has no debug information", self.problems())
                self.assertEqual(self.counts("spin.c", "--binary", "../app.dbg"), expected)
                self.assertTrue(self.json("ports", "spin", "--binary", "../app.dbg")["loops"])
                (self.root / "app").unlink()
                shutil.rmtree(self.cache)
                self.assertEqual(self.counts("spin.c", "--binary", "../app.dbg"), expected)

    def test_the_debug_link_of_a_program_that_is_gone(self):
        (self.root / ".debug").mkdir()
        self.split(debug=".debug/symbols")
        self.PERF_FLAGS = ()
        self.record()
        expected = self.expected_lines()[str(self.root / "spin.c")]
        (self.root / "app").unlink()
        self.assertEqual(self.counts("spin.c"), expected)

    def test_a_debug_file_that_comes_later_is_used(self):
        expected = self.split()
        self.assertEqual(self.counts("spin.c"), {})
        shutil.copy(self.root / "../app.dbg", self.root)
        self.assertEqual(self.counts("spin.c"), expected)

    def serve(self, files):
        asked = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                self.send_response(200 if self.path in files else 404)
                self.end_headers()
                self.wfile.write(files.get(self.path, b""))

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", asked

    def test_debuginfod_is_asked_only_when_it_is_set(self):
        expected = self.split()
        build = re.search(r"Build ID: (\w+)", self.tool("readelf", "-n", "app").stdout)[1]
        kinds = {"debuginfo": "../app.dbg", "executable": "app"}
        files = {f"/buildid/{build}/{k}": (self.root / f).read_bytes() for k, f in kinds.items()}
        url, asked = self.serve(files)
        (self.root / "app").unlink()
        self.assertEqual((self.counts("spin.c"), asked), ({}, []))
        self.env.update(DEBUGINFOD_URLS=url, no_proxy="127.0.0.1")
        self.assertEqual(self.counts("spin.c"), expected)
        self.assertTrue(self.json("ports", "spin")["loops"])
        self.assertLessEqual(set(files), set(asked))
