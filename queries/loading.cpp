#include "queries/loading.h"

namespace heatlens {
namespace {

using Code = Problem::Code;
using CulpritInput = LoadedFolder::Culprit::Input;

LoadedFolder withoutProfile(Project &project, const Progress &progress) {
  LoadedFolder loaded = {project.loaded()};
  loaded.problems.push_back(project.inputs()->missingProfile(progress));
  if (const auto &broken = project.inputs()->found(progress).brokenProfiles; !broken.empty())
    loaded.culprit = {CulpritInput::Profile, broken.front()};
  return loaded;
}

/// The culprit is the input that the project got no further than.
LoadedFolder failed(const Project &project, const LoadRequest &request, const std::exception &error,
                    const Progress &progress) {
  LoadedFolder loaded = {project.loaded()};
  if (!loaded.inputs) {
    loaded.culprit = {
        CulpritInput::Settings,
        joinPath(nearestFolderWith(settingsFileName, request.root), settingsFileName)};
  } else if (loaded.snapshot.index && !loaded.binary.path.empty()) {
    loaded.culprit = {CulpritInput::Binary, loaded.binary.path};
  } else {
    loaded.culprit = {CulpritInput::Profile, loaded.profile.path};
  }
  loaded.problems.push_back(
      progress.cancelled()
          ? Problem::error(Code::LoadingCancelled, request.howToReload)
          : Problem::error(Code::BadInput, !loaded.inputs, Problem::behind(error)));
  loaded.snapshot = {};
  loaded.hasFailed = true;
  return loaded;
}

void letDown(LoadedFolder &loaded, const Problem &problem) {
  loaded.letdowns.push_back(problem);
  loaded.problems.push_back(loaded.letdowns.back());
}

void compare(Project &project, LoadedFolder &loaded, const Progress &progress) {
  try {
    if (const Snapshot base = project.openBase(progress); base.index) {
      loaded.comparison = std::make_shared<const Comparison>(base, loaded.snapshot, progress);
      llvm::append_range(loaded.problems, loaded.comparison->problems);
    }
  } catch (const Error &error) {
    letDown(loaded, Problem::warning(Code::NoComparison, Problem::behind(error)));
  }
  loaded.watched = project.loaded().watched;
}

void reaggregateAgain(const LoadRequest &request, LoadedFolder &loaded, const Progress &progress) {
  if (loaded.profile.path != request.reaggregatedProfile)
    return letDown(loaded, Problem::warning(Code::ReaggregationEnded));
  try {
    loaded.reaggregation =
        askReaggregated(*loaded.snapshot.index, *request.reaggregation, progress);
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const Error &error) {
    letDown(loaded, Problem::warning(Code::ReaggregationEnded, Problem::behind(error)));
  }
}

} // namespace

LoadedFolder loadFolder(const LoadRequest &request, const Progress &progress) {
  Project project(request.root, request.settings, Choice::Origin::EditorSettings,
                  ExportedIndex::MapCopy);
  try {
    project.inputs()->preferredProfile = request.preferredProfile;
    project.database(progress);
    if (project.profile(progress).path.empty())
      return withoutProfile(project, progress);
    project.openWithSources(progress);
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const std::exception &error) {
    return failed(project, request, error, progress);
  }
  LoadedFolder loaded = {project.loaded()};
  loaded.previousProfile = project.previousProfile(progress);
  compare(project, loaded, progress);
  if (request.reaggregation)
    reaggregateAgain(request, loaded, progress);
  return loaded;
}

FoundFiles askCandidates(const std::string &root, const Progress &progress) {
  return findFiles(root, progress);
}

void prepareForQuestions(const Snapshot &snapshot, const Progress &progress) {
  if (snapshot.sources)
    snapshot.sources->mainMap(progress)->prepare(progress);
}

} // namespace heatlens
