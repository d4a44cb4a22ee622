"""Learns a program's command line from its --help, as CLI11 prints it."""

import re
import subprocess
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

# Where descriptions start. A longer name puts its description on the next line.
COLUMN = 30


class Completion(Enum):
    NOTHING = auto()
    FILE = auto()
    FOLDER = auto()
    CHOICE = auto()


@dataclass(frozen=True)
class Argument:
    """An option, or a positional argument."""

    names: tuple[str, ...]
    description: str
    value: str = ""  # what stands for its value in a synopsis; empty for a flag
    choices: tuple[str, ...] = ()
    is_required: bool = False
    needs: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()

    @property
    def completion(self) -> Completion:
        if self.choices:
            return Completion.CHOICE
        if "DIR" in self.value:
            return Completion.FOLDER
        is_file = re.search("FILE|PATH|PROGRAM|COMMAND|OUT", self.value)
        return Completion.FILE if is_file else Completion.NOTHING


@dataclass
class Command:
    name: str
    description: str
    usage: str  # what follows the name
    footer: str = ""
    options: list[Argument] = field(default_factory=list)
    positionals: list[Argument] = field(default_factory=list)
    subcommands: list["Command"] = field(default_factory=list)

    @property
    def takes_files(self) -> bool:
        return any(argument.completion == Completion.FILE for argument in self.positionals)


def rows_of(lines: list[str]) -> list[tuple[str, str]]:
    """Splits a section into names and descriptions."""
    entries: list[list[str]] = []
    for line in lines:
        if line.startswith(" " * COLUMN):
            entries[-1].append(line.strip())
        else:
            entries.append([line])
    rows = []
    for first, *more in entries:
        is_split = first[COLUMN - 2 : COLUMN] == "  " or (
            not more and first[COLUMN - 1 : COLUMN] == " "
        )
        name, start = (first[:COLUMN], first[COLUMN:]) if is_split else (first, "")
        rows.append((name.strip(), " ".join([start, *more]).strip()))
    return rows


def argument_of(name: str, description: str) -> Argument:
    """`name` is like "-o,--output FILE REQUIRED Excludes: --dry-run"."""

    def listed(label: str) -> tuple[str, ...]:
        found = re.search(rf" {label}:((?: -\S+)+)", name)
        return tuple(found[1].split()) if found else ()

    names, _, kind = re.split(" REQUIRED| Needs:| Excludes:", name)[0].partition(" ")
    choices = re.search(r"\{(.*?)\}", kind)
    value = re.sub(r":(?:\{| ?[A-Z]+ in ).*| .*", "", kind)
    if not names.startswith("-"):
        value = names
    elif value in ("INT", "UINT"):
        value = "N"
    return Argument(
        names=tuple(re.sub(r"\{.*?\}", "", names).split(",")),
        description=description,
        value=value,
        choices=tuple(choices[1].split(",")) if choices else (),
        is_required=" REQUIRED" in name,
        needs=listed("Needs"),
        excludes=listed("Excludes"),
    )


def output_of(program: Path, *words: str) -> str:
    return subprocess.run(
        [program, *words], check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def read_command(program: Path, *subcommand: str) -> Command:
    head, *blocks = re.split(r"\n\n+", output_of(program, *subcommand, "--help").strip())
    parts = re.fullmatch(r"(.*)\nUsage: [^\n]*? (\[OPTIONS\].*)", head, re.DOTALL)
    if not parts:
        raise ValueError(
            f"the help of {program} {' '.join(subcommand)} starts in an unknown way: {head!r}"
        )
    command = Command(
        subcommand[-1] if subcommand else program.name, " ".join(parts[1].split()), parts[2]
    )
    for block in blocks:
        title, *lines = block.split("\n")
        if title == "Positionals:":
            command.positionals = [argument_of(*row) for row in rows_of(lines)]
        elif title.endswith(":") and lines and lines[0].startswith("  -"):
            command.options += [argument_of(*row) for row in rows_of(lines)]
        elif title.endswith(":") and lines:
            command.subcommands += [read_command(program, name) for name, _ in rows_of(lines)]
        else:
            command.footer = f"{command.footer}\n\n{block}".strip()
    if not command.options:
        raise ValueError(f"the help of {program} {' '.join(subcommand)} lists no options")
    return command
