"""Which source range a name in the profile stands for, by both routes."""

import hashlib
import re

from support.harness import PROFILING_FLAGS
from support.programs import ProgramCase


def unique_suffix(path):
    return f".__uniq.{int(hashlib.md5(path.encode()).hexdigest(), 16)}"


class OneRangeWithManyNames(ProgramCase):
    def test_template_instances_and_includers_add_up(self):
        self.source(
            "twice.h",
            """
            extern volatile int sink;
            template <typename T>
            T twice(T value) {
              sink = 1; // = 1230
              return value + value; // = 1003
            }
            """,
        )
        self.source(
            "a.cpp",
            """
            #include "twice.h"
            int first(int x) {
              sink = 2; // = 5
              return twice(x);
            }
            """,
        )
        self.source(
            "b.cpp",
            """
            #include "twice.h"
            double second(double x) {
              return twice(x) + twice(long(x));
            }
            """,
        )
        self.profile("""
            _Z5firsti:2005:5
             1: 5
             2: _Z5twiceIiET_S0_:2000
              1: 1000
              2: 1000
            _Z6secondd:233:0
             1.1: _Z5twiceIlET_S0_:31
              1: 30
              2: 1
             1: _Z5twiceIdET_S0_:202
              1: 200
              2: 2
            """)
        self.build()
        self.assert_both_routes()
        for route in self.ROUTES:
            [function] = self.json("annotate", "twice.h", *route)["functions"]
            self.assertEqual((function["line"], function["total"]), (3, 2233))
            self.assertEqual(len(function["names"]), 3)

    def test_constructor_and_destructor_variants(self):
        self.source(
            "a.cpp",
            """
            volatile int sink;
            struct Base { int base; };
            struct Shape : virtual Base {
              Shape(int sides);
              virtual ~Shape();
              int sides;
            };
            Shape::Shape(int count)
                : sides(count) { // = 11
              sink = count; // = 220
            }
            Shape::~Shape() {
              sink = sides; // = 3300
            }
            """,
        )
        self.profile("""
            _ZN5ShapeC1Ei:21:0
             1: 1
             2: 20
            _ZN5ShapeC2Ei:210:0
             1: 10
             2: 200
            _ZN5ShapeD1Ev:300:0
             0: _ZN5ShapeD2Ev:300
              1: 300
            _ZN5ShapeD2Ev:3000:0
             1: 3000
            """)
        self.build()
        self.assert_both_routes()

    def test_functions_made_by_a_macro_count_where_it_is_used(self):
        self.source(
            "a.c",
            """
            volatile int sink;
            #define SETTER(name, value) \\
              void name(void) {         \\
                sink = value;           \\
              }
            #define PAIR(a, b) SETTER(a, 3) SETTER(b, 4)
            SETTER(one, 1) // = 10
            SETTER(two, 2) // = 200
            PAIR(three, four) // = 7000
            """,
        )
        self.profile("""
            one:10:0
             0: 10
            two:200:0
             0: 200
            three:3000:0
             0: 3000
            four:4000:0
             0: 4000
            """)
        self.build()
        self.assert_both_routes()

    def test_clones_add_up(self):
        self.source(
            "a.c",
            """
            volatile int sink;
            void work(void) {
              sink = 1; // = 111111
            }
            """,
        )
        suffixes = "", ".llvm.1234", ".part.0", ".cold", ".cold.1", ".constprop.0.isra.0"
        self.profile(
            "".join(f"work{s}:{10**at}:0\n 1: {10**at}\n" for at, s in enumerate(suffixes))
        )
        self.build()
        self.assert_both_routes()


