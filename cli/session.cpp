#include "cli/session.h"

#include "indexer/profile/index_builder.h"

namespace heatlens {

Session::Session(const CommonOptions &options, Terminal &terminal, const std::string &file)
    : out(terminal), wantsJson(options.json),
      progress([&terminal](llvm::StringRef activity, double fraction) {
        terminal.showProgress(activity, fraction);
      }),
      current_(canonicalPath(".")), given_(options.settings.resolved(current_)),
      file_(file.empty() ? file : canonicalPath(file)) {}

const std::shared_ptr<Inputs> &Session::sharedInputs() {
  if (inputs_)
    return inputs_;
  const auto inputsAt = [&](const std::string &root) {
    return std::make_shared<Inputs>(root, given_, "the command line");
  };
  inputs_ = inputsAt(rootFor(file_, current_, given_));
  // The user may be in a subfolder of the project.
  if (const std::string checkout = nearestFolderWith(".git", inputs_->root());
      !checkout.empty() && checkout != inputs_->root() && inputs_->settingsFile().empty() &&
      inputs_->profile(progress).path.empty())
    if (const auto whole = inputsAt(checkout); !whole->profile(progress).path.empty())
      inputs_ = whole;
  return inputs_;
}

const Choice &Session::profile() {
  if (!profile_.path.empty())
    return profile_;
  profile_ = inputs().profile(progress);
  if (const Problem missing = inputs().missingProfile(); profile_.path.empty())
    fail("{0} {1}", missing.message, missing.fix);
  if (!profile_.isGiven)
    out.note("", text("using {0} ({1})", shortPath(profile_.path, current_), profile_.origin));
  return profile_;
}

void Session::useProfile(const std::string &path) { profile_ = {path, "", true}; }

const Snapshot &Session::snapshot() {
  if (!snapshot_.index) {
    out.warn(inputs().problems());
    snapshot_.index = openProfile(profile().path, progress, inputs().recordingOptions());
  }
  return snapshot_;
}

const Snapshot &Session::snapshotWithSources() {
  if (!snapshot().sources) {
    // A database that was named must be usable, even if this file turns out not to need it.
    if (!given_.compileCommandsDir.empty())
      inputs().commands(progress);
    snapshot_.sources = std::make_shared<Sources>(inputs_, snapshot_.index, progress);
  }
  return snapshot_;
}

const Snapshot &Session::snapshotForCode() {
  if (!snapshot_.index && inputs().profile(progress).path.empty()) {
    out.warn(inputs().problems());
    snapshot_.index = buildTemporaryIndex("no profile", progress, [](IndexBuilder &) {});
  }
  return snapshotWithSources();
}

std::shared_ptr<const FileHeat> Session::heatOf(const std::string &file) {
  const InputFile mustExist(file);
  return std::make_shared<const FileHeat>(
      fileHeat(snapshotWithSources(), canonicalPath(file), Namesakes::Search, progress));
}

void Session::protectProfileFrom(const std::string &path) {
  if (llvm::sys::fs::equivalent(path, profile().path))
    fail("{0}: this is the input; name another file, or add --overwrite to replace it", path);
}

} // namespace heatlens
