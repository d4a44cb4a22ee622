"""The manual lists what the program has, no more and no less, and its links lead somewhere."""

import re

from support.harness import PROJECT, Case

PAGES = [PROJECT / "README.md", *PROJECT.glob("docs/*.md"), *PROJECT.glob("examples/*/README.md")]
FLAG = r"(?<![\w-])--?[a-zA-Z][\w-]*"


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def sections_of(name):
    """A page's text by its second-level headings."""
    parts = re.split(r"(?m)^## (.*)\n", prose_of(PROJECT / "docs" / name))
    return dict(zip(parts[1::2], parts[2::2]))


def listed(pattern, section):
    """What matches in the first column of a section's tables."""
    cells = re.findall(r"(?m)^\| (`.*?) \|", section)
    return {found for cell in cells for found in re.findall(pattern, cell)}


def in_code(pattern, *globs):
    files = [file for glob in globs for file in PROJECT.glob(glob)]
    return {found for file in files for found in re.findall(pattern, file.read_text())}


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Case):
    def help(self, *subcommand):
        return self.heatlens(*subcommand, "--help").stdout

    def flags(self, *subcommand):
        names = re.findall(r"(?m)^  (-\S+)", self.help(*subcommand))
        return set(re.findall(FLAG, " ".join(names)))

    def test_subcommands_and_flags(self):
        sections = sections_of("cli.md")
        common = listed(FLAG, sections["Common flags"])
        self.assertEqual(common | listed(FLAG, sections["`heatlens`"]), self.flags())
        documented = {
            found[1]: section
            for heading, section in sections.items()
            if (found := re.match(r"`heatlens ([\w-]+)", heading))
        }
        subcommands = re.findall(r"(?m)^  (\w\S*)", self.help())
        self.assertCountEqual(documented, subcommands)
        for name, section in documented.items():
            with self.subTest(name):
                self.assertEqual(common | listed(FLAG, section), self.flags(name))

    def test_the_help_groups_the_subcommands(self):
        groups = re.findall(r"(?m)^[A-Z].*:\n((?:  \w.*\n(?:   .*\n)*)+)", self.help())
        self.assertTrue(groups[0].startswith("  record "))
        self.assertLess(max(len(re.findall(r"(?m)^  \w", group)) for group in groups), 9)

    def test_settings(self):
        sections = sections_of("settings.md")
        inputs = in_code(r'\{"(\w+)",\s*&Settings::', "providers/project/settings.h")
        inputs |= in_code(r'key == "(\w+)"', "providers/project/settings.cpp")
        self.assertEqual(listed(r"`(\w+)`", sections["Inputs"]), inputs)
        options = in_code(r'take\("(\w+)"', "lsp/workspace/options.cpp")
        options |= in_code(r'::analysis\(\) \{\s*return \{\s*"(\w+)"', "present/*.cpp")
        self.assertEqual(listed(r"`(\w+)`", sections["Features"]), options - inputs)

    def test_environment(self):
        folders = "main cli lsp mcp rpc present queries providers runner indexer".split()
        layers = [f"{folder}/**/*.cpp" for folder in folders]
        documented = listed(r"HEATLENS_\w+", sections_of("settings.md")["Environment"])
        self.assertEqual(documented, in_code(r'"(HEATLENS_\w+)"', *layers))

    def test_server_commands(self):
        offered = self.server().capabilities["executeCommandProvider"]["commands"]
        documented = listed(r"heatlens\.\w+", sections_of("protocol.md")["Commands"])
        self.assertCountEqual(documented, offered)

    def test_server_requests(self):
        documented = re.findall(r"(?m)^### `(.*)`", sections_of("protocol.md")["Requests"])
        self.assertCountEqual(
            documented, in_code(r'onRequest\(\s*"(heatlens/\w+)"', "lsp/**/*.cpp")
        )

    def test_links(self):
        broken = []
        for page in PAGES:
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors_of(target)):
                    broken.append(f"{page.relative_to(PROJECT)}: {link}")
        self.assertEqual(broken, [])

    def test_readme_lists_every_page(self):
        linked = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", prose_of(PROJECT / "README.md")))
        self.assertEqual({page.name for page in PROJECT.glob("docs/*.md")} - linked, set())
