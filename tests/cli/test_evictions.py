"""Evictions in small programs whose answer is known, and workers that go wrong."""

import json
import os
from pathlib import Path

from support.harness import Case
from support.regalloc import check_against_clang


# Everything but `idle` is used on each turn, so it is the one to lose its register.
def crowded(count):
    names = [f"v{n}" for n in range(count)]
    turn = "".join(f"    {a} = ({a} ^ {b}) * 3;\n" for a, b in zip(names, [*names[1:], names[0]]))
    return (
        "long crowded(volatile long *in) {\n  long idle = *in;\n"
        + "".join(f"  long {name} = *in;\n" for name in names)
        + f"  do {{\n{turn}  }} while (*in);\n  return idle + {' + '.join(names)};\n}}\n"
    )


COLD_CALL = """void report(void);
double scale(const double *in, long n, double gain) {
  double sum = 0;
  for (long i = 0; i < n; ++i) {
    if (in[i] == 0)
      report();
    sum += in[i] * gain;
  }
  return sum;
}
"""


class Evictions(Case):
    def project(self, source, flags="-O2", compiler="clang-22"):
        self.write("a.c", source)
        self.command = f"{compiler} {flags} -c a.c"
        entry = {"directory": str(self.root), "file": "a.c", "command": self.command}
        self.write("compile_commands.json", json.dumps([entry]))

    def test_the_idle_variable_is_the_one_that_is_spilled(self):
        for triple, count, registers in (
            ("x86_64", 14, 15),
            ("aarch64", 29, 31),
            ("riscv64", 28, 28),
        ):
            with self.subTest(triple=triple):
                self.project(
                    crowded(count), f"--target={triple}-linux-gnu -O2 -g -fno-slp-vectorize"
                )
                report = self.json("evictions", "a.c", "--emit-object", "ours.o")
                check_against_clang(self, report, self.command, self.root / "ours.o", self.root)
                reloaded = {
                    spill["variable"] for spill in report["spills"] if spill["kind"] == "reload"
                }
                self.assertEqual(reloaded, {"idle"}) if triple != "riscv64" else self.assertIn(
                    "idle", reloaded
                )
                self.assertIn(
                    "idle", {eviction["victim"]["variable"] for eviction in report["evictions"]}
                )
                pressure = report["functions"][0]["loops"][0]["pressure"][0]
                self.assertEqual(pressure["registers"], registers)
                self.assertGreater(pressure["live"], registers)

    def test_a_cold_call_is_pointed_out_and_tried(self):
        self.project(COLD_CALL)
        self.write("a.prof", "scale:3000:1\n 0: 1\n 2: 1000\n 3: 1000\n 4: 0\n 5: 1000\n 7: 1\n")
        report = self.json("evictions", "a.c", "--replay")
        calls = {
            (call["callee"], call["line"])
            for spill in report["spills"]
            if spill["variable"] == "gain"
            for call in spill["coldCalls"]
        }
        self.assertEqual(calls, {("report", 6)})
        tried = next(advice for advice in report["advice"] if advice["kind"] == "call")
        self.assertLess(tried["score"], report["functions"][0]["score"])

    def test_the_example_ranks_by_the_profile(self):
        self.copy_example()
        report = self.json("evictions", "image.cpp", "--replay")
        self.assertEqual(report["functions"][0]["displayName"], "convolve")
        hottest = max(report["spills"], key=lambda spill: spill["count"])
        self.assertEqual(
            (hottest["variable"], hottest["kind"], hottest["line"]), ("kernel", "reload", 31)
        )
        # Only the vectorised loop is hot: not the block after it, nor the loop for its leftovers.
        hot = [(spill["line"], spill["count"]) for spill in report["spills"] if spill["hot"]]
        self.assertEqual(hot, [(31, 9052 // 4)] * 11)
        self.assertEqual(report["advice"][0]["kind"], "profile")
        self.assertIn("16 floating-point or vector registers exist", report["advice"][1]["text"])
        self.assertIn(
            ("loop-vectorize", 10),
            {(remark["pass"], remark["line"]) for remark in report["remarks"]},
        )
        labels = [row.get("spill") for row in self.json("ports", "convolve")["instructions"]]
        self.assertIn("reload of kernel[0]", labels)

    def test_a_header_is_compiled_through_its_includer(self):
        self.write("a.h", crowded(14))
        self.project('#include "a.h"\n')
        self.assertIn(
            "idle", {spill["variable"] for spill in self.json("evictions", "a.h")["spills"]}
        )

    def test_a_header_is_compiled_through_its_hottest_includers(self):
        self.write("a.h", "static inline __attribute__((always_inline)) " + crowded(14))
        commands = []
        for name in "vwxyz":
            call = f"long {name}(long *in) {{\n  return crowded(in);\n}}\n"
            self.write(f"{name}.c", f'#include "a.h"\n{call}')
            command = f"clang-22 -O2 -g -fPIC -c {name}.c"
            commands.append({"directory": str(self.root), "file": f"{name}.c", "command": command})
        self.write("compile_commands.json", json.dumps(commands))
        self.write("a.prof", "z:100:1\n 1: crowded:100\n  17: 100\n")
        self.tool("clang-22", "-O2", "-g", "-shared", "-fPIC", *self.root.glob("*.c"), "-o", "app")
        for route in ("--binary", "app"), ("--binary", "none"):
            with self.subTest(route=route):
                self.assertEqual(self.json("evictions", "a.h", *route)["functions"][0]["name"], "z")

    def test_the_object_file_has_every_symbol_and_no_label(self):
        names = [f"function_number_{number:03}" for number in range(50)]
        calls = "".join(
            f"void {name}(void); void by_{name}(void) {{ {name}(); }}\n" for name in names
        )
        self.project(calls + crowded(14), "-O2 -g")
        self.heatlens("evictions", "a.c", "--emit-object", "ours.o")
        self.tool(*self.command.split())
        ours, clangs = (self.tool("llvm-nm-22", name).stdout for name in ("ours.o", "a.o"))
        self.assertEqual(ours, clangs)

    def test_remarks_have_names_for_people(self):
        source = "[[gnu::noinline]] int far(volatile int &x) { return x; }\n"
        self.project(source + "int near(int x) { return far(x); }\n", "-O2 -xc++")
        [remark] = self.json("evictions", "a.c")["remarks"]
        self.assertIn("'far' not inlined into 'near'", remark["message"])

    def test_other_builds_are_named(self):
        for flags, compiler, word in (
            ("-O0", "clang-22", "-O0"),
            ("-O2 -flto", "clang-22", "LTO"),
            ("-O2", "gcc", "gcc"),
        ):
            self.project(crowded(14), flags, compiler)
            self.assertIn(word, self.heatlens("evictions", "a.c").stderr)
        self.project(crowded(14) + "int main(void) { return 0; }\n")
        for level, matches in ("-O2", True), ("-O1 -fno-omit-frame-pointer", False):
            self.tool("clang-22", *level.split(), "-g", "a.c", "-o", "app")
            self.assertEqual(
                self.json("evictions", "a.c", "--binary", "app")["functions"][0]["matchesBinary"],
                matches,
            )

    def test_a_changed_header_is_compiled_again(self):
        self.project('#include "a.h"\n')
        for count, spills in (14, True), (3, False):
            self.write("a.h", crowded(count))
            self.assertEqual(bool(self.json("evictions", "a.c")["spills"]), spills)

    def test_nothing_is_loaded_run_or_written(self):
        self.write(
            "plugin.c",
            '#include <stdio.h>\n__attribute__((constructor)) void f(void) { fopen("%s/loaded", "w"); }\n'
            % self.root,
        )
        self.tool("clang-22", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
        self.write("cc-wrapper", "#!/bin/sh\ntouch ran\n").chmod(0o755)
        plugins = "-fplugin=./plugin.so -fpass-plugin=./plugin.so -Xclang -load -Xclang ./plugin.so -Xclang -fpass-plugin=./plugin.so -mllvm -load=./plugin.so"
        self.write("flags.rsp", plugins)
        self.write("flags.cfg", plugins)
        outputs = (
            "-o out.o -MD -MF out.d -MJ out.json -Wp,-MD,out.wp -save-temps -ftime-trace=out.trace -gsplit-dwarf -g --coverage "
            "-fstack-usage -foptimization-record-file=out.yaml --serialize-diagnostics out.dia -Xclang -dependency-file -Xclang out.dep "
            "-Xclang -MT -Xclang x -Xclang -opt-record-file -Xclang out.opt -Xclang -stats-file=out.stats -Xclang -stack-usage-file -Xclang out.su "
            "-mllvm -info-output-file=out.info -mllvm -stats -Xclang -split-dwarf-output -Xclang out.dwo"
        )
        for flags in plugins, "@flags.rsp", "--config ./flags.cfg", outputs:
            self.project(crowded(14), f"-O2 {flags}", str(self.root / "cc-wrapper"))
            before = set(self.root.rglob("*"))
            self.assertTrue(self.json("evictions", "a.c")["spills"], flags)
            self.assertEqual(set(self.root.rglob("*")), before, flags)

    def test_a_compile_error_a_crash_and_a_hang(self):
        os.mkfifo(self.root / "never.h")
        self.env["HEATLENS_WORKER_SECONDS"] = "3"
        for source, cause in (
            ("int f( {\n", "a.c:1"),
            ("#pragma clang __debug crash\n", "crashed"),
            ('#include "never.h"\n', "limit of 3 s"),
        ):
            self.project(source)
            (message,) = self.error("evictions", "a.c").splitlines()
            self.assertIn(cause, message)

    def test_the_server_goes_on_after_a_failed_compile(self):
        self.project(crowded(14) + "int main(void) { return 0; }\n", "-O2 -g -DBROKEN")
        self.write(
            "a.c",
            (self.root / "a.c").read_text()
            + "#ifdef BROKEN\n#pragma clang __debug crash\n#endif\n",
        )
        self.tool("clang-22", "-O2", "-g", "a.c", "-o", "app")
        self.write("app.prof", "crowded:900:1\n 1: 900\n")
        client = self.server(binary="app")
        client.open(self.root / "a.c")
        client.until(lambda: client.sent("window/showMessage"))
        self.assertIn("900", client.hover(self.root / "a.c", 2))
        (shown,) = client.sent("window/showMessage")
        self.assertIn("crashed", shown["message"])

    def test_hints_stories_and_diagnostics_in_an_editor(self):
        self.copy_example()
        path = self.root / "image.cpp"
        client = self.server()
        client.open(path)
        client.until(lambda: client.sent("textDocument/publishDiagnostics"))
        self.assertTrue(
            any(
                "reload kernel" in hint["label"] and hint["position"]["line"] == 30
                for hint in client.hints(path)
            )
        )
        self.assertIn("`kernel` and the register allocator", client.hover(path, 31, 17))
        diagnostics = client.sent("textDocument/publishDiagnostics")[0]["diagnostics"]
        self.assertEqual({diagnostic["severity"] for diagnostic in diagnostics}, {4})
        self.assertIn("The winner", diagnostics[0]["relatedInformation"][0]["message"])
        client.edit(path, (1, 0), (1, 0), "\n")
        self.assertIn("is reloaded here", client.hover(path, 32))
        listing = client.command("showEvictions", uri=path.as_uri(), line=31)["uri"]
        self.assertIn("convolve", Path(listing.removeprefix("file://")).read_text())
