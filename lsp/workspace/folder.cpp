#include "lsp/workspace/folder.h"

#include "lsp/workspace/frames.h"
#include "providers/hotness/comparison.h"
#include "providers/present/change_wording.h"
#include "providers/project/sources.h"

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
  loading_ = tasks_.start(
      "Loading the profile",
      [this, root = root, settings = options_.inputs,
       preferred = keepsProfile ? loaded_.profile.path : ""](const Progress &progress) {
        Project project(root, settings, "the settings", ExportedIndex::MapCopy);
        return [this, loaded = read(project, preferred, progress)] { adopt(loaded); };
      },
      [this](const std::exception_ptr &failure) {
        adopt({{.problems = {{Problem::Severity::Error, messageOf(failure),
                              "Run the command heatlens.reload."}}},
               {},
               /*hasFailed=*/true});
      },
      tasks_.latest(Priority::Tier::Asked));
  onChange_(*this, Change::Status);
}

Folder::Loaded Folder::read(Project &project, const std::string &preferred,
                            const Progress &progress) {
  const auto loadedWith = [&](const Problem &problem) {
    Loaded loaded = {project.loaded()};
    loaded.problems.push_back(problem);
    return loaded;
  };
  try {
    project.inputs()->preferredProfile = preferred;
    project.database(progress);
    if (project.profile(progress).path.empty())
      return loadedWith(project.inputs()->missingProfile());
    project.openWithSources(progress);
  } catch (const DamagedCacheEntry &) {
    throw;
  } catch (const std::exception &) {
    Loaded loaded = loadedWith(
        {Problem::Severity::Error,
         progress.cancelled() ? "Loading was cancelled." : messageOf(std::current_exception()),
         "heatlens tries again when the file changes, or on the command heatlens.reload."});
    loaded.snapshot = {};
    loaded.hasFailed = true;
    return loaded;
  }

  try {
    const Snapshot base = project.openBase(progress);
    Loaded loaded = {project.loaded()};
    if (base.index) {
      loaded.comparison = std::make_shared<const Comparison>(base, loaded.snapshot, progress);
      llvm::append_range(loaded.problems, loaded.comparison->problems);
    }
    return loaded;
  } catch (const Error &error) {
    return loadedWith(
        {Problem::Severity::Warning, error.what(), "Choose another base to compare with."});
  }
}

void Folder::adopt(Loaded loaded) {
  if (loaded.hasFailed && loaded.problems != loaded_.problems)
    client_.show(Problem::Severity::Error, loaded.problems.back().message);
  // A file that is being rewritten fails for a moment, and the status says whose counts these are.
  if (loaded.hasFailed && hasProfile() && loaded.profile.path == loaded_.profile.path) {
    loaded.snapshot = loaded_.snapshot;
    loaded.problems.push_back({Problem::Severity::Warning,
                               "The counts shown are those from before the last change.",
                               "Mend the error above."});
  } else {
    view_ = loaded.snapshot;
    reaggregationLabel_.clear();
    try {
      if (hasProfile() && !pinArgument_.is_null())
        view_.pin = pinOf(*view_.index, pinArgument_);
    } catch (const Error &) {
      pinArgument_ = nullptr;
    }
  }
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
      [sources = loaded_.snapshot.sources](const Progress &progress) {
        if (sources)
          sources->mainMap(progress)->prepare(progress);
        return [] {};
      },
      [](const std::exception_ptr &) {}, {Priority::Tier::Open});
}

void Folder::findCandidates() {
  finding_ = tasks_.start(
      "",
      [this, root = root](const Progress &progress) {
        return [this, found = findFiles(root, progress)] {
          const bool hasNewProfile = found.profiles != candidates_.profiles && !hasProfile();
          const bool hasFirstDatabase = found.databases != candidates_.databases &&
                                        !found.databases.empty() && loaded_.database.path.empty();
          const bool hasNewProgram =
              lacksBinary() && hasSearched_ && found.programs != candidates_.programs;
          hasSearched_ = true;
          if (found == candidates_)
            return;
          candidates_ = found;
          if (!isLoading() && !loaded_.hasFailed &&
              (hasNewProfile || (hasProfile() && (hasFirstDatabase || hasNewProgram))))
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
  fail("{0} {1}", loaded_.problems.back().message, loaded_.problems.back().fix);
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

void Folder::pin(const Json &argument) {
  view_.pin = argument.is_null() ? Pin() : pinOf(*view().index, argument);
  pinArgument_ = argument;
  onChange_(*this, Change::View);
}

void Folder::showReaggregated(IndexPointer index, std::string label) {
  if (!index)
    index = profileOnDisk();
  view_.index = std::move(index);
  reaggregationLabel_ = std::move(label);
  onChange_(*this, Change::View);
}

std::vector<Problem> Folder::problems() const {
  std::vector<Problem> all = loaded_.problems;
  llvm::append_range(all, options_.problems);
  return all;
}

Json Folder::status() const {
  const auto choice = [](const Choice &chosen, const std::vector<std::string> &candidates) {
    Json json = chosen;
    json["candidates"] = candidates;
    return json;
  };
  Json json = {{"uri", uri},
               {"state", isLoading()         ? "loading"
                         : loaded_.hasFailed ? "error"
                         : hasProfile()      ? "ready"
                                             : "noProfile"},
               {"profile", choice(loaded_.profile, candidates_.profiles)},
               {"binary", choice(loaded_.binary, candidates_.programs)},
               {"compileCommandsDir", choice(loaded_.database, candidates_.databases)},
               {"problems", problems()}};
  if (hasProfile())
    json["summary"] = summaryJson(*view_.index);
  if (const auto &compared = loaded_.comparison) {
    const heatlens::Change &program = compared->program;
    json["comparison"] = {{"base", compared->base.index->file().name()},
                          {"label", compared->isOtherProgram ? "another program"
                                    : program.hasTimes
                                        ? beforeAndAfter(program, compared->current.index->info())
                                        : "by share"},
                          {"trend", nameOf(program.trend)},
                          {"details", describeProgram(*compared)}};
  }
  if (!view_.pin.steps.empty())
    json["pin"] = pinJson(*view_.index, view_.pin);
  if (!reaggregationLabel_.empty())
    json["reaggregation"] = {{"label", reaggregationLabel_},
                             {"before", profileOnDisk()->info().records},
                             {"after", view_.index->info().records}};
  return json;
}

} // namespace heatlens
