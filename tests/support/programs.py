"""Small programs whose comments hold the counts that their lines must get."""

import json
import re
import textwrap

from .harness import PROFILING_FLAGS, Case


def block(text):
    """An indented literal as a file's content."""
    return textwrap.dedent(text).removeprefix("\n")


def marked_counts(source):
    """Each line that ends in `// = COUNT`."""
    marks = (re.search(r"// = (\d+)\s*$", line) for line in source.split("\n"))
    return {number: int(mark[1]) for number, mark in enumerate(marks, 1) if mark}


class ProgramCase(Case):
    ROUTES = (("--binary", "app"), ("-p", "."))

    def setUp(self):
        super().setUp()
        self.sources = {}

    def source(self, name, text):
        self.sources[name] = block(text)
        return self.write(name, self.sources[name])

    def profile(self, text):
        return self.write("app.prof", block(text))

    def build(self, *flags, compiler=None):
        """Makes the library `app`, which needs no main, and its compile database."""
        units = [name for name in self.sources if name.endswith((".c", ".cc", ".cpp"))]
        if compiler is None:
            compiler = "clang-22" if units[0].endswith(".c") else "clang++-22"
            flags = (*PROFILING_FLAGS, *flags)
        command = [compiler, "-fPIC", *flags]
        self.tool(*command, "-shared", "-nostdlib", *units, "-o", "app")
        self.database({unit: [*command, "-c", unit] for unit in units})

    def database(self, commands, folder=".", directory=None):
        entries = [
            {"directory": str(directory or self.root), "file": file, "arguments": arguments}
            for file, arguments in commands.items()
        ]
        return self.write(f"{folder}/compile_commands.json", json.dumps(entries))

    def assert_marked(self, *arguments, **options):
        for name, source in self.sources.items():
            with self.subTest(file=name, arguments=arguments):
                self.assertEqual(self.counts(name, *arguments, **options), marked_counts(source))

    def assert_both_routes(self, *arguments):
        for route in self.ROUTES:
            self.assert_marked(*route, *arguments)

    def states(self, file, *arguments):
        functions = self.json("annotate", file, *arguments)["functions"]
        return {function["name"]: function["state"] for function in functions}

    def accounts(self, *arguments):
        """Where doctor says that the counts went."""
        counts = self.json("doctor", *arguments)["counts"]
        self.assertEqual(counts.pop("total"), sum(counts.values()))
        return {kind: count for kind, count in counts.items() if count}