class DistinctRanges(ProgramCase):
    def overloads(self):
        self.source(
            "a.cpp",
            """
            volatile int sink;
            namespace geo {
            void put(int) {
              sink = 1; // = 10
            }
            void put(double) {
              sink = 2; // = 200
            }
            struct Box {
              int get();
              int get() const;
              bool operator<(const Box &) const;
            };
            int Box::get() {
              return sink + 1; // = 3000
            }
            [[nodiscard]] int
            Box::get() const
            {
              return sink + 2; // = 40000
            }
            bool Box::operator<(const Box &) const {
              return sink; // = 5
            }
            }
            void put(int) {
              sink = 3;
            }
            extern "C" void plain() {
              sink = 4; // = 6
            }
            """,
        )
        self.profile("""
            _ZN3geo3putEi:10:0
             1: 10
            _ZN3geo3putEd:200:0
             1: 200
            _ZN3geo3Box3getEv:3000:0
             1: 3000
            _ZNK3geo3Box3getEv:40000:0
             2: 40000
            _ZNK3geo3BoxltERKS0_:5:0
             1: 5
            plain:6:0
             1: 6
            """)

    def test_overloads_stay_apart(self):
        self.overloads()
        self.build()
        self.assert_both_routes()

    def test_md5_names(self):
        self.overloads()
        self.build()
        self.tool(*"llvm-profdata-22 merge --sample --extbinary --use-md5 app.prof -o md5".split())
        self.assert_both_routes("--profile", "md5")

    def test_a_gcc_build_with_flags_that_clang_lacks(self):
        self.overloads()
        only_gcc = "-fno-tree-pre -fconserve-stack -fno-ipa-icf -Wlogical-op -fvar-tracking"
        self.build("-O2", "-g", "-Werror", *only_gcc.split(), compiler="g++")
        self.assert_both_routes()

    def test_kinds_of_debug_information(self):
        self.overloads()
        for flag in "-gdwarf-4", "-gline-tables-only", "-gz", "-gsplit-dwarf", "-gdwarf64":
            with self.subTest(flag=flag):
                self.build(flag)
                self.assert_marked("--binary", "app")

    def test_lambdas_are_numbered_as_the_compiler_does(self):
        self.source(
            "a.cpp",
            """
            volatile int sink;
            void run(int n) {
              auto first = [](int x) {
                sink = x; // = 30
              };
              auto second = [](int x) {
                sink = -x; // = 60
              };
              auto generic = [&](auto x) {
                sink = x + n; // = 180
              };
              generic(n), generic(2.5), second(n), first(n);
            }
            """,
        )
        module = self.tool("clang++-22", *PROFILING_FLAGS, "-S", "-emit-llvm", "a.cpp", "-o-")
        lambdas = re.findall(r'linkageName: "(_ZZ3run[^"]+)".*? line: (\d+)', module.stdout)
        self.profile("".join(f"{name}:{line}0:0\n 1: {line}0\n" for name, line in set(lambdas)))
        self.build()
        self.assert_both_routes()

    def test_link_time_optimisation_inlines_across_units(self):
        self.source(
            "leaf.c",
            """
            volatile int sink;
            __attribute__((visibility("hidden"))) void leaf(int x) {
              sink = x; // = 10
            }
            """,
        )
        self.source(
            "caller.c",
            """
            extern volatile int sink;
            void leaf(int);
            void caller(int x) {
              leaf(x);
              sink = 2; // = 20
            }
            """,
        )
        self.profile("caller:30:0\n 2: 20\n 1: leaf:10\n  1: 10\n")
        for compiler, flags in (
            ("clang-22", "-flto -fuse-ld=lld"),
            ("clang-22", "-flto=thin -fuse-ld=lld"),
            ("gcc", "-flto"),
        ):
            with self.subTest(compiler=compiler, flags=flags):
                self.build("-O2", "-g", *flags.split(), compiler=compiler)
                self.assert_marked("--binary", "app")

    def test_flags_choose_between_definitions(self):
        self.source(
            "a.c",
            """
            volatile int sink;
            #ifndef FAST
            void work(void) {
              sink = 1;
            }
            #else
            void work(void) {
              sink = 2; // = 9
            }
            #endif
            """,
        )
        self.profile("work:9:0\n 1: 9\n")
        self.write("flags.rsp", "-DFAST\n")
        self.build("@flags.rsp")
        self.assert_both_routes()


class StaticNamesakes(ProgramCase):
    def namesakes(self, left, right):
        for name, count in ("left", left), ("right", right):
            self.source(
                f"{name}/util.c",
                f"""
                extern volatile int sink;
                __attribute__((noinline)) static void helper(void) {{
                  sink = {len(name)}; {f"// = {count}" if count else ""}
                }}
                void {name}(void) {{
                  helper();
                  sink = 0;
                }}
                """,
            )

    def test_callers_tell_them_apart(self):
        self.namesakes(10, 200)
        self.profile("[left:1 @ helper]:10:0\n 1: 10\n[right:1 @ helper]:200:0\n 1: 200\n")
        self.build()
        self.assert_both_routes()

    def test_unique_suffixes_tell_them_apart(self):
        self.namesakes(10, 200)
        self.profile(f"""
            _ZL6helperv{unique_suffix("left/util.c")}:10:0
             1: 10
            _ZL6helperv{unique_suffix("right/util.c")}:200:0
             1: 200
            """)
        self.build("-funique-internal-linkage-names")
        self.assert_both_routes()

    def test_a_sum_of_both_is_ambiguous_and_on_no_line(self):
        self.namesakes(0, 0)
        self.profile("helper:210:0\n 1: 210\n")
        self.build()
        self.assert_both_routes()
        for route in self.ROUTES:
            self.assertEqual(self.states("left/util.c", *route), {"helper": "ambiguous"})
            self.assertEqual(self.accounts(*route), {"ambiguous": 210})
            warning = self.heatlens("annotate", "left/util.c", *route).stderr
            self.assertIn("-funique-internal-linkage-names", warning)

    def test_a_static_function_of_a_header_is_one_range(self):
        self.source(
            "shared.h",
            """
            extern volatile int sink;
            __attribute__((noinline)) static void helper(void) {
              sink = 1; // = 210
            }
            """,
        )
        for name in "left", "right":
            self.source(f"{name}.c", f'#include "shared.h"\nvoid {name}(void) {{ helper(); }}\n')
        self.profile("helper:210:0\n 1: 210\n")
        self.build()
        self.assert_both_routes()


class DisplayNames(ProgramCase):
    def test_a_lambda_that_the_demangler_cannot_read(self):
        self.profile("_ZZN2ns6Record5mergeEvENK3$_1clIS1_EEvRKT_j:5:0\n 1: 5\n")
        [function] = self.json("top")["functions"]
        self.assertEqual(function["displayName"], "ns::Record::merge::lambda")

    def test_top_tells_instances_of_a_template_apart(self):
        self.profile("_Z3sumIiEvT_:7:0\n 1: 7\n_Z3sumIdEvT_:5:0\n 1: 5\nmain:1:0\n 1: 1\n")
        names = [row.rpartition("%  ")[2] for row in self.heatlens("top").stdout.splitlines()[1:]]
        self.assertEqual(names, ["sum<…>  […int>(int)]", "sum<…>  […double>(double)]", "main"])
