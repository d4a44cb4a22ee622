#include "lsp/workspace/folder.h"

#include "lsp/workspace/frames.h"
#include "present/change_wording.h"
#include "present/reaggregation_words.h"
#include "present/wait_words.h"

namespace heatlens {

Folder::Folder(std::string uri, std::string root, Tasks &tasks, Client &client,
               std::function<void(Folder &, Change)> onChange)
    : uri(std::move(uri)), root(std::move(root)), tasks_(tasks), client_(client),
      onChange_(std::move(onChange)) {}

Folder::~Folder() {
  for (const auto &[reply, answer] : waiting_)
    reply.fail(std::make_exception_ptr(Cancelled()));
}

void Folder::override(const Json &settings) {
  overrides_.merge_patch(settings);
  const Settings before = options_.inputs;
  configure(configured_);
  // A new recording may have the name of the last one.
  if (options_.inputs == before && settings.contains("profile"))
    load();
}

void Folder::configure(Options options) {
  configured_ = options;
  options = options.overriddenBy(overrides_);
  options.inputs = options.inputs.resolved(root);
  const Options old = std::exchange(options_, std::move(options));
  if (!std::exchange(isConfigured_, true) || old.inputs != options_.inputs)
    load();
  else if (old != options_)
    onChange_(*this, Change::Inputs);
}

void Folder::load(bool keepsProfile) {
  keepsProfile_ = keepsProfile;
  LoadRequest request = {.root = root,
                         .settings = options_.inputs,
                         .reaggregatedProfile = reaggregatedProfile_,
                         .howToReload = client_.howToReload()};
  // A profile that never loaded is no choice to keep, and nor is one that stands in for such a one.
  if (keepsProfile && hasProfile() && loaded_.passedOver.empty())
    request.preferredProfile = loaded_.profile.path;
  if (reaggregation_)
    request.reaggregation = reaggregation_->request;
  loading_ = tasks_.start(
      "Loading the profile",
      [this, request](const Progress &progress) {
        return [this, loaded = loadFolder(request, progress)] { adopt(loaded); };
      },
      [this](const std::exception_ptr &failure) {
        LoadedFolder loaded = {
            {.problems = {Problem::error(Problem::Code::LoadingCrashed, client_.howToReload(),
                                         problemOf(failure))}}};
        loaded.hasFailed = true;
        adopt(std::move(loaded));
      },
      tasks_.latest(Priority::Tier::Asked));
  onChange_(*this, Change::Status);
}

void Folder::announce(const LoadedFolder &loaded) {
  const auto tell = [&](const Problem &problem) {
    if (llvm::is_contained(loaded_.problems, problem))
      return;
    // An editor shows only the start of a message.
    const Explanation explanation = explain(problem);
    llvm::StringRef message = explanation.message;
    message.consume_front(root + "/");
    client_.show(problem.severity, message);
  };
  if (loaded.hasFailed)
    tell(loaded.problems.back());
  llvm::for_each(loaded.letdowns, tell);
}

void Folder::show(const LoadedFolder &loaded) {
  checkingPin_ = {};
  view_ = loaded.snapshot;
  if (!hasProfile())
    return;
  reaggregation_ = loaded.reaggregation;
  if (reaggregation_)
    view_.index = reaggregation_->index;
  try {
    setPin(pinArgument_);
  } catch (const Error &) {
    dropPin();
  }
  checkPin();
}

void Folder::adopt(LoadedFolder loaded) {
  announce(loaded);
  // A file that is being rewritten fails for a moment, and the status says whose counts these are.
  if (loaded.hasFailed && hasProfile() && loaded.profile.path == loaded_.profile.path) {
    loaded.snapshot = loaded_.snapshot;
    loaded.comparison = loaded_.comparison;
    loaded.problems.push_back(Problem::warning(Problem::Code::CountsFromBefore));
  } else {
    show(loaded);
  }
  loaded.reaggregation.reset();
  loaded_ = std::move(loaded);
  if (!loaded_.binary.path.empty())
    lastBinary_ = loaded_.binary.path;
  else if (!lastBinary_.empty())
    loaded_.watched.try_emplace(lastBinary_, FileStamp::of(lastBinary_));
  onChange_(*this, Change::Inputs);
  prepareMapping();
  findCandidates();
  for (const auto &[reply, answer] : std::exchange(waiting_, {}))
    reply.guard([&] { answer(*this); });
}

// What goes wrong here goes wrong again for the first file, and is reported there.
void Folder::prepareMapping() {
  preparing_ = tasks_.start(
      "",
      [snapshot = loaded_.snapshot](const Progress &progress) {
        prepareForQuestions(snapshot, progress);
        return [] {};
      },
      [](const std::exception_ptr &) {}, {Priority::Tier::Open});
}

void Folder::findCandidates() {
  finding_ = tasks_.start(
      "",
      [this, root = root](const Progress &progress) {
        return [this, found = askCandidates(root, progress)] {
          // After a failure, the first search only finds what has failed.
          const bool hasNewProfile = !hasProfile() && (hasSearched_ || !loaded_.hasFailed) &&
                                     (found.profiles != candidates_.profiles ||
                                      found.brokenProfiles != candidates_.brokenProfiles);
          const bool hasFirstDatabase = found.databases != candidates_.databases &&
                                        !found.databases.empty() && loaded_.database.path.empty();
          const bool hasNewProgram =
              lacksBinary() && hasSearched_ && found.programs != candidates_.programs;
          hasSearched_ = true;
          if (found == candidates_)
            return;
          candidates_ = found;
          if (!isLoading() && (hasNewProfile || (hasProfile() && !loaded_.hasFailed &&
                                                 (hasFirstDatabase || hasNewProgram))))
            load(/*keepsProfile=*/true);
          else
            onChange_(*this, Change::Status);
        };
      },
      [](const std::exception_ptr &) {}, {Priority::Tier::Open});
}

void Folder::poll() {
  if (isLoading())
    return;
  Project::Stamps now;
  for (const auto &[path, stamp] : loaded_.watched)
    now[path] = FileStamp::of(path);
  const bool isSettled = std::exchange(lastPolled_, now) == now;
  if (isSettled && now != loaded_.watched)
    return load(/*keepsProfile=*/true);
  // The first profile may appear in any subfolder. A search is costly, so it gets rarer.
  const FileStamp rootStamp = FileStamp::of(root);
  polls_ = std::exchange(rootStamp_, rootStamp) == rootStamp ? polls_ + 1 : 1;
  const bool lacksInput = !hasProfile() || lacksBinary() ||
                          (loaded_.database.path.empty() && !loaded_.database.isGiven);
  if (lacksInput && !finding_.isRunning() && (llvm::isPowerOf2_32(polls_) || polls_ % 128 == 0))
    findCandidates();
}

const Snapshot &Folder::view() const {
  if (hasProfile())
    return view_;
  if (loaded_.problems.empty())
    throw Error("The profile is still loading.");
  throw ProblemError(loaded_.problems.back());
}

const IndexPointer &Folder::profileOnDisk() const {
  view();
  return loaded_.snapshot.index;
}

void Folder::whenLoaded(const Reply &reply, std::function<void(Folder &)> answer) {
  std::erase_if(waiting_, [](const auto &entry) { return !entry.first.isPending(); });
  if (isLoading() && !hasProfile())
    waiting_.emplace_back(reply, std::move(answer));
  else
    answer(*this);
}

void Folder::renamed(const PathMap::Rename &rename) {
  noteRename(root, rename);
  load(/*keepsProfile=*/true);
}

void Folder::setPin(const Json &argument) {
  view_.pin = argument.is_null() ? Pin() : pinOf(*view().index, argument);
  pinStatus_ = argument.is_null() ? Json() : pinJson(*view_.index, view_.pin);
  pinArgument_ = argument;
}

void Folder::pin(const Json &argument) {
  setPin(argument);
  checkingPin_ = {};
  onChange_(*this, Change::View);
}

void Folder::checkPin() {
  if (view_.pin.steps.empty())
    return;
  checkingPin_ = tasks_.start(
      "",
      [this, view = view_](const Progress &progress) {
        return [this, leavesHeat = pinLeavesHeat(view, progress)] {
          if (leavesHeat)
            return;
          dropPin();
          onChange_(*this, Change::View);
        };
      },
      [](const std::exception_ptr &) {}, tasks_.latest(Priority::Tier::Asked));
}

void Folder::dropPin() {
  setPin(nullptr);
  client_.show(Problem::Severity::Info, text("The pinned context {0}, so all contexts are shown.",
                                             reaggregation_ ? "is not in the re-aggregated profile"
                                                            : "is not in this profile"));
}

void Folder::showReaggregated(std::optional<Reaggregated> merged) {
  view_.index = merged ? merged->index : profileOnDisk();
  reaggregation_ = std::move(merged);
  reaggregatedProfile_ = loaded_.profile.path;
  checkPin();
  onChange_(*this, Change::View);
  // It would bring back what was shown when it started.
  if (loading_.isRunning())
    load(keepsProfile_);
}

std::vector<Problem> Folder::problems() const {
  std::vector<Problem> all = loaded_.problems;
  llvm::append_range(all, options_.problems);
  return all;
}

std::vector<std::string> Folder::baseCandidates() const {
  std::vector<std::string> paths = candidates_.profiles;
  std::erase(paths, loaded_.profile.path);
  if (const std::string &previous = loaded_.previousProfile; !previous.empty()) {
    std::erase(paths, previous);
    paths.insert(paths.begin(), previous);
  }
  return paths;
}

Json Folder::status() const {
  const auto choice = [](const Choice &chosen, const std::vector<std::string> &candidates) {
    Json json = chosen;
    json["candidates"] = candidates;
    return json;
  };
  Choice profile = loaded_.profile;
  if (profile.origin == Choice::Origin::Newest && !finding_.isRunning() &&
      !candidates_.profiles.empty() && candidates_.profiles.front() != profile.path)
    profile.origin = Choice::Origin::Shown;
  Json json = {{"uri", uri},
               {"state", isLoading()                            ? "loading"
                         : loaded_.hasFailed || loaded_.culprit ? "error"
                         : hasProfile()                         ? "ready"
                                                                : "noProfile"},
               {"profile", choice(profile, candidates_.profiles)},
               {"binary", choice(loaded_.binary, candidates_.programs)},
               {"compileCommandsDir", choice(loaded_.database, candidates_.databases)},
               {"baseCandidates", baseCandidates()},
               {"problems", problems()}};
  if (loaded_.culprit)
    json["culprit"] = {
        {"input", std::array{"settings", "profile", "binary"}[size_t(loaded_.culprit->input)]},
        {"path", loaded_.culprit->path}};
  if (hasProfile())
    json["summary"] = summaryJson(*view_.index);
  if (const auto &compared = loaded_.comparison) {
    const heatlens::Change &program = compared->program;
    json["comparison"] = {
        {"base", compared->base.index->file().name()},
        {"label", compared->isOtherProgram ? "another program"
                  : !program.hasVerdict    ? "no verdict"
                  : program.hasTimes ? beforeAndAfter(program, compared->current.index->info())
                                     : "by share"},
        {"trend", program.hasVerdict ? Json(nameOf(program.trend)) : Json()},
        {"details",
         describeProgram(*compared) + (compared->wall ? "; " + describe(*compared->wall) : "")}};
  }
  if (const std::string selection =
          loaded_.inputs ? describeSelection(loaded_.inputs->settings()) : "";
      !selection.empty())
    json["selection"] = selection;
  if (!pinStatus_.is_null())
    json["pin"] = pinStatus_;
  if (reaggregation_ && hasProfile())
    json["reaggregation"] = {{"label", describe(*reaggregation_)},
                             {"before", profileOnDisk()->info().records},
                             {"after", view_.index->info().records}};
  return json;
}

} // namespace heatlens
