"""Writes completions for bash, zsh and fish."""

import re
from collections.abc import Iterator
from shlex import quote

from command_line import Argument, Command, Completion


def bash_cases(command: Command, key: str) -> Iterator[str]:
    actions = {
        Completion.NOTHING: "",
        Completion.FILE: "compopt -o default ",
        Completion.FOLDER: "compopt -o dirnames ",
    }
    for option in command.options:
        if option.value:
            action = actions.get(option.completion, f"words={quote(' '.join(option.choices))} ")
            yield f"    {' | '.join(f'{key}:{name}' for name in option.names)}) {action};;"
    options = " ".join(name for option in command.options for name in option.names)
    others = "compopt -o default" if command.takes_files else ":"
    if command.subcommands:
        others = f"words={quote(' '.join(each.name for each in command.subcommands))}"
    yield f"    {key}:*) if [[ $current == -* ]]; then words={quote(options)}; else {others}; fi ;;"


def bash(program: Command) -> Iterator[str]:
    yield f"""# shellcheck shell=bash
_{program.name}() {{
  local current=$2 previous=$3 command='' words='' word
  # The shell splits --option=value at the sign.
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
      --) compopt -o default; return ;;
      {" | ".join(each.name for each in program.subcommands)}) command=${{command:-$word}} ;;
    esac
  done
  case $command:$previous in"""
    yield from bash_cases(program, "")
    for command in program.subcommands:
        yield from bash_cases(command, command.name)
    yield f"""  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _{program.name} {program.name}"""


def zsh_options(command: Command) -> list[str]:
    actions = {Completion.NOTHING: " ", Completion.FILE: "_files", Completion.FOLDER: "_files -/"}
    specifications = []
    for option in command.options:
        description = re.sub(r"[][\\]", r"\\\g<0>", option.description)
        action = actions.get(option.completion, f"({' '.join(option.choices)})")
        value = ":" + option.value.replace(":", r"\:") + f":{action}" if option.value else ""
        for name in option.names:
            joint = ("=" if name.startswith("--") else "+") if option.value else ""
            excluded = " ".join(option.names + option.excludes)
            specifications.append(f"({excluded}){name}{joint}[{description}]{value}")
    return specifications


def zsh(program: Command) -> Iterator[str]:
    def arguments(flag: str, specifications: list[str]) -> str:
        return " \\\n    ".join([f"_arguments {flag}", *map(quote, specifications)])

    yield f"#compdef {program.name}"
    yield "local curcontext=$curcontext state state_descr line"
    yield "local -A opt_args"
    yield "local -a commands=("
    yield from (f"  {quote(f'{each.name}:{each.description}')}" for each in program.subcommands)
    yield ")"
    yield (
        arguments("-C", [*zsh_options(program), "1: :->command", "*:: :->arguments"]) + " && return"
    )
    yield "case $state:$line[1] in"
    yield "  command:*) _describe subcommand commands ;;"
    for command in program.subcommands:
        files = ["*:file:_files"] if command.takes_files else []
        yield f"  arguments:{command.name}) {arguments('-S', zsh_options(command) + files)} ;;"
    yield "esac"


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_option(option: Argument) -> str:
    actions = {
        Completion.NOTHING: "-x",
        Completion.FILE: "-r -F",
        Completion.FOLDER: "-x -a '(__fish_complete_directories)'",
    }
    words = [
        f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}" for name in option.names
    ]
    if option.value:
        words.append(
            actions.get(option.completion, f"-x -a {fish_quote(' '.join(option.choices))}")
        )
    return " ".join([*words, "-d", fish_quote(option.description)])


def fish(program: Command) -> Iterator[str]:
    start = f"complete -c {program.name}"
    names = " ".join(each.name for each in program.subcommands)
    first = f"{start} -n 'not __fish_seen_subcommand_from {names}'"
    yield f"{start} -f"
    yield from (f"{first} {fish_option(option)}" for option in program.options)
    for command in program.subcommands:
        after = f"{start} -n '__fish_seen_subcommand_from {command.name}'"
        yield f"{first} -a {command.name} -d {fish_quote(command.description)}"
        yield from (f"{after} {fish_option(option)}" for option in command.options)
        if command.takes_files:
            yield f"{after} -F"
