#include "indexer/open/read_recording.h"

#include "indexer/binary/binary_file.h"
#include "indexer/counting/counts_trailer.h"
#include "indexer/formats/foreign_formats.h"
#include "indexer/formats/readers.h"
#include "indexer/recording/allocations/allocation_events.h"
#include "indexer/recording/allocations/allocation_trailer.h"
#include "indexer/recording/formats/callgrind.h"
#include "indexer/recording/formats/folded_stacks.h"
#include "indexer/recording/formats/heaptrack.h"
#include "indexer/recording/formats/perf_script.h"
#include "indexer/recording/formats/pprof.h"
#include "indexer/recording/perf/format.h"
#include "indexer/recording/perf/perf_data.h"
#include "indexer/recording/stacks/stack_indexer.h"
#include "indexer/recording/symbols/branch_profile.h"
#include "indexer/recording/symbols/modules.h"
#include "indexer/recording/waits/wait_summary.h"
#include "indexer/recording/waits/wall_stacks.h"

namespace heatlens {
namespace {

/// `offset` is as in Journal::Sighting.
std::string variableAt(const Build &build, uint64_t offset) try {
  if (build.program.empty())
    return "";
  const CodeLayout layout = BinaryFile(build.program).codeLayout();
  if (layout.parts.empty())
    return "";
  const uint64_t address = offset + layout.parts.front().address - layout.parts.front().offset;
  return BinaryFile(build.debug.empty() ? build.program : build.debug).variableAt(address);
} catch (const Error &) {
  // Symbolising has said what is wrong with the file.
  return "";
}

void addWaits(const WaitLog &log, bool wantsWallTime, BuildFinder &builds, StackSet &set) {
  set.recording.events.push_back(Metric::wallTime().name);
  WaitPlaces places(log, set);
  const auto nameLock = [&](uint32_t module, uint64_t offset) {
    return variableAt(builds.findHere(module), offset);
  };
  summarizeWaits(log, places, nameLock, set);
  if (wantsWallTime)
    weighByWallTime(log, places, set);
}

} // namespace

InputFile openProfileFile(const std::string &path) {
  const std::string main = joinPath(path, "data");
  return InputFile(llvm::sys::fs::is_regular_file(main) ? main : path, path);
}

bool looksLikeRecording(llvm::StringRef start) {
  if (start.starts_with(perf::magic) || looksLikePprof(start) || looksLikeCallgrind(start) ||
      looksLikeHeaptrack(start))
    return !looksLikeProfile(start);
  return !looksLikeProfile(start) && !foreignFormatOf(start) &&
         (looksLikePerfScript(start) || looksLikeFoldedStacks(start));
}

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder) {
  const Progress &progress = builder.progress();
  const std::string start = file.readUpTo(0, recordingStartBytes);
  StackSet set;
  WaitLog waits;
  BuildFinder builds(file.name(), options.binary, set.recording, progress);
  EarlyReaders readers(progress);
  ProfileFormat format = ProfileFormat::Perf;
  const bool wantsWallTime = options.event == Metric::wallTime().name;
  std::optional<Metric> heapEvent = allocationEvent(options.event);
  RecordingOptions ofSamples = options;
  ofSamples.event = wantsWallTime || heapEvent ? "" : options.event;
  if (start.starts_with(perf::magic)) {
    set.recording.counted = readAppendedCounts(file);
    llvm::append_range(set.recording.problems, set.recording.counted.problems);
    // The counts are of all that ran, and cycles are of CPU time.
    if (options.choosesPart() || wantsWallTime)
      set.recording.counted = {};
    perf::readPerfData(file, ofSamples, builds, set, waits, progress, [&] {
      if (set.branchStacks.empty())
        readers.start(set, builds);
    });
    if (wantsWallTime && waits.threads.empty())
      throw ProblemError(Problem::error(Problem::Code::WaitsUnknown, file.name()));
    readAppendedAllocations(file, options, set);
  } else if (looksLikeHeaptrack(start)) {
    if (options.choosesPart() || !(heapEvent || options.event.empty()))
      fail("{0}: a file of heaptrack has only the events allocations and allocated-bytes, of the "
           "whole run",
           file.name());
    format = ProfileFormat::Heaptrack;
    readHeaptrack(file, set, progress);
    heapEvent = heapEvent.value_or(Metric::allocations());
  } else if (looksLikePprof(start)) {
    format = ProfileFormat::Pprof;
    readPprof(file, heapEvent ? ofSamples : options, set);
    // Nothing may be in use any more.
    if (set.stacks.empty())
      heapEvent = heapEvent.value_or(Metric::allocations());
  } else if (looksLikeCallgrind(start)) {
    format = ProfileFormat::Callgrind;
    readCallgrind(file, options, set, progress);
  } else if (!looksLikePerfScript(start)) {
    format = ProfileFormat::Folded;
    readFoldedStacks(file, options, set, progress);
  } else {
    readPerfScript(file, options, set, progress);
  }
  file.failIfChanged();
  if (heapEvent && set.allocations.empty())
    throw ProblemError(Problem::error(Problem::Code::AllocationsUnknown, file.name()));
  if (heapEvent) {
    weighByAllocations(*heapEvent, set);
    waits = {};
  }
  prepareModules(file.name(), builds, set);
  if (!set.branchStacks.empty() && indexBranches(file.name(), builds, set, builder))
    return;
  set.dropUnused(waits.stacks);
  resolveAddresses(file.name(), builds, set, readers, progress);
  if (!waits.threads.empty())
    addWaits(waits, wantsWallTime, builds, set);
  if (set.recording.allocations.isKnown())
    summarizeAllocations(set);
  builder.info.format = format;
  indexStacks(set, builder);
}

bool couldGainLines(const std::string &name, const RecordingOptions &options,
                    const Recording &recording, const Progress &progress) {
  uint64_t total = 0;
  for (const RecordedModule &module : recording.modules)
    addCount(total, module.weight);
  BuildFinder builds(name, options.binary, recording, progress);
  for (const auto &[id, module, found] : llvm::enumerate(
           llvm::ArrayRef(recording.modules).take_front(recording.found.size()), recording.found)) {
    if (found == Recording::Found::DebugInformation)
      continue;
    const bool isWorthDownload = module.weight > total / 100;
    if (foundOf(isWorthDownload ? builds.find(id) : builds.findHere(id)) > found)
      return true;
  }
  return llvm::any_of(recording.missingFiles,
                      [](const std::string &path) { return llvm::sys::fs::exists(path); });
}

std::vector<std::string> awaitedFiles(const Recording &recording) {
  std::vector<std::string> paths = recording.missingFiles;
  for (const auto &[module, found] : llvm::zip(recording.modules, recording.found))
    if (found != Recording::Found::DebugInformation && module.path.starts_with('/'))
      llvm::append_values(paths, module.path, module.path + ".debug",
                          systemDebugFile(module.buildId));
  return paths;
}

bool dependsOnLooseBinaries(const Recording &recording) {
  return llvm::any_of(recording.modules, [](const RecordedModule &module) {
    return module.hasLines && !isSystemFile(module.path) &&
           (module.buildId.empty() || !llvm::sys::fs::exists(perfCacheEntry(module.buildId)));
  });
}

} // namespace heatlens
