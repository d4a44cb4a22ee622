#include "indexer/recording/read_recording.h"

#include "indexer/profile/foreign_formats.h"
#include "indexer/profile/readers.h"
#include "indexer/recording/branch_profile.h"
#include "indexer/recording/folded_stacks.h"
#include "indexer/recording/modules.h"
#include "indexer/recording/perf/format.h"
#include "indexer/recording/perf/perf_data.h"
#include "indexer/recording/perf_script.h"
#include "indexer/recording/pprof.h"
#include "indexer/recording/stack_indexer.h"

namespace heatlens {

InputFile openProfileFile(const std::string &path) {
  const std::string main = joinPath(path, "data");
  return InputFile(llvm::sys::fs::is_regular_file(main) ? main : path, path);
}

bool looksLikeRecording(llvm::StringRef start) {
  if (start.starts_with(perf::magic) || looksLikePprof(start))
    return !looksLikeProfile(start);
  return !looksLikeProfile(start) && !foreignFormatOf(start) &&
         (looksLikePerfScript(start) || looksLikeFoldedStacks(start));
}

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder) {
  const Progress &progress = builder.progress();
  const std::string start = file.readUpTo(0, recordingStartBytes);
  StackSet set;
  BuildFinder builds(file.name(), options.binary, set.recording.modules, progress);
  SymbolizerProcesses started;
  ProfileFormat format = ProfileFormat::Perf;
  if (start.starts_with(perf::magic)) {
    perf::readPerfData(file, options, builds, set, progress, [&] {
      if (set.branchStacks.empty())
        startSymbolizers(set, builds, started);
    });
  } else if (looksLikePprof(start)) {
    format = ProfileFormat::Pprof;
    readPprof(file, options, set);
  } else if (!looksLikePerfScript(start)) {
    format = ProfileFormat::Folded;
    readFoldedStacks(file, options, set, progress);
  } else {
    readPerfScript(file, options, set, progress);
  }
  file.failIfChanged();
  prepareModules(file.name(), builds, set);
  if (!set.branchStacks.empty() && indexBranches(file.name(), builds, set, builder))
    return;
  set.dropUnused();
  resolveAddresses(file.name(), builds, set, started, progress);
  builder.info.format = format;
  indexStacks(set, builder);
}

bool couldGainLines(const std::string &name, const RecordingOptions &options,
                    const Recording &recording, const Progress &progress) {
  uint64_t total = 0;
  for (const RecordedModule &module : recording.modules)
    addCount(total, module.weight);
  BuildFinder builds(name, options.binary, recording.modules, progress);
  // Without a build id, a file that appears later may be any build.
  return llvm::any_of(llvm::enumerate(recording.modules), [&](const auto &entry) {
    const RecordedModule &module = entry.value();
    return !module.hasLines && module.weight > total / 100 && !module.buildId.empty() &&
           !builds.find(entry.index()).debug.empty();
  });
}

} // namespace heatlens
