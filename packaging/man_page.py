"""Writes heatlens(1)."""

from collections.abc import Iterator

from command_line import Argument, Command

ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq"}
CLOSING = r""".SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Bad input. The message names the file and the cause.
.TP
.B 2
Bad usage.
.SH FILES
.TP
.I .heatlens.yaml
A project's settings. Options override them.
.TP
.I $XDG_CACHE_HOME/heatlens
Indexes and other derived data, by default in
.IR \(ti/.cache/heatlens .
It is always safe to delete.
.TP
.I $XDG_DATA_HOME/heatlens
The source text that was profiled, by default in
.IR \(ti/.local/share/heatlens .
.SH SEE ALSO
.BR perf\-record (1),
.BR llvm\-profdata (1),
.BR llvm\-mca (1)
.PP
The manual is in
.I share/doc/heatlens
and the set-ups for editors are in
.IR share/heatlens/editors ,
under the prefix that holds
.IR bin/heatlens ."""


def escaped(text: str) -> str:
    text = "".join(
        ESCAPES.get(letter, letter) if letter.isascii() else rf"\[u{ord(letter):04X}]"
        for letter in text
    )
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.split("\n"))


def sentence(text: str) -> str:
    return text if text.endswith(".") else text + "."


def entry(argument: Argument) -> Iterator[str]:
    value = rf"\fI{escaped('|'.join(argument.choices) or argument.value)}\fR"
    names = ", ".join(rf"\fB{escaped(name)}\fR" for name in argument.names if name.startswith("-"))
    yield ".TP"
    yield f"{names} {value}".strip() if argument.value else names
    yield escaped(sentence(argument.description))
    if argument.is_required and names:
        yield "Required."
    for words, others in (("Needs", argument.needs), ("Not with", argument.excludes)):
        if others:
            yield escaped(f"{words} {', '.join(others)}.")


def prose(command: Command) -> Iterator[str]:
    yield escaped(sentence(command.description))
    for paragraph in filter(None, command.footer.split("\n\n")):
        yield ".PP"
        yield escaped(paragraph)


def lines(program: Command, version: str, date: str) -> Iterator[str]:
    common = [
        option
        for option in program.options
        if all(option in each.options for each in program.subcommands)
    ]
    yield f'.TH {program.name.upper()} 1 {date} "{version}" "User Commands"'
    yield ".SH NAME"
    yield rf"{program.name} \- show a profile on the lines of C and C++ source"
    yield ".SH SYNOPSIS"
    yield f".B {program.name}"
    yield escaped(program.usage)
    yield ".SH DESCRIPTION"
    yield from prose(program)
    yield ".SH OPTIONS"
    for option in common:
        yield from entry(option)
    yield ".SS With no subcommand"
    for option in program.options:
        if option not in common:
            yield from entry(option)
    yield ".SH SUBCOMMANDS"
    for command in program.subcommands:
        yield f'.SS "{escaped(f"{program.name} {command.name} {command.usage}")}"'
        yield from prose(command)
        for argument in command.positionals + command.options:
            if argument not in common:
                yield from entry(argument)
    yield CLOSING
