"""What `try` gains on real programs, on an input that it did not see.

HEATLENS_TRY_ONLY picks some by a pattern, such as "gcc" or "brotli".
"""

import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import programs
from measure import HEATLENS, PROJECT, SCRATCH, SQLITE, Command, run

SECONDS = os.environ.get("HEATLENS_TRY_SECONDS", "300")
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang-22", "clang++-22")}
CMAKE = "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Release"
SPINNER = """int main(void) {
  static volatile unsigned table[1 << 20];
  for (unsigned at = 0, place = 1; at < 20000000; ++at)
    table[(place = place * 1664525 + 1013904223) >> 12] += at;
}
"""


@dataclass
class Project:
    package: str
    configure: str
    build: str
    program: str
    # "{}" stands for the input's number.
    arguments: str


PROJECTS = [
    Project(
        "minisat2",
        programs.MEND_MINISAT,
        "make -j2 r CXXFLAGS=-Wno-reserved-user-defined-literal",
        "build/release/bin/minisat",
        "-verb=0 ../{}.cnf",
    ),
    Project("brotli", CMAKE, "ninja -C out brotli", "out/brotli", "-c ../{}.c"),
    Project(
        "libjsoncpp",
        f"{CMAKE} -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF",
        "ninja -C out jsontestrunner_exe",
        "out/bin/jsontestrunner_exe",
        "{}.json",
    ),
    Project("zopfli", "true", "make -j2 zopfli", "zopfli", "--i5 -c ../{}.c"),
    Project(
        "yaml-cpp",
        f"{CMAKE} -DYAML_CPP_BUILD_TESTS=OFF",
        "ninja -C out parse",
        "out/util/parse",
        "{}.json",
    ),
    Project("bzip2", "true", 'make -j2 bzip2 CC="$CC"', "bzip2", "-c ../{}.txt"),
]


def write_inputs(folder: Path) -> None:
    """Input 0 is for `try`, and input 1 is for judging it."""
    source = (SQLITE / "sqlite3.c").read_bytes()
    for number, seed in enumerate((4, 9)):
        programs.write_formula(folder.parent / f"{number}.cnf", seed, 215)
        (folder.parent / f"{number}.c").write_bytes(source[4_000_000 * number :][:300_000])
        (folder.parent / f"{number}.txt").write_bytes(source[4_500_000 * number :][:4_500_000] * 2)
        chance = random.Random(seed)
        records = [
            {"id": id, "name": f"item {chance.random()}", "tags": [chance.randrange(99), "a", None]}
            for id in range(15_000)
        ]
        (folder / f"{number}.json").write_text(json.dumps(records, indent=number or None))


def write_script(path: Path, command: str) -> Path:
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)
    return path


def ask(folder: Path, *words: str | Path) -> Any:
    command: Command = [HEATLENS, words[0], "--json", *words[1:]]
    done = subprocess.run(command, cwd=folder, capture_output=True, input=b"", check=False)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def launcher_of(project: Project, folder: Path, variables: dict[str, str]) -> Path:
    libraries = ":".join({str(path.parent) for path in folder.rglob("*.so")})
    settings = [
        f"{name}={value}" for name, value in {**variables, "LD_LIBRARY_PATH": libraries}.items()
    ]
    words = shlex.join(["env", *settings, str(folder / project.program)])
    return write_script(folder.with_suffix(".sh"), f'exec {words} "$@"')


def judge(project: Project, folder: Path, best: Any) -> float:
    """Follows the result in the project's own tree, and races that against its old build."""
    old = shutil.copytree(folder, folder.with_name("old"), symlinks=True)
    subprocess.run(["patch", "-sp1"], cwd=folder, input=(best["patch"] or "").encode(), check=True)
    for source in folder.rglob("*.c*"):
        if source.suffix in (".c", ".cc", ".cpp"):
            source.touch()
    (SCRATCH / "flags").write_text(best["flags"])
    run(["sh", "-c", f"{project.build} && {best['afterBuild'] or 'true'}"], cwd=folder)
    racers = launcher_of(project, old, {}), launcher_of(project, folder, best["environment"])
    race = ask(
        folder, "race", *racers, "--seconds", "15", "--", *project.arguments.format(1).split()
    )
    assert race["sameOutput"]
    shutil.rmtree(old)
    return float(race["ratio"])


