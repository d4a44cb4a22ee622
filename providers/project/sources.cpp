#include "providers/project/sources.h"

#include "indexer/binary/binary_file.h"
#include "indexer/binary/dwarf_route.h"
#include "indexer/jobs/store.h"
#include "indexer/names/names.h"
#include "indexer/recording/symbols/build_finder.h"
#include "indexer/source/clang_route.h"
#include "indexer/source/stored_route.h"
#include "providers/project/code_library.h"
#include "providers/project/history.h"
#include "providers/project/recording_notes.h"

namespace heatlens {
namespace {

/// Those that are here and have samples or lines: the user's before the system's, then the hottest.
std::vector<CodeLibrary::ProfiledBuild>
recordedBuilds(const ProfileIndex &index, const Inputs &inputs, const Progress &progress) {
  const std::vector<RecordedModule> &modules = index.recording().modules;
  BuildFinder finder(index.file().name(), inputs.recordingOptions().binary, index.recording(),
                     progress);
  std::vector<CodeLibrary::ProfiledBuild> builds;
  for (const auto [id, module] : llvm::enumerate(modules)) {
    if (!module.hasLines && module.weight == 0 && !finder.isGivenFor(module))
      continue;
    Build build = module.hasLines ? finder.find(id) : finder.findHere(id);
    build.program = build.program.empty() ? build.debug : build.program;
    if (!build.program.empty())
      builds.push_back({build, uint32_t(id)});
  }
  std::ranges::stable_sort(builds, std::greater(), [&](const CodeLibrary::ProfiledBuild &found) {
    return std::pair(!isSystemFile(modules[found.module].path), modules[found.module].weight);
  });
  return builds;
}

} // namespace

Sources::Sources(std::shared_ptr<Inputs> inputs, IndexPointer index, Choice binary,
                 const Progress &progress)
    : inputs_(std::move(inputs)), index_(std::move(index)), binary_(std::move(binary)),
      problems_(index_->recording().problems) {
  if (index_->info().isRecording()) {
    useRecording(progress);
    return;
  }
  std::vector<CodeLibrary::ProfiledBuild> builds;
  // Counts from branch records name their program.
  if (!binary_.isGiven || !binary_.path.empty())
    builds = recordedBuilds(*index_, *inputs_, progress);
  if (!builds.empty() && !binary_.isGiven)
    binary_ = {builds.front().build.program, Choice::Origin::Recording, true};
  else if (builds.empty() && !binary_.path.empty())
    builds = {{buildAt(binary_.path, progress)}};
  code_ = std::make_shared<CodeLibrary>(inputs_, index_, builds);
  if (!builds.empty())
    useBinary(builds.front().build);
}

// The index has the lines. Only machine code needs the binaries, which may have been rebuilt since.
void Sources::useRecording(const Progress &progress) {
  llvm::append_range(problems_, notesOnRecording(*index_));
  const Recording &recording = index_->recording();
  const std::vector<CodeLibrary::ProfiledBuild> builds =
      recordedBuilds(*index_, *inputs_, progress);
  for (const RecordedModule &module : recording.modules)
    if (module.hasLines && !module.buildId.empty() &&
        !isSameBuildId(module.buildId, buildIdOf(module.path).value_or(module.buildId)) &&
        llvm::none_of(problems_, [&](const Problem &known) { return known.isAbout(module.path); }))
      problems_.push_back(Problem::info(Problem::Code::RebuiltSinceRecorded, module.path));
  binary_ = {builds.empty() ? "" : builds.front().build.program, Choice::Origin::Recording, true};
  code_ = std::make_shared<CodeLibrary>(inputs_, index_, builds);
  debugMap_ = std::make_shared<SourceMap>(
      index_, std::make_shared<StoredRoute>(recording.sites, inputs_->paths()));
  debugMap_->loadAll(progress);
}

void Sources::useBinary(const Build &build) {
  const BinaryFile binary(build.program);
  const bool probes = index_->info().has(ProfileInfo::ProbeBased);
  if (index_->info().has(ProfileInfo::Md5Names) || !index_->functionCount() ||
      index_->storedName(0).empty())
    binary.forEachFunction(
        [&](llvm::StringRef name, uint64_t, uint64_t) { index_->learnName(name); });
  if (build.debug.empty())
    problems_.push_back(Problem::warning(Problem::Code::BinaryLacksDebugInfo, binary_.path));
  else if (probes && !binary.hasProbes())
    problems_.push_back(Problem::warning(Problem::Code::BinaryLacksProbes, binary_.path));
  else
    debugMap_ = std::make_shared<SourceMap>(
        index_, std::make_shared<DwarfRoute>(build, probes, inputs_->paths()));
}

std::shared_ptr<const MappedFile> Sources::open(const std::string &path, const Progress &progress) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const MappedFile> file = files_[path].lock();
  if (!file) {
    lock.unlock();
    auto mapped = std::make_shared<const MappedFile>(map(path, progress));
    // A file that did not compile gets another try, since the user may have fixed it.
    if (mapped->hasErrors)
      return mapped;
    lock.lock();
    file = files_[path].lock();
    file = file ? file : mapped;
    files_[path] = file;
  }
  noteUse(file);
  return file;
}

void Sources::noteUse(const std::shared_ptr<const MappedFile> &file) {
  constexpr size_t mostFiles = 64;
  constexpr size_t mostBytes = 32 << 20;
  recent_.remove(file);
  recent_.push_front(file);
  size_t bytes = 0;
  for (const auto &recent : recent_)
    bytes += recent->content.size();
  for (; recent_.size() > mostFiles || (recent_.size() > 1 && bytes > mostBytes);
       recent_.pop_back())
    bytes -= recent_.back()->content.size();
  if (files_.size() > 16 * mostFiles)
    std::erase_if(files_, [](const auto &entry) { return entry.second.expired(); });
}

