#include "queries/inquiry.h"

#include "indexer/binary/binary_file.h"
#include "queries/heat.h"

namespace heatlens {

Inquiry::Inquiry(const Settings &flags, const std::string &file, Progress::Listener report,
                 Notify notify)
    : progress(std::move(report)), notify(std::move(notify)), currentFolder(canonicalPath(".")),
      given(flags.resolved(currentFolder)), file_(file.empty() ? file : canonicalPath(file)) {}

Project &Inquiry::project() {
  if (project_)
    return *project_;
  constexpr auto origin = Choice::Origin::CommandLine;
  const std::string root = rootFor(file_, currentFolder, given);
  project_.emplace(root, given, origin);
  // The user may be in a subfolder of the project.
  if (const std::string checkout = nearestFolderWith(".git", root);
      !checkout.empty() && checkout != root && inputs().settingsFile().empty() &&
      project_->profile(progress).path.empty())
    if (Project whole(checkout, given, origin); !whole.profile(progress).path.empty())
      project_.emplace(std::move(whole));
  return *project_;
}

const Choice &Inquiry::profile() {
  const Choice &chosen = project().profile(progress);
  // Until it is open, one that was only found may yet make way for another.
  if (chosen.isGiven)
    return chosen;
  snapshot();
  return project().loaded().profile;
}

const Snapshot &Inquiry::snapshot() {
  if (project().loaded().snapshot.index)
    return project().loaded().snapshot;
  notifyOf(inputs().problems());
  const Snapshot &opened = project().open(progress);
  const Project::Loaded &loaded = project().loaded();
  notifyOf(loaded.passedOver);
  if (!loaded.profile.isGiven && loaded.passedOver.empty())
    notify(Problem::note(Problem::Code::UsingProfile, shortPath(loaded.profile.path, currentFolder),
                         loaded.profile.origin, loaded.profile.candidates));
  return opened;
}

void Inquiry::checkGivenInputs() {
  notifyOf(inputs().problems());
  if (!given.compileCommandsDir.empty())
    inputs().commands(progress);
  if (!given.binary.empty() && given.binary != noFile)
    const BinaryFile mustBeBinary(given.binary);
}

const Snapshot &Inquiry::snapshotWithSources() {
  // Even if this file turns out not to need them.
  if (!snapshot().sources)
    checkGivenInputs();
  return project().openWithSources(progress);
}

const Snapshot &Inquiry::snapshotForCode() {
  if (!project().profile(progress).path.empty())
    return snapshotWithSources();
  checkGivenInputs();
  return project().openForCode(progress);
}

std::shared_ptr<const FileHeat> Inquiry::heatOf(const std::string &file) {
  const InputFile mustExist(file);
  return askHeat({snapshotWithSources(), canonicalPath(file)}, progress).heat;
}

std::shared_ptr<const Comparison> Inquiry::compare() {
  // The profile is only settled once it is open.
  profile();
  if (const std::string earlier = project().previousProfile(progress);
      inputs().settings().base.empty() && !earlier.empty()) {
    notify(Problem::note(Problem::Code::ComparingWith, shortPath(earlier, currentFolder)));
    inputs().useBase(earlier);
  }
  const Snapshot base = project().openBase(progress);
  return base.index ? std::make_shared<const Comparison>(base, snapshotWithSources(), progress)
                    : nullptr;
}

} // namespace heatlens
