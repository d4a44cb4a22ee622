"""Stacks, filters, samples without source, saved text, and the other commands on a recording."""

import platform
import re

from recording.recorded import SPIN, RecordingCase

PROFILE = ("--profile", "perf.data")
RECURSIVE = """
    void spin(void);
    __attribute__((noinline)) void descend(int depth) {
      if (depth)
        descend(depth - 1);
      else
        spin();
    }
    int main(void) {
      descend(20);
      descend(5);
    }
    """


class Stacks(RecordingCase):
    def test_calls_and_inline_frames_become_contexts(self):
        self.spinner()
        self.record()
        self.assert_called_from("main", "spin")
        self.assert_called_from("spin", "mix")
        calls = self.json("annotate", "main.c", *PROFILE)["calls"]
        self.assertIn(("spin", 3), [(call["name"], call["line"]) for call in calls])
        self.assertEqual(self.json("top", *PROFILE)["profile"]["unit"], "ns")
        self.assertNotIn("call stacks", self.problems())

    def test_dwarf_stacks_need_no_frame_pointer(self):
        self.spinner("-fomit-frame-pointer")
        self.record(flags=["--call-graph", "dwarf,2048"], hertz=2000)
        self.assert_lines()
        self.assert_called_from("main", "spin")
        calls = self.json("annotate", "main.c", *PROFILE)["calls"]
        self.assertIn(("spin", 3), [(call["name"], call["line"]) for call in calls])

    def test_recursion_never_exceeds_the_whole(self):
        self.spinner(main=RECURSIVE)
        self.record()
        for order in "total", "inclusive":
            functions = self.top("--sort", order)
            self.assertLessEqual(max(f["inclusiveShare"] for f in functions.values()), 1)
        share = functions["descend"]["inclusiveShare"]
        print(f"a function that recurses 20 deep has {share:.1%}")
        self.assertGreater(share, 0.5)
        listing = self.heatlens("annotate", "main.c", *PROFILE).stdout
        self.assertLessEqual(max(map(float, re.findall(r"([\d.]+)%", listing))), 100)

    def test_reaggregation_keeps_the_line_counts(self):
        self.spinner(main=RECURSIVE)
        self.record()
        flags = ["--depth", "1", "--threshold", 10**12, "-o", "merged.prof"]
        result = self.json("reaggregate", *PROFILE, *flags)
        self.assertLess(result["after"]["contexts"], result["before"]["contexts"])
        found = self.counts("spin.c", "--profile", "merged.prof", "--binary", "app")
        # A written profile has ten counts for each sample.
        period = 1e9 / 5000
        times = self.counts("spin.c", *PROFILE)
        self.assertEqual(found, {line: 10 * time / period for line, time in times.items()})

    def test_an_index_outlives_the_recording_and_the_binary(self):
        self.spinner()
        self.record()
        expected = self.counts("spin.c", *PROFILE)
        self.heatlens("index", *PROFILE, "-o", "saved")
        for name in "app", "perf.data":
            (self.root / name).unlink()
        self.assertEqual(self.counts("spin.c", "--profile", "saved"), expected)

    def test_instructions_have_their_own_samples(self):
        self.spinner()
        self.record()
        symbols = self.tool("llvm-nm-22", "-S", "app").stdout
        start, size = (int(word, 16) for word in re.search(r"(\w+) (\w+) T spin", symbols).groups())
        weights = sorted(self.sampled_addresses("app").items())
        expected = [weight for address, weight in weights if 0 <= address - start < size]
        rows = self.json("ports", "spin", *PROFILE)["instructions"]
        self.assertEqual([row["count"] for row in rows if row.get("count")], expected)


class Filters(RecordingCase):
    def sampled(self, *arguments):
        return {"spin", "other"} & self.top(*arguments).keys()

    def two_spinners(self, main):
        self.source("other.c", SPIN.replace("spin", "other"))
        headers = "pthread.h", "sys/prctl.h", "sys/wait.h", "unistd.h"
        start = "".join(f"#include <{name}>\n" for name in headers) + "void spin(), other();\n"
        self.spinner("other.c", "-pthread", main=start + main)
        self.record()
        self.assertEqual(self.sampled(), {"spin", "other"})
        rows = self.tool("perf", "script", "-G", "-F", "comm,tid").stdout
        return re.search(r"worker +(\d+)", rows)[1]

    def test_a_process(self):
        child = self.two_spinners(
            """
            int main(void) {
              if (fork())
                spin();
              else
                prctl(PR_SET_NAME, "worker"), other();
              wait(0);
            }
            """
        )
        self.assertEqual(self.sampled("--process", child), {"other"})
        self.assertEqual(self.sampled("--process", "worker"), {"other"})
        self.assertEqual(self.sampled("--process", "app"), {"spin"})

    def test_a_thread(self):
        thread = self.two_spinners(
            """
            void *work(void *none) { prctl(PR_SET_NAME, "worker"); other(); return none; }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, 0, work, 0);
              spin();
              return pthread_join(thread, 0);
            }
            """
        )
        self.assertEqual(self.sampled("--thread", thread), {"other"})
        self.assertEqual(self.sampled("--thread", "worker"), {"other"})
        self.assertEqual(self.sampled("--process", "app"), {"spin", "other"})
        self.assertRegex(self.error("top", *PROFILE, "--thread", "nobody"), "perf.data: .*worker")

    def test_an_event(self):
        self.spinner()
        self.record(event="cpu-clock:u,page-faults:u")
        rows = self.tool("perf", "script", "-G", "-F", "period,event").stdout.splitlines()
        for event, unit in ("cpu-clock", "ns"), ("page-faults", "count"):
            summary = self.json("top", *PROFILE, "--event", event)["profile"]
            total = sum(int(row.split()[0]) for row in rows if event in row)
            self.assertEqual((summary["totalSamples"], summary["unit"]), (total, unit))
        self.assertIn("page-faults", self.error("top", *PROFILE, "--event", "cycles"))
        first = self.json("top", *PROFILE)["profile"]["event"]
        self.assertEqual(first, "cpu-clock:u", "the first that was asked for is the default")


