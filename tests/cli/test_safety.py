"""Whatever happens to the index, the cache or the profile, the answer is right or an error."""

import contextlib
import json
import os
import resource
import signal
import subprocess

from support.harness import HEATLENS, Case
from support.processes import poll
from support.profiles import many_functions

QUERY = "function", "f7", "--profile", "app.prof"


class SafetyCase(Case):
    functions = 500

    def setUp(self):
        super().setUp()
        self.profile = self.write("app.prof", many_functions(self.functions))

    def count(self, profile="app.prof"):
        return self.json("function", "f7", "--profile", profile)["offsets"][0]["count"]

    def cached(self, pattern="*"):
        return sorted(self.cache.glob(pattern))


class Interruptions(SafetyCase):
    functions = 100_000

    def start(self):
        process = subprocess.Popen(
            [HEATLENS, *QUERY, "--json"],
            cwd=self.root,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def is_writing(self):
        with contextlib.suppress(FileNotFoundError):
            return any(file.stat().st_size for file in self.cached("*.partial"))

    def pause_while_indexing(self):
        for _ in range(20):
            process = self.start()
            poll(lambda: self.is_writing() or process.poll() is not None)  # noqa: B023
            process.send_signal(signal.SIGSTOP)
            if process.returncode is None:
                os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if self.is_writing():
                return process
            process.kill()
            self.profile.touch()
        self.fail("indexing was never caught under way")

    def resume(self, process):
        process.send_signal(signal.SIGCONT)
        output, errors = process.communicate()
        return json.loads(output)["offsets"][0]["count"] if process.returncode == 0 else errors

    def test_what_a_killed_build_leaves_is_cleaned_up(self):
        process = self.pause_while_indexing()
        process.kill()
        process.wait()
        self.assertEqual(self.count(), 7)
        self.assertEqual([file.suffix for file in self.cached()], [".index"])

    def test_an_interrupted_build_leaves_nothing(self):
        process = self.pause_while_indexing()
        process.terminate()
        self.resume(process)
        self.assertEqual(self.cached("*.partial"), [])

    def test_two_indexers_at_once(self):
        first = self.pause_while_indexing()
        self.assertEqual(self.count(), 7)
        self.assertEqual(self.resume(first), 7)
        self.assertEqual([file.suffix for file in self.cached()], [".index"])

    def test_a_profile_that_is_rewritten_while_it_is_read(self):
        process = self.pause_while_indexing()
        self.write("app.prof", "f7:8:0\n 1: 8\n")
        self.assertRegex(str(self.resume(process)), r"^7$|app\.prof: the file changed")
        self.assertEqual(self.count(), 8)

    def test_a_cache_that_is_deleted_during_a_build(self):
        process = self.pause_while_indexing()
        for file in self.cached():
            file.unlink()
        self.cache.rmdir()
        self.assertEqual(self.resume(process), 7)


class Disks(SafetyCase):
    def on_a_full_disk(self, *arguments):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        return self.error(*arguments, preexec_fn=limit)

    def test_a_full_disk_while_indexing(self):
        self.assertRegex(self.on_a_full_disk(*QUERY), f"{self.cache}.*cannot write")
        self.assertEqual(self.cached(), [])
        self.assertEqual(self.count(), 7)

    def test_a_full_disk_keeps_the_old_output(self):
        self.count()
        output = self.write("out", "precious:1:0\n 1: 1\n")
        for command in "index", "convert --format text", "convert --format extbinary":
            error = self.on_a_full_disk(*command.split(), "-o", "out")
            self.assertIn("out: cannot write", error)
            self.assertEqual(output.read_text(), "precious:1:0\n 1: 1\n")
            self.assertEqual(sorted(self.root.iterdir()), [self.profile, output])

    def test_a_cache_that_cannot_be_made(self):
        self.env["XDG_CACHE_HOME"] = str(self.write("file", ""))
        self.write("app.prof", "f:7:0\n 1: 7\n")
        source = self.write("a.c", "void f(volatile int *x) {\n  *x = 1;\n}\n")
        self.assertEqual(self.counts(source), {2: 7})

    def test_a_read_only_cache(self):
        self.count()
        entries = self.cached()
        self.cache.chmod(0o555)
        self.addCleanup(self.cache.chmod, 0o755)
        # Root would write to it all the same.
        as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self.write("app.prof", "f7:8:0\n 1: 8\n")
        answer = json.loads(self.tool(*as_user, HEATLENS, *QUERY, "--json").stdout)
        self.assertEqual(answer["total"], 8)
        self.assertEqual(self.cached(), entries)


def damaged_copies(whole):
    yield from (whole[:size] for size in (9, 100, len(whole) // 2, len(whole) - 1))
    yield whole + b"more"
    for at in [*range(20, len(whole), len(whole) // 12), len(whole) - 1]:
        yield whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]


class Indexes(SafetyCase):
    AS_TEXT = "convert", "--format", "text", "-o", "-", "--profile"

    def test_a_damaged_index_in_the_cache_is_rebuilt(self):
        expected = self.heatlens(*self.AS_TEXT, "app.prof").stdout
        [entry] = self.cached()
        for number, content in enumerate([b"", *damaged_copies(entry.read_bytes())]):
            entry.write_bytes(content)
            self.assertTrue(self.heatlens(*self.AS_TEXT, "app.prof").stdout == expected, number)

    def test_a_damaged_exported_index_is_refused(self):
        self.heatlens("index", "-o", "index")
        self.assertEqual(self.count("index"), 7)
        for content in damaged_copies((self.root / "index").read_bytes()):
            self.write("index", content)
            self.assertIn("index: the index is damaged", self.error("index", "--profile", "index"))

    def test_an_index_from_a_later_version_is_refused(self):
        self.heatlens("index", "-o", "index")
        content = bytearray((self.root / "index").read_bytes())
        content[8] = 99
        self.write("index", content)
        self.assertRegex(self.error("top", "--profile", "index"), "version 99.*upgrade")

    def test_a_damaged_source_map_in_the_cache_is_rebuilt(self):
        self.write("app.prof", "f:7:0\n 1: 7\n")
        self.write("a.c", "void f(volatile int *x) {\n  *x = 1;\n}\n")
        self.tool("clang-22", "-g", "-shared", "-nostdlib", "a.c", "-o", "app")
        for route in "app", "none":
            self.assertEqual(self.counts("a.c", "--binary", route), {2: 7})
            for entry in self.cached():
                entry.write_bytes(entry.read_bytes()[:-3])
            self.assertEqual(self.counts("a.c", "--binary", route), {2: 7})

    def test_the_index_is_reused_until_the_profile_changes(self):
        self.count()
        [entry] = self.cached()
        built = entry.stat()
        self.count()
        self.assertEqual(entry.stat().st_mtime_ns, built.st_mtime_ns)

        old = self.profile.stat()
        self.write("app.prof", self.profile.read_text().replace(" 1: 7\n", " 1: 8\n"))
        os.utime(self.profile, ns=(old.st_atime_ns, old.st_mtime_ns))
        self.assertEqual(self.count(), 8)
        self.assertEqual(len(self.cached()), 1)

    def test_the_budget_drops_what_was_used_longest_ago(self):
        def index(name):
            before = set(self.cached())
            self.count(self.write(name, many_functions(2500)))
            return (set(self.cached()) - before).pop()

        self.env["HEATLENS_CACHE_MB"] = "1"
        first, second = index("first"), index("second")
        self.assertEqual((1 << 20) // first.stat().st_size, 2, "two must fit")
        self.count("first")
        third = index("third")
        self.assertEqual([entry.exists() for entry in (first, second, third)], [True, False, True])

        self.env["HEATLENS_CACHE_MB"] = "0"
        self.assertEqual([index("fourth")], self.cached())
        self.env["HEATLENS_CACHE_MB"] = "1G"
        self.assertIn("HEATLENS_CACHE_MB", self.error(*QUERY))
