"""tune, cc, and the edits that help: what is predicted is what is then built and counted."""

import json
import shutil
from pathlib import Path

from support.harness import HEATLENS, SHARED, needs_shared
from support.programs import ProgramCase

FLAGS = ["-O2", "-g"]
RELOCATIONS = "-Wl,--emit-relocs"
# Eight sums outlive calls that the compiler takes for frequent, and that never happen.
RARE_CALL = """
    #include <stdio.h>
    volatile long limit = -1;
    __attribute__((noinline)) static void complain(long i) { printf("odd %ld\\n", i); }
    __attribute__((noinline)) long mix(const long *in, long n) {
      long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
      for (long i = 0; i < n; ++i) {
        const long x = in[i & 63];
        if (x > 100) complain(i);
        a += x; b ^= a; c += b; d ^= c;
        if (x & 256) complain(a);
        if (x & 512) complain(c);
        e += d; f ^= e; g += f; h ^= g;
        if (x & 1024) complain(e);
      }
      return a + b + c + d + e + f + g + h;
    }
    int main(void) {
      static long in[64];
      for (int i = 0; i < 64; ++i) in[i] = i + limit + 1;
      printf("%ld\\n", mix(in, 30000000 + limit));
    }
    """


class Tuning(ProgramCase):
    def record(self, output, *command):
        self.heatlens("record", "--counts", "-o", output, "--", *command)

    def instructions(self, name, base, profile):
        rows = self.json("diff", "--base", base, "--profile", profile)["functions"]
        row = next(row for row in rows if row["name"] == name)
        return row["baseInstructions"], row["instructions"]

    def cc(self, policy, *command, **options):
        return self.heatlens("cc", "--policy", policy, "--", *command, **options)

    def code(self, name, *flags):
        return self.tool("llvm-objdump-22", "-d", *flags, name).stdout.split("\n", 3)[3]

    def build_rare_call(self, source=RARE_CALL):
        self.source("app.c", source)
        self.write("compile_flags.txt", "\n".join(FLAGS))
        self.tool("clang-22", *FLAGS, "app.c", RELOCATIONS, "-o", "app")

    @needs_shared
    def test_lua(self):
        self.tool(SHARED / "workloads/lua/unpack", self.root)
        shutil.copy(SHARED / "workloads/lua/train.lua", self.root)
        self.write("compile_flags.txt", "\n".join(FLAGS))
        others = [path.name for path in self.root.glob("*.c") if path.stem != "lvm"]
        self.tool("clang-22", "-O0", "-r", "-nostdlib", *others, "-o", "rest.o")
        self.tool("clang-22", *FLAGS, "-c", "lvm.c")
        link = ["rest.o", "-lm", RELOCATIONS, "-o"]
        self.tool("clang-22", "lvm.o", *link, "old")
        self.record("perf.data", "./old", "train.lua", "3")

        result = self.json(
            *(
                "tune",
                "lvm.c",
                "-o",
                "policy.json",
                "--function",
                "luaV_execute",
                "--seconds",
                "0.1",
            ),
            *("--emit-object", "predicted.o", "--run", "{program} train.lua"),
            *("--link", " ".join(["clang-22 {object}", *link, "{output}"])),
        )
        (function,) = result["functions"]
        self.assertTrue(function["tuned"] and function["exact"] and result["timing"]["sameOutput"])
        timing = result["timing"]
        self.assertEqual(timing["verdict"] == "faster", timing["high"] < 1)

        self.cc("policy.json", "clang-22", *FLAGS, "-c", "lvm.c", "-o", "tuned.o")
        self.assertEqual(self.code("tuned.o"), self.code("predicted.o"))
        before_it = "--disassemble-symbols=luaV_concat,luaV_finishget"
        self.assertEqual(self.code("tuned.o", before_it), self.code("lvm.o", before_it))
        self.tool("clang-22", "tuned.o", *link, "new")
        self.record("new.data", "./new", "train.lua", "3")
        before, after = self.instructions("luaV_execute", "perf.data", "new.data")
        self.assertLess(after, before)
        self.assertAlmostEqual(function["before"]["instructions"] / before, 1, delta=0.01)
        self.assertAlmostEqual(
            function["after"]["instructions"] / before, after / before, delta=0.01
        )

    def test_policies_that_change_nothing_give_clangs_own_object(self):
        self.build_rare_call()
        self.tool("clang-22", *FLAGS, "-c", "app.c", "-o", "own.o")
        strong = {"use_def_density": -3}
        for functions in (
            [],
            [{"name": "mix", "weights": {}}],
            [{"name": "elsewhere", "weights": strong}],
            [{"name": "mix", "file": "other.c", "weights": strong}],
        ):
            policy = json.dumps({"version": 1, "functions": functions}, indent=1)
            self.write("é policy.json", "\ufeff" + policy.replace("\n", "\r\n"))
            self.cc("é policy.json", "clang-22", *FLAGS, "-Werror", "-c", "app.c")
            self.assertEqual((self.root / "app.o").read_bytes(), (self.root / "own.o").read_bytes())

    def test_each_layout_moves_the_code_although_the_link_drops_unused_sections(self):
        self.build_rare_call(RARE_CALL.replace("30000000", "3000000"))
        self.record("perf.data", "./app")
        link = "clang-22 {object} -Wl,--gc-sections -o {output}"
        link += f" && nm {{output}} | grep ' mix$' >>{self.root}/places"
        commands = "--link", link, "--run", "{program}"
        timing = self.json("tune", "app.c", "-o", "p.json", "--seconds", "1", *commands)["timing"]
        places = set((self.root / "places").read_text().splitlines())
        self.assertGreaterEqual(len(places), timing["layouts"])
        self.assertGreater(timing["layouts"], 1)

    def test_as_a_cmake_launcher(self):
        self.build_rare_call()
        policy = {"version": 1, "functions": [{"name": "mix", "weights": {"use_def_density": -3}}]}
        launcher = f"{HEATLENS};cc;--policy;{self.write('policy.json', json.dumps(policy))};--"
        targets = "".join(f"add_executable(app{number} app.c)\n" for number in range(4))
        self.write(
            "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\nproject(p C)\n{targets}"
        )
        self.tool(
            *("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_C_COMPILER=clang-22"),
            *("-DCMAKE_C_FLAGS=-O2", f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}"),
        )
        self.tool("ninja", "-C", "build", "-j4")
        self.assertEqual(self.tool("build/app3").stdout, self.tool("./app").stdout)
        only = ["--disassemble-symbols=mix", "--no-leading-addr"]
        self.assertNotEqual(self.code("build/app3", *only), self.code("app", *only))

    def test_what_cannot_take_a_policy(self):
        self.build_rare_call()
        self.write(
            "p.json", '{"version": 1, "functions": [{"name": "mix", "weights": {"self": 1}}]}'
        )
        for command, message in (
            (["gcc"], "gcc: a policy needs Clang 22"),
            (["clang-14"], "clang-14: a policy needs Clang 22"),
            (["clang-22", "-flto=thin"], "with -flto=thin"),
            (["clang-22", "@" + str(self.write("flags", "-O2 -flto"))], "with -flto"),
            (["no-such-compiler"], "no such program"),
        ):
            self.assertIn(message, self.cc("p.json", *command, "-c", "app.c", status=1).stderr)
        for content, message in (
            ("{", "no policy"),
            ('{"version": 2}', "format version 2"),
            ('{"functions": [{"name": "f", "weights": {"luck": 1}}]}', "no feature 'luck'"),
        ):
            self.write("bad.json", content)
            self.assertRegex(
                self.cc("bad.json", "clang-22", status=1).stderr, "bad.json: .*" + message
            )

    def test_tune_replaces_nothing_else(self):
        self.build_rare_call()
        self.record("perf.data", "./app")
        self.assertIn("an input", self.error("tune", "app.c", "-o", "app.c"))
        self.assertIn("not a policy", self.error("tune", "app.c", "-o", "compile_flags.txt"))
        commands = ["--link", "clang-22 {object} -o app", "--run", "{program}"]
        self.assertIn(
            "--link needs {output}", self.error("tune", "app.c", "-o", "p.json", *commands)
        )

    def test_the_server_tunes_a_function(self):
        self.build_rare_call()
        self.record("perf.data", "./app")
        server = self.server()
        server.open(self.root / "app.c")
        answer = server.command("tuneAllocation", uri=(self.root / "app.c").as_uri(), line=8)
        (function,) = answer["functions"]
        self.assertEqual((function["name"], function["exact"]), ("mix", True))
        self.assertEqual("policy" in answer, function["tuned"])
        report = Path(answer["location"]["uri"].removeprefix("file://")).read_text()
        self.assertRegex(report, rf"mix.* {function['candidates']:,} policies")

    def test_an_attribute_is_offered_with_evidence_that_holds(self):
        self.build_rare_call()
        self.record("perf.data", "./app")
        advice = self.json("evictions", "app.c", "--replay")["advice"][0]
        self.assertRegex(advice["text"], r"Mark `complain` as \w+: `mix` then executes")

        server = self.server()
        server.open(self.root / "app.c")
        uri = (self.root / "app.c").as_uri()
        server.command("showEvictions", uri=uri, line=8)
        where = {"start": {"line": 8, "character": 0}, "end": {"line": 8, "character": 0}}
        params = {"textDocument": {"uri": uri}, "range": where, "context": {"diagnostics": []}}
        actions = server.request("textDocument/codeAction", params)
        (edit,) = next(action for action in actions if "edit" in action)["edit"]["changes"][uri]
        lines = self.sources["app.c"].split("\n")
        lines[edit["range"]["start"]["line"]] = edit["newText"] + lines[2]
        spill_code = sum(spill["executions"] for spill in self.json("evictions", "app.c")["spills"])

        self.build_rare_call("\n".join(lines))
        self.record("perf.data", "./app")
        spills = self.json("evictions", "app.c")["spills"]
        self.assertLess(sum(spill["executions"] for spill in spills), spill_code / 2)

    def test_a_scalar_loop_says_why_it_is_not_vectorised(self):
        self.build_rare_call()
        self.record("perf.data", "./app")
        self.assertIn("It was not vectorised: ", self.heatlens("ports", "mix", "--spills").stdout)

    def test_a_comment_changes_no_hint(self):
        self.build_rare_call()
        self.record("perf.data", "./app")

        def hints():
            spills = self.json("evictions", "app.c")["spills"]
            return [(spill["label"], spill["hot"], spill["executions"]) for spill in spills]

        before = hints()
        self.assertEqual({hot for _, hot, _ in before}, {True, False})
        self.assertRegex(
            self.heatlens("evictions", "app.c").stdout, r"runs 30.0M times, and takes about"
        )
        self.write("app.c", self.sources["app.c"].replace("  long a", "  // Sums.\n  long a"))
        self.assertEqual([hint[1:] for hint in hints()], [hint[1:] for hint in before])
