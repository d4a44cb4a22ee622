#include "lsp/workspace/loading.h"

#include "lsp/client/tasks.h"

namespace heatlens {
namespace {

LoadedFolder withoutProfile(Project &project, const Progress &progress) {
  LoadedFolder loaded = {project.loaded()};
  loaded.problems.push_back(project.inputs()->missingProfile(progress));
  if (const auto &broken = project.inputs()->found(progress).brokenProfiles; !broken.empty())
    loaded.culprit = {"profile", broken.front()};
  return loaded;
}

/// The culprit is the input that the project got no further than.
LoadedFolder failed(const Project &project, const LoadRequest &request, const Progress &progress) {
  LoadedFolder loaded = {project.loaded()};
  std::string fix = "Correct it or choose another. It is read again when it changes.";
  if (!loaded.inputs) {
    loaded.culprit = {
        "settings", joinPath(nearestFolderWith(settingsFileName, request.root), settingsFileName)};
    fix = "Correct the settings file. It is read again when it is saved.";
  } else if (loaded.snapshot.index && !loaded.binary.path.empty()) {
    loaded.culprit = {"binary", loaded.binary.path};
  } else {
    loaded.culprit = {"profile", loaded.profile.path};
  }
  loaded.problems.push_back(
      progress.cancelled()
          ? Problem{Problem::Severity::Error, "Loading was cancelled.", request.howToReload}
          : Problem{Problem::Severity::Error, messageOf(std::current_exception()), fix});
  loaded.snapshot = {};
  loaded.hasFailed = true;
  return loaded;
}

void letDown(LoadedFolder &loaded, std::string message, const char *fix) {
  loaded.letdowns.push_back({Problem::Severity::Warning, std::move(message), fix});
  loaded.problems.push_back(loaded.letdowns.back());
}

void compare(Project &project, LoadedFolder &loaded, const Progress &progress) {
  try {
    if (const Snapshot base = project.openBase(progress); base.index) {
      loaded.comparison = std::make_shared<const Comparison>(base, loaded.snapshot, progress);
      llvm::append_range(loaded.problems, loaded.comparison->problems);
    }
  } catch (const Error &error) {
    letDown(loaded, text("There is no comparison: {0}", error.what()),
            "Choose another base to compare with.");
  }
  loaded.watched = project.loaded().watched;
}

void reaggregateAgain(const LoadRequest &request, LoadedFolder &loaded, const Progress &progress) {
  const char *fix = "Re-aggregate this profile if you want to.";
  if (loaded.profile.path != request.reaggregatedProfile)
    return letDown(loaded, "The re-aggregation has ended, since this is another profile.", fix);
  try {
    loaded.reaggregation = reaggregated(*loaded.snapshot.index, *request.reaggregation, progress);
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const Error &error) {
    letDown(loaded, text("The re-aggregation has ended: {0}", error.what()), fix);
  }
}

} // namespace

Reaggregated reaggregated(const ProfileIndex &index, const ReaggregationRequest &request,
                          const Progress &progress) {
  const MergePlan plan = planReaggregation(index, request, progress);
  return {request, reaggregate(index, plan, progress), describe(request, plan)};
}

LoadedFolder loadFolder(const LoadRequest &request, const Progress &progress) {
  Project project(request.root, request.settings, "the settings", ExportedIndex::MapCopy);
  try {
    project.inputs()->preferredProfile = request.preferredProfile;
    project.database(progress);
    if (project.profile(progress).path.empty())
      return withoutProfile(project, progress);
    project.openWithSources(progress);
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const std::exception &) {
    return failed(project, request, progress);
  }
  LoadedFolder loaded = {project.loaded()};
  compare(project, loaded, progress);
  if (request.reaggregation)
    reaggregateAgain(request, loaded, progress);
  return loaded;
}

} // namespace heatlens