MappedFile Sources::map(const std::string &path, const Progress &progress) {
  std::string content = readFile(path);
  if (std::optional<MappedFile> kept = mapAsBefore(path, content, progress))
    return std::move(*kept);
  MappedFile file = mapAnew(path, std::move(content), progress);
  if (const std::optional<Problem> failure = store::failure())
    file.problems.push_back(*failure);
  return file;
}

// A sample profile names no build, so a binary that was built from other text cannot be told from
// the profiled one, except by what was kept.
std::optional<MappedFile> Sources::mapAsBefore(const std::string &path, llvm::StringRef content,
                                               const Progress &progress) {
  if (index_->info().isRecording() || index_->functionCount() == 0)
    return std::nullopt;
  const std::optional<KeptMapping> kept = KeptMapping::of(path, *index_, inputs_->paths());
  if (!kept)
    return std::nullopt;
  const bool isSameBuild = debugMap_ && kept->build == code_->buildName();
  const bool hasLostBinary = !kept->build.empty() && !debugMap_ && !binary_.isGiven;
  const bool isEdited = !kept->isOf(content);
  if (isSameBuild || (!isEdited && !hasLostBinary))
    return std::nullopt;
  std::optional<MappedFile> file = kept->open(path, index_, inputs_->paths(), progress);
  if (file && isEdited && debugMap_ && !debugMap_->hasChanged(path, progress))
    file->problems.push_back(Problem::info(Problem::Code::BuiltAfterEdit, binary_.path));
  return file;
}

MappedFile Sources::mapAnew(const std::string &path, std::string content,
                            const Progress &progress) {
  const auto through = [&](const std::shared_ptr<SourceMap> &map) {
    return MappedFile{map->load(path, progress), path, std::move(content), map};
  };
  if (index_->functionCount() == 0)
    return debugMap_ ? through(debugMap_)
                     : MappedFile{{}, path, std::move(content), clangMap(path, progress)};
  const auto compiled = [&] {
    MappedFile file = through(clangMap(path, progress));
    file.origin = MappedFile::Origin::Compiler;
    return file;
  };
  if (!debugMap_)
    return compiled();

  MappedFile file = through(debugMap_);
  if (file.isKnown && restoreProfiledText(file, *this, progress))
    return file;
  // A recording only knows the files that it has samples in.
  if (!file.isKnown && index_->info().isRecording())
    return file;
  const bool canCompile = (isCSource(path) || isCHeader(path)) && !index_->info().isRecording();
  const bool isAmbiguous = !file.isKnown && !file.problems.empty();
  const bool hasChanged = file.hasChanged;
  if (canCompile && (hasChanged || (!file.isKnown && !isAmbiguous && !binary_.isGiven))) {
    content = std::move(file.content);
    file = compiled();
    file.hasChanged = hasChanged;
  } else if (!file.isKnown && !isAmbiguous) {
    file.problems.push_back(Problem::warning(Problem::Code::NoCodeOfFile, binary_.path));
  }
  file.isOutdated = hasChanged && !canCompile;
  if (hasChanged)
    file.problems.push_back(
        Problem::warning(Problem::Code::ChangedSinceBuilt, binary_.path, canCompile));
  return file;
}

std::shared_ptr<SourceMap> Sources::mainMap(const Progress &progress) {
  return debugMap_ ? debugMap_ : clangMap("", progress);
}

std::shared_ptr<SourceMap> Sources::clangMap(const std::string &path, const Progress &progress) {
  auto commands = inputs_->commands(progress);
  // A source that the build lacks, such as a copy, would make namesakes of all its functions.
  if (isCSource(path) && !llvm::is_contained(commands->sources(), path))
    return std::make_shared<SourceMap>(
        index_, std::make_shared<ClangRoute>(std::move(commands), index_, inputs_->root()));
  const std::chrono::nanoseconds changed(FileStamp::of(path).changedNanoseconds);
  const std::lock_guard lock(mutex_);
  if (!clangMap_ || changed >= clangMapStart_) {
    clangMapStart_ = std::chrono::system_clock::now().time_since_epoch();
    clangMap_ = std::make_shared<SourceMap>(
        index_, std::make_shared<ClangRoute>(std::move(commands), index_, inputs_->root()));
  }
  return clangMap_;
}

std::optional<SourceLine> Sources::locate(FunctionId function, std::optional<uint32_t> offset,
                                          const Progress &progress) {
  const std::shared_ptr<SourceMap> main = mainMap(progress);
  main->loadDefiners(function, progress);
  const SiteTable candidates = main->sitesOf(function);
  const std::string path =
      candidates.empty() ? "" : main->localPath(candidates.at(function).front().file);
  if (path.empty())
    return std::nullopt;
  // The file may go by another route, and have other lines there.
  const std::shared_ptr<const MappedFile> file = open(path, progress);
  SiteTable sites = file->map->sitesOf(function);
  for (const Site &site : sites[function]) {
    if (!file->ids.contains(site.file))
      continue;
    const auto spot = llvm::find_if(site.spots, [&](const Spot &candidate) {
      return candidate.offset == offset && candidate.file == site.file;
    });
    return SourceLine{file, spot == site.spots.end() ? site.line : spot->line};
  }
  return std::nullopt;
}

} // namespace heatlens
