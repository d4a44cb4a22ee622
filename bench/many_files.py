"""top --lines and doctor on a recording of 10,000 source files, against one of 1,000."""

from pathlib import Path

from measure import HEATLENS, SCRATCH, in_turn, report, run

MODEL = "NNNNN"
SOURCE = """unsigned long workNNNNN(unsigned long turns) {
  unsigned long state = 7;
  while (turns--)
    state = state * state + turns;
  return state;
}
"""


def record_project(root: Path, files: int) -> None:
    """One object is compiled, and copied under the other names."""
    (root / "src").mkdir(parents=True)
    (root / f"src/f{MODEL}.c").write_text(SOURCE)
    run(["gcc", "-O2", "-g", "-c", f"src/f{MODEL}.c", "-o", "model"], cwd=root)
    model = (root / "model").read_bytes()
    numbers = [f"{number:05}" for number in range(files)]
    for number in numbers:
        (root / f"src/f{number}.c").write_text(SOURCE.replace(MODEL, number))
        (root / f"{number}.o").write_bytes(model.replace(MODEL.encode(), number.encode()))
    declarations = "".join(f"unsigned long work{number}(unsigned long);\n" for number in numbers)
    calls = "".join(f"  work{number}(1000000);\n" for number in numbers)
    (root / "main.c").write_text(f"{declarations}int main(void) {{\n{calls}}}\n")
    run(["gcc", "-g", "main.c", *(f"{number}.o" for number in numbers), "-o", "app"], cwd=root)
    run([HEATLENS, "record", "--", "./app"], cwd=root)


def compare(words: list[str], large: Path, small: Path) -> None:
    command: list[str | Path] = [HEATLENS, *words]
    ours, peer = in_turn(
        lambda: run(command, large).seconds, lambda: run(command, small).seconds, runs=5
    )
    report(" ".join(words), ours, peer, "s", 10)


def main() -> None:
    large, small = SCRATCH / "large", SCRATCH / "small"
    record_project(large, 10_000)
    record_project(small, 1_000)
    compare(["top", "--lines", "--limit", "0"], large, small)
    compare(["doctor"], large, small)
