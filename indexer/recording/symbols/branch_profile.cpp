#include "indexer/recording/symbols/branch_profile.h"

#include "indexer/binary/count_branches.h"
#include "indexer/formats/readers.h"
#include "indexer/jobs/cache.h"
#include "indexer/jobs/process.h"
#include "indexer/recording/symbols/module_problems.h"
#include "indexer/support/archive.h"
#include "indexer/support/installation.h"

#include <llvm/Support/Program.h>
#include <numeric>

namespace heatlens {
namespace {

const llvm::StringRef profgen = profgenProgram();

/// One entry of StackSet::branchStacks.
struct BranchStack {
  explicit BranchStack(llvm::ArrayRef<uint32_t> entry)
      : calls(entry.slice(1, entry.front())), ends(entry.drop_front(1 + entry.front())) {}

  llvm::ArrayRef<uint32_t> calls;
  llvm::ArrayRef<uint32_t> ends;
};

/// For each of the set's addresses, the one that the linker gave it, or 0 outside the program.
class LinkedAddresses {
public:
  LinkedAddresses(const StackSet &set, uint32_t module, const CodeLayout &layout) {
    for (const StackAddress &address : set.addresses)
      addresses_.push_back(address.module == module ? layout.addressOf(address.value).value_or(0)
                                                    : 0);
  }
  LinkedAddresses withDebugInformation(const Build &build, const Progress &progress) const {
    LinkedAddresses kept = *this;
    kept.addresses_ = runJob(KeepDescribed{build, addresses_}, progress);
    return kept;
  }

