// The ways of running and of building. A promise is about what the change saved, on average, on the
// real programs of the benchmark.
#include "queries/trying/ideas.h"

#include "indexer/jobs/process.h"
#include "queries/findings.h"
#include "runner/counting/engines.h"

#include <llvm/Config/llvm-config.h>

namespace heatlens {
namespace {

using llvm::StringRef;
using Ideas = std::vector<Idea>;

/// Where the loader would find it, or "".
std::string installedLibrary(StringRef name) {
  for (const char *folder : {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu",
                             "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"})
    if (const std::string path = joinPath(folder, name); llvm::sys::fs::exists(path))
      return path;
  return "";
}

double shareOf(Finding::Kind kind, llvm::ArrayRef<Finding> findings) {
  double share = 0;
  for (const Finding &finding : findings)
    share += finding.kind == kind ? finding.share : 0;
  return share;
}

void addWaysOfRunning(llvm::ArrayRef<Finding> findings, Ideas &ideas) {
  constexpr double leastInAllocator = 0.02;
  const double inAllocator = shareOf(Finding::Kind::Allocator, findings);
  const std::array<std::pair<const char *, std::vector<const char *>>, 3> allocators = {
      {{"mimalloc", {"libmimalloc.so.3", "libmimalloc.so.2"}},
       {"jemalloc", {"libjemalloc.so.2"}},
       {"tcmalloc", {"libtcmalloc_minimal.so.4"}}}};
  for (const auto &[name, files] : allocators) {
    const auto paths = llvm::map_range(files, installedLibrary);
    const auto found = llvm::find_if(paths, [](const std::string &path) { return !path.empty(); });
    if (found != paths.end() && inAllocator >= leastInAllocator)
      ideas.push_back({.names = {name},
                       .kind = TrialResult::Kind::Run,
                       .promise = inAllocator / 2,
                       .environment = {withUsersList("LD_PRELOAD", *found)}});
  }
  // Under `always` it has them already, and under `never` it cannot.
  if (StringRef(readKernelFile("/sys/kernel/mm/transparent_hugepage/enabled"))
          .contains("[madvise]"))
    ideas.push_back({.names = {"huge pages"},
                     .kind = TrialResult::Kind::Run,
                     .promise = 0.02 + shareOf(Finding::Kind::PageFaults, findings) / 2,
                     .environment = {withUsersList("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")},
                     .assumptions = {{"huge pages", "The program may take more memory."}}});
}

bool hasFlag(const BuildStep &step, StringRef start) {
  return llvm::any_of(step.words, [&](StringRef word) { return word.starts_with(start); });
}

StringRef levelOf(const BuildStep &step) {
  const auto words = llvm::reverse(step.words);
  const auto last = llvm::find_if(words, [](StringRef word) { return word.starts_with("-O"); });
  return last == words.end() ? StringRef("-O0") : StringRef(*last);
}

/// The one with the costliest finding that is in a source file, or else the first.
const BuildStep &hottestCompile(const Laboratory &laboratory, llvm::ArrayRef<Finding> findings) {
  for (const Finding &finding : findings)
    for (const BuildStep &step : laboratory.compiles())
      if (finding.place && finding.place->path == step.source)
        return step;
  return laboratory.compiles().front();
}

void addWaysOfBuilding(const Laboratory &laboratory, const BuildStep &hottest, Ideas &ideas,
                       const Progress &progress) {
  const auto add = [&](const char *name, double promise, std::vector<std::string> flags,
                       const char *assumption = nullptr) -> Idea & {
    Idea &idea =
        ideas.emplace_back(Idea{.names = {name}, .promise = promise, .flags = std::move(flags)});
    if (assumption)
      idea.assumptions = {{name, assumption}};
    return idea;
  };
  constexpr const char *trained = "Your other inputs are like this one. Code that you change later "
                                  "has no profile until you try again.";
  const StringRef level = levelOf(hottest);
  if (level == "-O3")
    add("-O2", 0.01, {"-O2"});
  else if (level != "-Ofast")
    add("-O3", level == "-O2" ? 0.03 : 0.5, {"-O3"});
  if (!hasFlag(hottest, "-fprofile-") && !hasFlag(hottest, "-fauto-profile")) {
    add("instrumented PGO", 0.1, {}, trained).training = Idea::Training::Instrumented;
    add("sampled PGO", 0.009, {}, trained).training = Idea::Training::Sampled;
  }
  if (!hasFlag(hottest, "-flto"))
    add("LTO", 0.028,
        laboratory.usesClang() ? std::vector<std::string>{"-flto=thin", "-fuse-ld=lld"}
                               : std::vector<std::string>{"-flto=auto"});
  // A fused multiplication and addition would round differently.
  if (!hasFlag(hottest, "-march="))
    add("-march=native", 0.025, {"-march=native", "-ffp-contract=off"},
        "The program then only runs on CPUs that have all the instructions of this one.");
  if (laboratory.stage().usesLibraries())
    add("direct calls in libraries", 0.04,
        {"-fno-semantic-interposition", "-fno-plt", "-Wl,-Bsymbolic-functions"},
        "Nothing replaces a function of your libraries when they are loaded, or compares its "
        "address.");
  if (!findBolt().empty() && !laboratory.stage().program().empty())
    add("BOLT", 0.008, {}, trained).usesBolt = true;
  if (laboratory.usesClang() && !hasFlag(hottest, "-flto") &&
      StringRef(runProgram({hottest.compiler, "-dumpversion"}, progress))
          .starts_with(text("{0}.", LLVM_VERSION_MAJOR))) {
    Idea &policy = add("eviction policy", 0.002, {});
    policy.training = Idea::Training::Policy;
    policy.tunedFile = hottest.source;
  }
}

} // namespace

std::vector<Idea> ideasFor(const Laboratory &laboratory, const std::optional<Focus> &focus,
                           const Progress &progress) {
  CurrentLines edits;
  const std::vector<Finding> findings =
      askFindings(laboratory.profile(), edits, SIZE_MAX, progress).findings;
  Ideas ideas = editsFor(laboratory, focus, progress);
  addWaysOfRunning(findings, ideas);
  if (!focus)
    addWaysOfBuilding(laboratory, hottestCompile(laboratory, findings), ideas, progress);
  return ideas;
}

} // namespace heatlens
