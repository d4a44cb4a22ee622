#include "indexer/edits/find_edits.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"
#include "runner/run/scratch_folder.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using Catch::Contains;

namespace {

/// The source after the first edit of this kind, or "". Lines that end in "// hot" have the time.
std::string edited(llvm::StringRef kind, const std::string &source) {
  const ScratchFolder folder;
  const std::string path = canonicalPath("a.cpp", folder.path());
  saveFile(path, source);
  FindEdits job = {{canonicalPath("."), {"clang++", "-c", path}}, canonicalPath(folder.path())};
  for (const auto &[index, line] : llvm::enumerate(splitLines(source)))
    if (line.ends_with("// hot"))
      job.lines.push_back({path, uint32_t(index + 1), 0.3});
  job.symbols = job.lines;
  JobTrace trace;
  for (const Edit &edit : job.run(trace))
    if (edit.name == kind)
      return applied(edit.replacements).at(path);
  return "";
}

std::string selected(const std::string &statement) {
  return edited("select", "int g();\nvoid f(int *a, int *p, int i, int n, int &m, float x) {\n  " +
                              statement + " // hot\n}\n");
}

} // namespace

TEST_CASE("a select takes the place of simple assignments") {
  CHECK_THAT(selected("if (a[i] < m) { m = a[i]; ++n; }"),
             Contains("taken = bool(a[i] < m);\n    m = taken ? a[i] : m;\n    n += taken;\n  }"));
  CHECK_THAT(selected("if (a[i] & 1) n += i + 1; else n -= *p;"),
             Contains("n += taken * (i + 1);\n    n -= !taken ? *p : 0;\n  } //"));
}

TEST_CASE("no select is made where the condition guards something") {
  for (const char *statement :
       {"if (i < n) a[i] = 0;", "if (p) *p = 1;", "if (i) n = g();", "if (i) return;",
        "if (i) a[n++] = 1;", "if (i) n = x;", "if (i) { int q = n / i; m = q; }"})
    CHECK(selected(statement).empty());
}

TEST_CASE("a global becomes a constant only if nothing writes it") {
  const std::string use = "int size = 7;\nint f(int i) { return i % size; } // hot\n";
  CHECK_THAT(edited("const", use), Contains("const int size"));
  CHECK(edited("const", use + "int *g() { return &size; }\n").empty());
  CHECK(edited("const", "extern int size;\n" + use).empty());
  CHECK_THAT(edited("constexpr", "struct B { char v; explicit B(char c) : v(c) {} };\n"
                                 "const B yes(1);\nbool f(B b) { return b.v == yes.v; } // hot\n"),
             Contains("constexpr explicit B("));
}

TEST_CASE("attributes and pragmas go where the time is") {
  const std::string source = "void rare();\nstatic int g(int i) { return i; } // hot\n"
                             "void f(int *a) {\n  for (int i = 0; i < 99; ++i)\n"
                             "    if (g(a[i])) // hot\n      rare();\n}\n";
  CHECK_THAT(edited("unroll", source), Contains("{\n  #pragma GCC unroll 4\n  for ("));
  CHECK_THAT(edited("inline", source), Contains("((always_inline)) inline static int g"));
  CHECK_THAT(edited("cold callees", source), Contains("((cold)) void rare();\nstatic"));
}

TEST_CASE("clang-tidy's fixes are taken for hot code alone") {
  const std::string source = "struct S { S(const S &); int size() const; };\nconst S &get();\n"
                             "int cold() { const S a = get(); return a.size(); }\n"
                             "int f() { const S b = get(); return b.size(); } // hot\n";
  CHECK_THAT(edited("unnecessary-copy-initialization", source),
             Contains("const S a =") && Contains("const S& b ="));
}

TEST_CASE("replacements that overlap are refused, and equal ones are one") {
  std::vector<Replacement> same = {{"a", 2, "xy", "z"}, {"b", 3, "y", ""}, {"a", 2, "xy", "z"}};
  CHECK(normalize(same));
  CHECK(same.size() == 2);
  same.push_back({"a", 3, "y", ""});
  CHECK_FALSE(normalize(same));
}
