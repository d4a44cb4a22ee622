#include "cli/session.h"

#include "indexer/binary/binary_file.h"

namespace heatlens {

Session::Session(const CommonOptions &options, Terminal &terminal, const std::string &file)
    : out(terminal), wantsJson(options.json),
      progress([&terminal](llvm::StringRef activity, double fraction) {
        terminal.showProgress(activity, fraction);
      }),
      current_(canonicalPath(".")), given_(options.settings.resolved(current_)),
      file_(file.empty() ? file : canonicalPath(file)) {}

Project &Session::project() {
  if (project_)
    return *project_;
  const char *origin = "the command line";
  const std::string root = rootFor(file_, current_, given_);
  project_.emplace(root, given_, origin);
  // The user may be in a subfolder of the project.
  if (const std::string checkout = nearestFolderWith(".git", root);
      !checkout.empty() && checkout != root && inputs().settingsFile().empty() &&
      project_->profile(progress).path.empty())
    if (Project whole(checkout, given_, origin); !whole.profile(progress).path.empty())
      project_.emplace(std::move(whole));
  return *project_;
}

const Choice &Session::profile() {
  const Choice &chosen = project().profile(progress);
  // Until it is open, one that was only found may yet make way for another.
  if (chosen.isGiven)
    return chosen;
  snapshot();
  return project().loaded().profile;
}

const Snapshot &Session::snapshot() {
  if (project().loaded().snapshot.index)
    return project().loaded().snapshot;
  out.warn(inputs().problems());
  const Snapshot &opened = project().open(progress);
  const Project::Loaded &loaded = project().loaded();
  out.warn(loaded.passedOver);
  if (!loaded.profile.isGiven && loaded.passedOver.empty())
    out.note("", text("using {0} ({1})", shortPath(loaded.profile.path, current_),
                      loaded.profile.origin));
  return opened;
}

void Session::checkGivenInputs() {
  out.warn(inputs().problems());
  if (!given_.compileCommandsDir.empty())
    inputs().commands(progress);
  if (!given_.binary.empty() && given_.binary != noFile)
    const BinaryFile mustBeBinary(given_.binary);
}

const Snapshot &Session::snapshotWithSources() {
  // Even if this file turns out not to need them.
  if (!snapshot().sources)
    checkGivenInputs();
  return project().openWithSources(progress);
}

const Snapshot &Session::snapshotForCode() {
  if (!project().profile(progress).path.empty())
    return snapshotWithSources();
  checkGivenInputs();
  return project().openForCode(progress);
}

std::shared_ptr<const FileHeat> Session::heatOf(const std::string &file) {
  const InputFile mustExist(file);
  return std::make_shared<const FileHeat>(
      fileHeat(snapshotWithSources(), canonicalPath(file), Namesakes::Search, progress));
}

std::unique_ptr<const Comparison> Session::compare() {
  if (const std::string earlier = profile().path + ".old";
      inputs().settings().base.empty() && llvm::sys::fs::is_regular_file(earlier)) {
    out.note("", text("comparing with {0}", shortPath(earlier, current_)));
    inputs().useBase(earlier);
  }
  const Snapshot base = project().openBase(progress);
  return base.index ? std::make_unique<const Comparison>(base, snapshotWithSources(), progress)
                    : nullptr;
}

} // namespace heatlens
