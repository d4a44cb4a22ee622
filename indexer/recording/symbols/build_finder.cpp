#include "indexer/recording/symbols/build_finder.h"

#include "indexer/binary/debuginfod.h"
#include "indexer/jobs/store.h"
#include "indexer/support/files.h"

namespace heatlens {

using llvm::sys::path::filename;

BuildFinder::BuildFinder(std::string path, std::string given, const Recording &recording,
                         const Progress &progress)
    : recording_(std::move(path)), given_(std::move(given)),
      givenId_(buildIdOf(given_).value_or("")), modules_(recording.modules),
      copies_(recording.copies), progress_(progress) {}

bool BuildFinder::isGivenFor(const RecordedModule &module) const {
  llvm::StringRef name = filename(given_);
  name.consume_back(".debug");
  return module.buildId.empty()
             ? !given_.empty() && (module.path == given_ || filename(module.path) == name)
             : isSameBuildId(givenId_, module.buildId);
}

Build BuildFinder::findHere(uint32_t id) {
  const RecordedModule &module = modules_[id];
  const auto [known, isNew] = found_.try_emplace({module.path, module.buildId});
  if (isNew && !module.path.starts_with("(") && module.path != StackSet::unknown)
    known->second = search(module);
  return known->second;
}

Build BuildFinder::search(const RecordedModule &module) {
  Build build;
  std::string id = module.buildId;
  const auto offer = [&](const std::string &path) {
    const std::optional<std::string> own = buildIdOf(path);
    // Where the recording has no id, the first file that exists decides.
    const bool isFirst = id.empty() && build == Build();
    if (!own || !(isFirst || isSameBuildId(id, *own)))
      return;
    id = isFirst ? *own : id;
    const BinaryFile file(path);
    if (build.program.empty() && file.hasCode())
      build.program = path;
    if (build.debug.empty())
      build.debug = findDebugFile(file, module.path);
  };
  const auto isComplete = [&] { return !build.program.empty() && !build.debug.empty(); };

  if (isGivenFor(module))
    offer(given_);
  if (const auto copy = std::ranges::find(copies_, module.path, &KeptCopy::path);
      module.buildId.empty() && copy != copies_.end()) {
    const FileStamp now = FileStamp::of(module.path);
    const bool isUnchanged =
        now.size == copy->size && now.modifiedNanoseconds == copy->modifiedNanoseconds;
    offer(isUnchanged ? module.path : store::pathOfBuild(copy->build));
    // With no copy and another file's time, the recording may have been moved with its binaries.
    if (build != Build() || llvm::sys::fs::exists(module.path))
      return build;
  }
  offer(module.path);
  if (id.empty() && build == Build() && !isSystemFile(module.path))
    offer(joinPath(llvm::sys::path::parent_path(canonicalPath(recording_)), filename(module.path)));
  if (id.empty())
    return build;
  const std::string kept = perfCacheEntry(id);
  for (const std::string &copy : {store::pathOfBuild(id), kept + "/elf", kept + "/vdso", kept})
    if (!isComplete())
      offer(copy);
  if (build.debug.empty())
    build.debug = findDebugFile(id, module.path);
  if (build.program.empty() || (!isComplete() && !isSystemFile(module.path)))
    llvm::for_each(neighbours(), offer);
  return build;
}

// People copy a recording to another machine together with its binaries.
const std::vector<std::string> &BuildFinder::neighbours() {
  constexpr size_t mostEntries = 1000;
  if (neighbours_)
    return *neighbours_;
  neighbours_.emplace();
  std::error_code error;
  size_t seen = 0;
  for (llvm::sys::fs::directory_iterator
           entry(llvm::sys::path::parent_path(absolutePath(recording_)), error),
       end;
       !error && entry != end && ++seen < mostEntries; entry.increment(error))
    if (buildIdOf(entry->path()))
      neighbours_->push_back(entry->path());
  std::ranges::sort(*neighbours_);
  return *neighbours_;
}

Build BuildFinder::find(uint32_t id) {
  const RecordedModule &module = modules_[id];
  Build build = findHere(id);
  const std::string buildId =
      module.buildId.empty() ? buildIdOf(build.program).value_or("") : module.buildId;
  if (module.path.starts_with("(") || module.path.starts_with("["))
    return build;
  if (build.debug.empty())
    build.debug = debuginfod::fetch(debuginfod::debugFile, buildId, progress_);
  if (build.program.empty())
    build.program = debuginfod::fetch(debuginfod::program, buildId, progress_);
  return found_[{module.path, module.buildId}] = build;
}

UnwindTable BuildFinder::unwindTable(uint32_t module) {
  Build build = findHere(module);
  if (build.program.empty())
    build = find(module);
  return build.program.empty() ? UnwindTable() : loadUnwindTable(build, progress_);
}

} // namespace heatlens
