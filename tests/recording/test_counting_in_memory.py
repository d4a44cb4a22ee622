"""heatlens's own engine counts usual builds exactly, and the program does what it does alone."""

from support.programs import ProgramCase
from support.toolchains import NEWER_GCC

ROUNDS = 60000
LIBRARY = """
    extern "C" long twice(long value) {
      long sum = 0;
      for (volatile int i = 0; i < 2; i = i + 1) sum += value;
      return sum;
    }
    """
PROGRAM = r"""
    #include <algorithm>
    #include <csetjmp>
    #include <csignal>
    #include <cstdio>
    #include <cstdlib>
    #include <sys/wait.h>
    #include <thread>
    #include <unistd.h>
    #include <vector>
    #define APART extern "C" __attribute__((noinline))
    extern "C" long twice(long);
    thread_local volatile long sink;
    std::jmp_buf back;
    APART void mayThrow(long i) { if (i % 64 == 0) throw 1; }
    APART void mayJump(long i) { if (i % 2) std::longjmp(back, 1); }
    APART void throwsThrough(long i) { mayThrow(i); sink = sink + 1; }
    APART void jumpsThrough(long i) { mayJump(i); sink = sink + 1; }
    APART void onSignal(int) { sink = sink + 5; }
    APART int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    APART long interpret(long n) {
      static void *const labels[] = {&&add, &&shift, &&end};
      long value = 0;
    add: value += n; goto *labels[--n <= 0 ? 2 : n & 1];
    shift: value ^= value >> 3; goto *labels[--n <= 0 ? 2 : n % 3 == 0];
    end: return value;
    }
    APART void inEach(long n) { while (n--) sink = sink * 3 + twice(n); }
    int main() {
      const long rounds = ROUNDS;
      for (long i = 0; i < rounds; i++) try { throwsThrough(i); } catch (int) {}
      for (volatile long i = 0; i < rounds; i = i + 1) if (!setjmp(back)) jumpsThrough(i);
      std::signal(SIGUSR1, onSignal);
      std::raise(SIGUSR1);
      std::vector<int> numbers(1000);
      std::generate(numbers.begin(), numbers.end(), std::rand);
      std::qsort(numbers.data(), numbers.size(), sizeof(int), compare);
      if (fork() == 0) { inEach(100 * rounds); _exit(0); }
      std::thread other(inEach, 100 * rounds);
      inEach(100 * rounds);
      other.join();
      wait(nullptr);
      std::FILE *results = std::fopen("results", "a");
      std::fprintf(results, "%ld,%ld,%d\n", sink, interpret(rounds), numbers[500]);
    }
    """


class CountingInMemory(ProgramCase):
    def executions(self, function, mnemonic=""):
        rows = self.json("ports", function)["instructions"]
        return next(row["executions"] for row in rows if row["text"].startswith(mnemonic))

    def check(self, compiler, *flags, shared=False):
        self.source("twice.cpp", LIBRARY)
        self.source("app.cpp", PROGRAM)
        build = [compiler, "-x", "c++", "-g", f"-DROUNDS={ROUNDS}", *flags]
        library = ["twice.cpp"]
        if shared:
            self.tool(*build, "-shared", "-fPIC", "twice.cpp", "-o", "libtwice.so")
            library = ["-L.", "-ltwice", "-Wl,-rpath,$ORIGIN"]
        self.tool(*build, "app.cpp", *library, "-lstdc++", "-pthread", "-o", "app")
        self.write("start", "#!/bin/sh\nexec ./app\n").chmod(0o755)
        self.heatlens("record", "--counts", "--engine", "heatlens", "--", "./start")

        results = (self.root / "results").read_text().split()
        self.assertGreaterEqual(len(results), 3)
        self.assertEqual(len(set(results)), 1)
        self.assertEqual(self.executions("throwsThrough", "call"), ROUNDS)
        self.assertEqual(self.executions("jumpsThrough", "call"), ROUNDS)
        self.assertEqual(self.executions("jumpsThrough", "ret"), ROUNDS / 2)
        self.assertEqual(self.executions("onSignal"), 1)
        self.assertEqual(self.executions("interpret", "ret"), 1)
        self.assertEqual(self.executions("twice"), 300 * ROUNDS)

    def test_gcc_with_a_library(self):
        self.check("g++", "-O2", shared=True)

    def test_stubs_of_one_name_in_two_binaries_need_no_counts(self):
        loop = "void leaf(void); void {}(void) {{ for (int i = 0; i < 5e7; i++) leaf(); }}"
        self.source("lib.c", "void leaf(void) {} " + loop.format("inner"))
        main = "void inner(void); int main(void) { inner(), outer(); }"
        self.source("app.c", loop.format("outer") + main)
        self.tool("gcc", "-g", "-O2", "-shared", "-fPIC", "lib.c", "-o", "libleaf.so")
        self.tool("gcc", "-g", "-O2", "app.c", "-L.", "-lleaf", "-Wl,-rpath,$ORIGIN", "-o", "app")
        done = self.heatlens("record", "--counts", "--", "./app")
        self.assertNotIn("no counts for", done.stderr)
        self.assertEqual(self.json("top")["profile"]["counts"]["engine"], "heatlens")

    def test_a_static_program(self):
        self.check("g++", "-O2", "-static")

    def test_clang_without_optimisation(self):
        self.check("clang++-22", "-O0", "-no-pie")

    def test_small_code_from_a_newer_gcc(self):
        self.check(NEWER_GCC, "-Os", "-static-libstdc++", "-fcf-protection")
