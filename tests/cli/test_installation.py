"""The program names its build, prefers the LLVM beside it, and says what the machine lacks."""

import json
import re
import shutil

from support.harness import HEATLENS, PROJECT, Case


class Version(Case):
    def commit_of(self, folder):
        header = self.cache / "commit.h"
        script = PROJECT / "cmake/write_commit.cmake"
        self.tool("cmake", f"-DSOURCE={folder}", f"-DHEADER={header}", "-P", script)
        return re.search('"(.*)"', header.read_text())[1], header.stat().st_mtime_ns

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        return self.tool("git", *identity, *arguments).stdout.strip()

    def test_it_names_the_version_the_commit_and_llvm(self):
        llvm = re.escape(self.tool("llvm-config-22", "--version").stdout.strip())
        self.assertRegex(
            self.heatlens("--version").stdout,
            rf"^heatlens \d+\.\d+\.\d+ \(commit [\w-]+, LLVM {llvm}\)\n$",
        )

    def test_the_commit_follows_the_checkout(self):
        self.write("copy/file", "one")
        self.assertEqual(self.commit_of(self.root)[0], "unknown")
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "One")
        commit, written = self.commit_of(self.root)
        self.assertEqual(commit, self.git("rev-parse", "HEAD")[:10])
        self.assertEqual(self.commit_of(self.root), (commit, written))
        self.write("copy/file", "two")
        self.assertEqual(self.commit_of(self.root)[0], f"{commit}-modified")
        self.assertEqual(self.commit_of(self.root / "copy")[0], "unknown")


class Headers(Case):
    def project(self, name, header, *flags):
        self.write(name, f"#include <{header}>\nint main() {{\n  return 0;\n}}\n")
        self.write("app.prof", "main:100:1\n 1: 100\n")
        command = {"directory": str(self.root), "file": name}
        command["arguments"] = ["clang", "-O2", *flags, "-c", name]
        self.write("compile_commands.json", json.dumps([command]))

    def test_bundled_headers_are_found_through_a_link(self):
        self.project("app.c", "only_bundled.h")
        self.assertRegex(self.error("evictions", "app.c"), r"'only_bundled.h' file not found\n")
        prefix = self.root.parent / "my tools"
        self.write(prefix / "lib/heatlens/llvm/lib/clang/22/include/only_bundled.h", "")
        (prefix / "bin").mkdir()
        link = self.root.parent / "link"
        link.symlink_to(shutil.copy(HEATLENS, prefix / "bin/heatlens"))
        self.tool(link, "evictions", "app.c")

    def test_a_missing_standard_library_is_named_with_its_package(self):
        for name, header, advice in [
            ("app.cpp", "vector", r"C\+\+ standard library.*g\+\+"),
            ("app.c", "stdio.h", "C library.*libc6-dev"),
        ]:
            with self.subTest(header):
                self.project(name, header, f"--sysroot={self.root}", f"--gcc-toolchain={self.root}")
                self.assertRegex(self.error("evictions", name), advice)
                self.assertRegex(self.heatlens("annotate", name).stderr, advice)
