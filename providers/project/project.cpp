#include "providers/project/project.h"

#include "indexer/open/read_recording.h"

namespace heatlens {

Project::Project(std::string root, Settings given, Choice::Origin origin, ExportedIndex exported)
    : root_(std::move(root)), given_(std::move(given)), origin_(origin), exported_(exported) {}

const std::shared_ptr<Inputs> &Project::inputs() {
  if (loaded_.inputs)
    return loaded_.inputs;
  for (const std::string &folder : {root_, nearestFolderWith(settingsFileName, root_)})
    watch(joinPath(folder.empty() ? root_ : folder, settingsFileName));
  loaded_.inputs = std::make_shared<Inputs>(root_, given_, origin_);
  loaded_.problems = loaded_.inputs->problems();
  watch(loaded_.inputs->settings().measurements);
  return loaded_.inputs;
}

const Choice &Project::profile(const Progress &progress) {
  if (!loaded_.profile.path.empty())
    return loaded_.profile;
  loaded_.profile = inputs()->profile(progress);
  for (const std::string &broken : inputs()->brokenBefore(loaded_.profile, progress))
    watch(broken);
  return loaded_.profile;
}

const Choice &Project::database(const Progress &progress) {
  loaded_.database = inputs()->database(progress);
  if (!loaded_.database.path.empty())
    for (const char *name : {"compile_commands.json", "compile_flags.txt"})
      watch(joinPath(loaded_.database.path, name));
  return loaded_.database;
}

const Snapshot &Project::open(const Progress &progress) {
  if (loaded_.snapshot.index)
    return loaded_.snapshot;
  if (profile(progress).path.empty())
    throw ProblemError(inputs()->missingProfile(progress));
  openFirstReadable(progress);
  for (const std::string &awaited : awaitedFiles(loaded_.snapshot.index->recording()))
    watch(awaited);
  return loaded_.snapshot;
}

void Project::openFirstReadable(const Progress &progress) {
  std::vector<std::string> paths = inputs()->fallbacksFor(loaded_.profile, progress);
  paths.insert(paths.begin(), loaded_.profile.path);
  std::vector<Problem> causes;
  std::exception_ptr firstFailure;
  for (const std::string &path : paths) {
    watch(path);
    try {
      loaded_.snapshot.index = openProfile(path, progress, inputs()->recordingOptions(), exported_);
      break;
    } catch (const DamagedCacheEntry &) {
      throw;
    } catch (const Error &error) {
      causes.push_back(Problem::behind(error));
      firstFailure = firstFailure ? firstFailure : std::current_exception();
    }
  }
  if (!loaded_.snapshot.index)
    std::rethrow_exception(firstFailure);

  if (!causes.empty())
    loaded_.profile = {paths[causes.size()], Choice::Origin::NewestReadable};
  for (const std::string &broken : inputs()->brokenBefore(loaded_.profile, progress))
    causes.push_back(whyBroken(broken));
  for (const Problem &cause : causes)
    loaded_.passedOver.push_back(
        Problem::warning(Problem::Code::PassedOver, shortPath(loaded_.profile.path, root_), cause));
  llvm::append_range(loaded_.problems, loaded_.passedOver);
}

const Snapshot &Project::openWithSources(const Progress &progress) {
  if (open(progress).sources)
    return loaded_.snapshot;
  const IndexPointer &index = loaded_.snapshot.index;
  if (!index->info().isRecording() && !loaded_.binary.isGiven) {
    loaded_.binary = inputs()->binary(*index, progress);
    watch(loaded_.binary.path);
  }
  loaded_.snapshot.sources = std::make_shared<Sources>(inputs(), index, loaded_.binary, progress);
  loaded_.binary = loaded_.snapshot.sources->binary();
  watch(loaded_.binary.path);
  if (!loaded_.binary.path.empty())
    watch(loaded_.binary.path + ".debug");
  llvm::append_range(loaded_.problems, loaded_.snapshot.sources->problems());
  return loaded_.snapshot;
}

const Snapshot &Project::openForCode(const Progress &progress) {
  if (!loaded_.snapshot.index && profile(progress).path.empty())
    loaded_.snapshot.index = buildTemporaryIndex("no profile", progress, [](IndexBuilder &) {});
  return openWithSources(progress);
}

std::string Project::previousProfile(const Progress &progress) {
  const std::string path = profile(progress).path + ".old";
  return llvm::sys::fs::is_regular_file(path) ? path : "";
}

Snapshot Project::openBase(const Progress &progress) {
  Settings settings = inputs()->settings();
  // Two sample profiles only give shares, which is not worth comparing unasked.
  if (settings.base == previousRecording)
    settings.base = open(progress).index->metric().isAdditive() ? previousProfile(progress) : "";
  if (settings.base.empty() || settings.base == noFile)
    return {};
  watch(settings.base);
  settings.profile = settings.base;
  // A recording names its own binary. A sample profile without one is mapped as the new one is.
  const bool isRecording =
      looksLikeRecording(openProfileFile(settings.base).readUpTo(0, recordingStartBytes));
  if (!settings.baseBinary.empty() || isRecording)
    settings.binary = settings.baseBinary.empty() ? noFile.str() : settings.baseBinary;
  return Project(root_, settings, Choice::Origin::Base, exported_).openWithSources(progress);
}

void Project::watch(const std::string &path) {
  if (!path.empty())
    loaded_.watched.try_emplace(path, FileStamp::of(path));
}

} // namespace heatlens
