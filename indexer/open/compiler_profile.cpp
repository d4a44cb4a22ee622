#include "indexer/open/compiler_profile.h"

#include "indexer/index/index_builder.h"
#include "indexer/names/names.h"
#include "indexer/open/open_profile.h"
#include "indexer/recording/stacks/stacks.h"

#include "indexer/open/traced_profile.h"
#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

std::vector<Frame> foldRepeats(llvm::ArrayRef<Frame> callers) {
  std::vector<Frame> folded;
  for (const Frame &frame : callers) {
    folded.push_back(frame);
    const llvm::ArrayRef<Frame> all = folded;
    for (size_t length = 1; 2 * length <= all.size(); ++length)
      if (all.drop_back(length).back() == frame &&
          all.take_back(length) == all.drop_back(length).take_back(length)) {
        folded.resize(all.size() - length);
        break;
      }
  }
  return folded;
}

/// `adapt` may change a record and shorten its callers, or return false to drop it.
IndexPointer rewritten(const ProfileIndex &index, const Progress &progress,
                       llvm::function_ref<bool(llvm::ArrayRef<Frame> &callers, Record &)> adapt) {
  return buildTemporaryIndex(index.file().name(), progress, [&](IndexBuilder &builder) {
    builder.info.format = index.info().isRecording() ? ProfileFormat::Text : index.info().format;
    builder.info.version = index.info().version;
    builder.info.traits = index.info().traits;
    std::vector<FunctionTable::Name> names(index.functionCount());
    for (FunctionId function = 0; function < names.size(); ++function)
      names[function] = {index.storedName(function), index.guid(function)};
    builder.addChunks(1, [&](size_t, unsigned, RecordBatch &batch) {
      Record record;
      std::vector<Frame> frames;
      for (NodeId node = 1; node < index.nodeCount(); ++node) {
        if (!index.node(node).record)
          continue;
        index.read(node, record);
        index.frames(node, frames);
        llvm::ArrayRef<Frame> callers = llvm::ArrayRef(frames).drop_back();
        if (!adapt(callers, record))
          continue;
        // Only the names that are used get into the new profile.
        const auto rename = [&](FunctionId &function) {
          function = batch.function(names[function].text);
        };
        std::vector<Frame> folded = foldRepeats(callers);
        for (Frame &frame : folded)
          rename(frame.function);
        for (Instance &instance : record.instances()) {
          rename(instance.function);
          for (Target &target : llvm::concat<Target>(instance.targets, instance.vtables))
            rename(target.function);
        }
        batch.add(folded, record);
      }
    });
    if (builder.info.records == 0)
      fail("{0}: none of its samples is in code with source, so a compiler has no use for them",
           index.file().name());
  });
}

/// By function. A recording with no lines at all keeps what has a name outside the kernel.
std::vector<bool> compiledFunctions(const ProfileIndex &index) {
  const Recording &recording = index.recording();
  ByteReader bytes(recording.sites);
  llvm::StringSet<> defined;
  for (const Definition &definition : UnitMap::read(bytes).definitions)
    defined.insert(stemOf(definition.name));
  llvm::StringSet<> kernel;
  for (const RecordedSymbol &symbol : recording.symbols)
    if (recording.modules[symbol.module].path == StackSet::kernel)
      kernel.insert(symbol.name);
  std::vector<bool> isCompiled;
  for (FunctionId function = 0; function < index.functionCount(); ++function) {
    const llvm::StringRef name = index.storedName(function);
    isCompiled.push_back(defined.empty() ? !name.starts_with("(") && !kernel.contains(name)
                                         : defined.contains(stemOf(name)));
  }
  return isCompiled;
}

IndexPointer profileOfRecording(const ProfileIndex &index, const Progress &progress) {
  // About what one sample of branch records adds to a hot line.
  constexpr double countsPerSample = 10;
  const ProfileInfo &info = index.info();
  const double factor =
      countsPerSample * info.recordedSamples / std::max<uint64_t>(1, info.totalSamples);
  const std::vector<bool> isCompiled = compiledFunctions(index);
  return rewritten(index, progress, [&](llvm::ArrayRef<Frame> &callers, Record &record) {
    const auto foreign = llvm::find_if(
        llvm::reverse(callers), [&](const Frame &frame) { return !isCompiled[frame.function]; });
    callers = callers.take_back(foreign - callers.rbegin());
    Instance &instance = record[0];
    instance.total = 0;
    for (Sample &sample : instance.samples) {
      sample.count = std::max<uint64_t>(1, std::llround(sample.count * factor));
      addCount(instance.total, sample.count);
    }
    return isCompiled[instance.function];
  });
}

} // namespace

IndexPointer withoutRepeats(const ProfileIndex &index, const Progress &progress) {
  return rewritten(index, progress, [](llvm::ArrayRef<Frame> &, Record &) { return true; });
}

void writeForCompiler(const ProfileIndex &index, OutputFile &out, const Progress &progress) {
  IndexPointer converted;
  if (index.info().isRecording()) {
    converted = profileOfCounts(index, progress).index;
    converted = converted ? converted : profileOfRecording(index, progress);
  }
  writeProfile(converted ? *converted : index, OutputFormat::ExtBinary, out, progress);
}

std::vector<std::string> saveForCompiler(const ProfileIndex &index, OutputFormat format,
                                         const std::string &path, std::vector<Problem> &problems,
                                         const Progress &progress) {
  if (!index.info().isRecording())
    return saveProfile(index, format, path, progress);
  const TracedProfile exact = profileOfCounts(index, progress);
  std::vector<std::string> losses = saveProfile(
      exact.index ? *exact.index : *profileOfRecording(index, progress), format, path, progress);
  llvm::append_range(problems, exact.problems);
  if (exact.index)
    return losses;
  losses.push_back(text("the counts stand for samples of {0}, and a compiler will take them for "
                        "executions. Code without source is left out. 'heatlens record --branches' "
                        "makes a profile that gains more",
                        index.metric().name));
  return losses;
}

} // namespace heatlens