class WithoutSource(RecordingCase):
    def test_jit_code(self):
        loops = {
            "x86_64": "b900e1f505 ffc9 75fc c3",
            "aarch64": "a0bea052 00040071 e1ffff54 c0035fd6",
        }
        code = ",".join(map(str, bytes.fromhex(loops[platform.machine()])))
        self.spinner(
            main=f"""
            #include <string.h>
            #include <sys/mman.h>
            int main(void) {{
              const unsigned char code[] = {{{code}}};
              char *page = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
              memcpy(page, code, sizeof code);
              __builtin___clear_cache(page, page + sizeof code);
              ((void (*)(void))page)();
            }}
            """
        )
        self.record()
        self.assertIn("JIT", next(iter(self.top())))
        accounts = self.accounts(*PROFILE)
        self.assertEqual(max(accounts, key=accounts.get), "jit")

    def test_the_kernel(self):
        self.write(
            "saved.txt",
            "app 7 1.0: 300 cpu-clock:\n\tffffffff81000010 clear_page+0x10 ([kernel.kallsyms])\n"
            "\tffffffff81000110 do_fault+0x10 ([kernel.kallsyms])\n\n"
            "app 7 1.1: 100 cpu-clock:\n\t1234 [unknown] ([unknown])\n",
        )
        self.assertEqual(self.top(profile="saved.txt")["clear_page"]["selfShare"], 0.75)
        self.assertEqual(self.accounts("--profile", "saved.txt"), {"kernel": 300, "noSource": 100})


class SavedText(RecordingCase):
    def save(self, *flags):
        return self.write("saved.txt", self.tool("perf", "script", *flags).stdout)

    def test_it_gives_the_counts_of_the_recording(self):
        self.spinner()
        for stacks in ["-g"], []:
            self.record(flags=stacks)
            for flags in [], ["--header", "--show-mmap-events"]:
                with self.subTest(stacks=stacks, flags=flags):
                    saved = self.save(*flags)
                    self.assert_lines(profile="saved.txt")
                    saved.write_bytes(saved.read_bytes().replace(b"\n", b"\r\n"))
                    self.assert_lines(profile="saved.txt")

    def test_dwarf_stacks_with_inline_frames(self):
        self.spinner()
        self.record(flags=["--call-graph", "dwarf,2048"], hertz=1000)
        self.save()
        self.assert_lines(profile="saved.txt")

    def test_another_build_is_refused(self):
        self.spinner()
        self.record()
        self.save()
        self.spinner("-O0", main=RECURSIVE)
        self.assertIn("app is another build", self.error("top", "--profile", "saved.txt"))

    def test_a_sample_in_a_symbol_without_a_size_is_no_sign_of_another_build(self):
        self.spinner("-fPIE", "-pie", "-fuse-ld=bfd")
        address = re.search(r"(\w+) [Tt] _init", self.tool("llvm-nm-22", "app").stdout)[1]
        frame = f"{address} _init+0x0 ({self.root}/app)"
        self.write("saved.txt", f"app 7 1.0: 9 cpu-clock:\n\t{frame}\n")
        self.assertIn("_init", self.top(profile="saved.txt"))

    def test_a_bad_line_is_named(self):
        self.write("saved.txt", "app 7 1.0: 300 cpu-clock:\n\t12 f+0x1 (/gone)\n\nnonsense\n")
        self.assertIn("saved.txt:4:", self.error("top", "--profile", "saved.txt"))

    def test_a_recording_that_is_cut_short(self):
        self.spinner()
        self.record()
        self.write("cut.data", (self.root / "perf.data").read_bytes()[:300])
        self.assertIn("cut.data", self.error("top", "--profile", "cut.data"))