  uint64_t operator[](uint32_t id) const { return id == none ? 0 : addresses_[id]; }

private:
  std::vector<uint64_t> addresses_;
};

/// Only LLVM knows how its probes and discriminators are to be counted.
bool suitsProfgen(const BinaryFile &program, const Build &build) {
  const llvm::StringRef compilers = program.section(".comment");
  return program.hasCode() && !build.debug.empty() &&
         (compilers.contains("clang version") || compilers.contains("rustc version")) &&
         llvm::sys::findProgramByName(profgen);
}

void countWithProfgen(const StackSet &set, const LinkedAddresses &all, const Build &build,
                      OutputFile &profile, const Progress &progress) {
  // It drops a context that has a frame without debug information, as each has in a static program.
  // Code outside the binary only cuts a context short.
  const LinkedAddresses linked = all.withDebugInformation(build, progress);
  // Its format for samples that are already added up. No code is at address 1.
  OutputFile samples = cache::scratchFile();
  std::string lines;
  const auto hexOf = [&](uint32_t id) {
    return llvm::utohexstr(std::max<uint64_t>(1, linked[id]), /*LowerCase=*/true);
  };
  for (const auto &[entry, count] : set.branchStacks) {
    const BranchStack stack(entry);
    if (stack.ends.size() < 4 ||
        llvm::none_of(stack.ends, [&](uint32_t end) { return linked[end]; }))
      continue;
    lines += text("{0}\n", count);
    for (const uint32_t call : stack.calls)
      lines.append("\t").append(hexOf(call)).append("\n");
    for (size_t end = 0; end < stack.ends.size(); end += 2) {
      lines.append(" 0x").append(hexOf(stack.ends[end]));
      lines.append("/0x").append(hexOf(stack.ends[end + 1])).append("/P");
    }
    lines += '\n';
    if (lines.size() > defaultChunkBytes)
      samples.append(std::exchange(lines, {}));
  }
  samples.append(lines);
  if (samples.size() == 0)
    return;
  runProgram({profgen.str(), "--perfscript=" + samples.temporaryPath(), "--binary=" + build.program,
              "--debug-binary=" + build.debug, "--output=" + profile.temporaryPath(),
              "--format=text", "--csspgo-preinliner=0", "--gen-cs-nested-profile=0",
              "--csprof-merge-cold-context=0"},
             progress);
}

void countOurselves(const StackSet &set, const LinkedAddresses &linked, const Build &build,
                    OutputFile &profile, const Progress &progress) {
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> runs;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> jumps;
  for (const auto &[entry, count] : set.branchStacks) {
    const llvm::ArrayRef<uint32_t> ends = BranchStack(entry).ends;
    for (size_t end = 0; end < ends.size(); end += 2) {
      const uint64_t target = linked[ends[end + 1]];
      if (target != 0)
        addCount(jumps[{linked[ends[end]], target}], count);
      if (end > 0 && target != 0 && target <= linked[ends[end - 2]])
        addCount(runs[{target, linked[ends[end - 2]]}], count);
    }
  }
  BranchCounts counts;
  for (auto [from, to] : {std::pair(&runs, &counts.runs), {&jumps, &counts.jumps}})
    for (const auto &[ends, count] : *from)
      to->push_back({ends.first, ends.second, count});
  profile.append(runJob(CountBranches{build, std::move(counts)}, progress));
}

} // namespace

std::vector<uint64_t> branchEndsByModule(const StackSet &set) {
  std::vector<uint64_t> ends(set.recording.modules.size());
  for (const auto &[entry, count] : set.branchStacks)
    for (const uint32_t end : BranchStack(entry).ends)
      if (end != none)
        addCount(ends[set.addresses[end].module], count);
  return ends;
}

void countBranches(const std::string &recording, const StackSet &set, uint32_t module,
                   const Build &build, OutputFile &profile, const Progress &progress) {
  const BinaryFile program(build.program);
  const LinkedAddresses linked(set, module, program.codeLayout());
  const auto isEmpty = [&] { return FileStamp::of(profile.temporaryPath()).size == 0; };
  const auto count = [&](const auto &counter, const char *name) {
    try {
      counter(set, linked, build, profile, progress);
    } catch (const Error &error) {
      fail("{0}: {1} could not count the branches: {2}", recording, name, error.what());
    }
  };
  if (suitsProfgen(program, build))
    count(countWithProfgen, "llvm-profgen");
  // llvm-profgen leaves out all code without debug information.
  if (isEmpty())
    count(countOurselves, "heatlens");
}

void countExactly(const CountedModule &module, const Build &build, OutputFile &profile,
                  const Progress &progress) {
  BranchCounts counts;
  for (const CountedFunction &function : module.functions) {
    llvm::append_range(counts.runs, function.runs);
    llvm::copy_if(function.jumps, std::back_inserter(counts.jumps),
                  [](const CountedSpan &jump) { return jump.to != 0; });
  }
  if (!suitsProfgen(BinaryFile(build.program), build))
    return profile.append(runJob(CountBranches{build, std::move(counts)}, progress));

  std::string lines;
  for (const auto &[spans, arrow] : {std::pair(&counts.runs, "-"), {&counts.jumps, "->"}}) {
    lines += text("{0}\n", spans->size());
    for (const auto &[from, to, count] : *spans)
      lines += text("{0:x-}{1}{2:x-}:{3}\n", std::max<uint64_t>(1, from), arrow, to, count);
  }
  OutputFile input = cache::scratchFile();
  input.append(lines);
  // By default it takes addresses for offsets, and is silently wrong.
  runProgram({profgen.str(), "--unsymbolized-profile=" + input.temporaryPath(), "--use-offset=0",
              "--binary=" + build.program, "--debug-binary=" + build.debug,
              "--output=" + profile.temporaryPath(), "--format=text"},
             progress);
}

bool indexBranches(const std::string &recording, BuildFinder &builds, StackSet &set,
                   IndexBuilder &builder) {
  std::vector<RecordedModule> &modules = set.recording.modules;
  const std::vector<uint64_t> ends = branchEndsByModule(set);
  const uint64_t allEnds = std::accumulate(ends.begin(), ends.end(), uint64_t(0));
  const uint32_t id =
      std::ranges::max(std::views::iota(0U, uint32_t(modules.size())), {}, [&](uint32_t at) {
        return std::tuple(ends[at] > 0, builds.isGivenFor(modules[at]),
                          !isSystemFile(modules[at].path), ends[at]);
      });
  Build build = ends[id] ? builds.find(id) : Build();
  if (build == Build()) {
    set.recording.problems.push_back(Problem::info(Problem::Code::BranchesNeedProgram));
    return false;
  }
  build.program = build.program.empty() ? build.debug : build.program;

  OutputFile profile = cache::scratchFile();
  try {
    countBranches(recording, set, id, build, profile, builder.progress());
  } catch (const Error &error) {
    fail("{0}. Name the program with --binary, or an event with --event to see samples instead",
         error.what());
  }
  if (FileStamp::of(profile.temporaryPath()).size == 0)
    return false;
  readTextProfile(InputFile(profile.temporaryPath(), recording), builder);

  std::vector<Problem> &problems = set.recording.problems;
  if (const std::optional<Problem> doubt = doubtAbout(recording, modules[id], build);
      doubt && modules[id].path != builds.given())
    problems.push_back(*doubt);
  if (const double share = double(ends[id]) / double(allEnds); share < 0.9)
    problems.push_back(
        Problem::warning(Problem::Code::BranchesOfOneModule, modules[id].path, share));
  modules[id].hasLines = !build.debug.empty();
  builder.recording = {.modules = {modules[id]}, .problems = std::move(problems)};
  return true;
}

} // namespace heatlens