def gain_of(project: Project, compiler: str, place: Path) -> tuple[float, bool]:
    """The ratio on the unseen input, and whether an edit is a part of it."""
    folder = place / "project"
    shutil.rmtree(folder, ignore_errors=True)
    run([programs.SHARED / "tools/debian-source", project.package, folder], cwd=PROJECT)
    write_inputs(folder)
    # The flags of the result come after the project's own.
    (SCRATCH / "flags").write_text("")
    for variable, name in zip(("CC", "CXX"), COMPILERS[compiler], strict=True):
        command = f'exec {name} "$@" -w -Wno-error $(cat {SCRATCH}/flags)'
        os.environ[variable] = str(write_script(SCRATCH / name, command))
    run(["sh", "-c", f"{project.configure} && {project.build}"], cwd=folder)

    start = time.perf_counter()
    command = f"./{project.program} {project.arguments.format(0)}"
    answer = ask(
        folder, "try", "--seconds", SECONDS, "--build", project.build, "--", *command.split()
    )
    took = time.perf_counter() - start
    best = answer["best"]
    for trial in answer["trials"]:
        print(
            f"      {trial['ratio'] or 0:.3f} {trial['outcome']}: {trial['name']} "
            f"{trial['failure'] or ''}"
        )
    print(f"      untried: {', '.join(answer['untried'])}")
    ratio = judge(project, folder, best) if best else 1
    print(
        f"  {project.package} from {compiler}, in {took:.0f} s: {answer['summary']}; "
        f"unseen {ratio:.3f}",
        flush=True,
    )
    return ratio, bool(best and best["patch"])


def count_false_gains(place: Path) -> None:
    """The patch changes only an unused string. One that built the same program would not race."""
    folder = place / "null"
    folder.mkdir()
    (folder / "app.c").write_text(SPINNER)
    (folder / "note.c").write_text('const char *note = "a";\n')
    patch = '--- a/note.c\n+++ b/note.c\n@@ -1 +1 @@\n-const char *note = "a";\n'
    (folder / "null.patch").write_text(patch + '+const char *note = "b";\n')
    build = "cc -O2 app.c note.c -o app"
    flags = "--seconds", "3", "--build", build, "--patch", "null.patch"
    answers = [ask(folder, "try", *flags, "--", "./app") for _ in range(20)]
    assert all(answer["trials"][0]["outcome"] == "measured" for answer in answers)
    claims = sum(answer["best"] is not None for answer in answers)
    print(f"  {claims} false gains in 20 runs (1){'' if claims <= 1 else '  MISSED'}", flush=True)


def main() -> None:
    wanted = os.environ.get("HEATLENS_TRY_ONLY", "")
    pairs = [(x, y) for x in PROJECTS for y in COMPILERS if re.search(wanted, f"{x.package} {y}")]
    # Under heatlens's build folder, `try` would take that for the programs' build.
    with tempfile.TemporaryDirectory() as place:
        count_false_gains(Path(place))
        results = [gain_of(*pair, Path(place)) for pair in pairs]
    mean = statistics.geometric_mean(ratio for ratio, _ in results)
    slowest = max(ratio for ratio, _ in results)
    edited = {
        project.package
        for (project, _), (_, has_edit) in zip(pairs, results, strict=True)
        if has_edit
    }
    verdict = "" if mean <= 0.9 and slowest <= 1 and len(edited) >= 2 else "  MISSED"
    print(
        f"  The mean is {mean:.3f} (0.9), the worst {slowest:.3f} (1), "
        f"and {len(edited)} gain from an edit (2){verdict}"
    )
