"""The commands of real builds give evictions, or say which flag is in the way."""

import json

from support.programs import ProgramCase

PROGRAM = """
    #ifndef ANSWER
    #define ANSWER 42
    #endif
    volatile int sink;
    extern "C" void hot() { sink = ANSWER; }
    """


class Built(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("a.cpp", PROGRAM)
        self.profile("hot:7:0\n 0: 7\n")

    def said(self, command):
        self.database({"a.cpp": [*command.split(), "-c", "a.cpp"]})
        return " ".join(p["message"] for p in self.json("evictions", "a.cpp")["problems"])

    def code(self, *arguments):
        return " ".join(r["text"] for r in self.json("ports", "hot", *arguments)["instructions"])


class Commands(Built):
    def test_launchers(self):
        launchers = [
            "icecc",
            "cmake -E env CC=gcc ccache",
            "/opt/wrap --cache=/x/cc --",
            "nice -n 5",
        ]
        for launcher in launchers:
            with self.subTest(launcher):
                self.assertIn("command is for g++", self.said(f"{launcher} g++ -O2 -DANSWER=77"))
                self.assertIn("77", self.code())

    def test_a_flag_that_clang_refuses_is_left_out_and_named(self):
        refused = {
            "clang++ -flto=thin -fvisibility=hidden": "-fwhole-program-vtables",
            "clang++ -flto -fvisibility=hidden": "-fsanitize=cfi",
            "g++ -fno-plt": "-mtune=intel",
            "g++ -mavx2": "-falign-functions=32:8",
            "g++ -fPIC": "-Wa,--gdwarf-5",
            "g++": "-fsanitize=bounds-strict",
        }
        for command, flag in refused.items():
            with self.subTest(flag):
                self.assertIn(f"does not take '{flag}' for", self.said(f"{command} -O2 {flag}"))

    def test_an_llvm_option_is_judged_by_its_words(self):
        for option in (
            "-sample-profile-use-profi",
            "-unroll-runtime",
            "-enable-loop-versioning-licm",
        ):
            self.assertNotIn("left out", self.said(f"clang++ -O2 -mllvm {option}"))
        for option in "-info-output-file=x", "-print-after-all", "-stats", "-view-isel-dags":
            self.assertIn("left out", self.said(f"clang++ -O2 -mllvm {option}"))

    def test_of_several_configurations_the_profiled_one_is_taken(self):
        levels = {"Debug": "-O0", "Release": "-O3", "RelWithDebInfo": "-O2", "MinSizeRel": "-Os"}
        entries = []
        for answer, (name, level) in enumerate(levels.items(), 71):
            command = ["clang++-22", level, "-g", f"-DANSWER={answer}", "a.cpp"]
            output = ["-c", "-o", f"CMakeFiles/app.dir/{name}/a.o"]
            entries.append(
                {"directory": str(self.root), "file": "a.cpp", "arguments": command + output}
            )
            (self.root / name).mkdir()
            self.tool(*command, "-shared", "-fPIC", "-o", f"{name}/app")
        self.write("compile_commands.json", json.dumps(entries))
        self.assertIn("72", self.code("--binary", "none"))
        self.assertIn("-O0", self.heatlens("evictions", "a.cpp", "--binary", "Debug/app").stderr)
        self.assertNotIn(
            "-O0", self.heatlens("evictions", "a.cpp", "--binary", "Release/app").stderr
        )


class Modules(Built):
    def setUp(self):
        super().setUp()
        self.module = "export module answers;\nexport inline int answer() { return 77; }\n"
        self.write(
            "answers.cppm", self.module + 'extern "C" int inside(int x) { return x * 91; }\n'
        )
        self.write(
            "a.cpp",
            'import answers;\nvolatile int sink;\nextern "C" void hot() { sink = answer(); }\n',
        )

    def test_those_that_clang_built_are_imported(self):
        compiler = ["clang++-22", "-std=c++20", "-O2"]
        interface = [
            *compiler,
            "-x",
            "c++-module",
            "-fmodule-output=answers.pcm",
            "-c",
            "answers.cppm",
        ]
        self.tool(*interface)
        built = (self.root / "answers.pcm").stat().st_mtime_ns
        self.write("a.modmap", "-fmodule-file=answers=answers.pcm\n")
        self.database({"a.cpp": [*compiler, "@a.modmap", "-c", "a.cpp"], "answers.cppm": interface})
        self.assertIn("77", self.code())
        self.assertEqual(self.counts("a.cpp"), {3: 7})
        self.heatlens("evictions", "answers.cppm")
        self.assertEqual((self.root / "answers.pcm").stat().st_mtime_ns, built)

    def test_those_of_gcc_are_named_as_the_obstacle(self):
        self.database({"a.cpp": ["g++", "-std=c++20", "-O2", "-fmodules-ts", "-c", "a.cpp"]})
        self.assertIn("'-fmodules-ts' is in the way", self.error("evictions", "a.cpp"))
