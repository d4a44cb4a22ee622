#include "indexer/open/traced_profile.h"

#include "indexer/binary/binary_file.h"
#include "indexer/jobs/cache.h"
#include "indexer/open/merge_profiles.h"
#include "indexer/recording/symbols/branch_profile.h"
#include "indexer/recording/symbols/build_finder.h"

#include "indexer/binary/debug_files.h"
#include "indexer/open/compiler_profile.h"
#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

TracedProfile::Compiler compilerOf(const std::string &program) {
  using enum TracedProfile::Compiler;
  const BinaryFile binary(program);
  const llvm::StringRef names = binary.section(".comment");
  return names.contains("rustc version") ? Rust : names.contains("clang version") ? Clang : Other;
}

/// What -fdebug-info-for-profiling adds shows in any program with a loop.
bool lacksDiscriminators(const ProfileIndex &index) {
  constexpr size_t enoughLines = 3;
  size_t lines = 0;
  Record record;
  for (NodeId node = 1; node < index.nodeCount(); ++node) {
    index.read(node, record);
    if (index.node(node).callSite.discriminator != 0)
      return false;
    for (const Instance &instance : record.instances())
      for (const Sample &sample : instance.samples) {
        ++lines;
        if (sample.location.discriminator != 0)
          return false;
      }
  }
  return lines >= enoughLines;
}

class Counter {
public:
  Counter(const std::string &name, const Recording &recording, const Progress &progress)
      : modules_(recording.modules), progress_(progress), builds_(name, "", recording, progress) {}

  void add(uint32_t module, llvm::function_ref<void(const Build &, OutputFile &)> count) {
    const std::string &path = modules_[module].path;
    const Build build = builds_.find(module);
    if (build.program.empty())
      return warn(Problem::Code::BinaryGoneBeforeCounting, path);
    if (build.debug.empty())
      return warn(Problem::Code::BinaryUncountable, path);
    OutputFile counts = cache::scratchFile();
    count(build, counts);
    if (FileStamp::of(counts.temporaryPath()).size == 0)
      return;
    // Two programs each have a `main`, and one name can only have the counts of one.
    std::vector<WeightedProfile> parts = {{counts.temporaryPath(), 1, result.index ? "main" : ""}};
    if (result.index)
      parts.insert(parts.begin(), {result.index->file().pathForWorkers()});
    else
      adoptProgram(build.program);
    try {
      result.index = mergeProfiles(parts, progress_).index;
      result.binaries.push_back(path);
    } catch (const Error &) {
      if (!result.index)
        throw;
      warn(Problem::Code::BuiltUnlike, path, result.binaries.front());
    }
  }

  template <typename... Data> void warn(Problem::Code code, const Data &...data) {
    result.problems.push_back(Problem::warning(code, data...));
  }

  TracedProfile result;

private:
  void adoptProgram(const std::string &program) {
    result.program = program;
    result.compiler = compilerOf(program);
    result.gccVersion = gccVersionOf(program);
  }

  const std::vector<RecordedModule> &modules_;
  const Progress &progress_;
  BuildFinder builds_;
};

} // namespace

// Each entry reads like "GCC: (Debian 12.2.0-14) 12.2.0". The start-up code has one too.
unsigned gccVersionOf(const std::string &program) {
  constexpr unsigned oldestWritten = 12;
  unsigned newest = 0;
  const BinaryFile binary(program);
  for (const llvm::StringRef entry : llvm::split(binary.section(".comment"), '\0'))
    if (unsigned major = 0; entry.starts_with("GCC: ") &&
                            !entry.rsplit(") ").second.split('.').first.getAsInteger(10, major))
      newest = std::max(newest, major);
  return newest >= oldestWritten && compilerOf(program) == TracedProfile::Compiler::Other ? newest
                                                                                          : 0;
}

TracedProfile profileOfCounts(const ProfileIndex &index, const Progress &progress) {
  const Recording &recording = index.recording();
  Recording ofCounts = {.copies = recording.copies};
  std::vector<RecordedModule> &modules = ofCounts.modules;
  for (const CountedModule &counted : recording.counted.modules) {
    const auto sampled = llvm::find_if(recording.modules, [&](const RecordedModule &module) {
      return !module.buildId.empty() && isSameBuildId(module.buildId, counted.buildId);
    });
    // It has the path that was given with --binary.
    modules.push_back(sampled != recording.modules.end()
                          ? *sampled
                          : RecordedModule{counted.path, counted.buildId});
  }
  Counter counter(index.file().name(), ofCounts, progress);
  for (uint32_t module = 0; module < modules.size(); ++module)
    counter.add(module, [&](const Build &build, OutputFile &counts) {
      countExactly(recording.counted.modules[module], build, counts, progress);
    });
  return std::move(counter.result);
}

TracedProfile profileOfBranches(const std::string &name, const StackSet &set,
                                const Progress &progress) {
  const std::vector<uint64_t> ends = branchEndsByModule(set);
  auto modules = llvm::to_vector(llvm::seq<uint32_t>(ends.size()));
  std::ranges::stable_sort(modules, std::greater(), [&](uint32_t module) { return ends[module]; });
  Counter counter(name, set.recording, progress);
  for (const uint32_t module : modules)
    if (const llvm::StringRef path = set.recording.modules[module].path;
        ends[module] > 0 && path.starts_with("/") && !isSystemFile(path))
      counter.add(module, [&](const Build &build, OutputFile &counts) {
        countBranches(name, set, module, build, counts, progress);
      });

  TracedProfile &result = counter.result;
  if (!result.index && !result.problems.empty())
    throw NothingToCount(Problem::error(Problem::Code::NothingWritten, name, result.problems[0]));
  if (!result.index)
    throw NothingToCount(Problem::error(Problem::Code::NothingWritten, name));
  if (result.compiler == TracedProfile::Compiler::Clang &&
      !result.index->info().has(ProfileInfo::ProbeBased) && lacksDiscriminators(*result.index))
    counter.warn(Problem::Code::NoDiscriminators, result.binaries.front());
  result.index = withoutRepeats(*result.index, progress);
  return std::move(result);
}

} // namespace heatlens
