#include "lsp/workspace/document.h"

#include "indexer/assembly/assembly.h"
#include "providers/project/sources.h"

namespace heatlens {
namespace {

/// A profile knows nothing of a copy, or takes it for a namesake of the original.
FileHeat heatOfCopy(const Snapshot &snapshot, const std::string &path, const std::string &original,
                    Namesakes namesakes, const Progress &progress) {
  FileHeat own = fileHeat(snapshot, path, namesakes, progress);
  if (original.empty() || !llvm::sys::fs::exists(original))
    return own;
  FileHeat inherited = fileHeat(snapshot, original, namesakes, progress);
  if (inherited.sampledLines <= own.sampledLines)
    return own;
  inherited.problems.push_back(
      {Problem::Severity::Info,
       text("The counts are those of {0}, of which this is a copy.", original),
       "Build and profile again."});
  return inherited;
}

} // namespace

Document::Document(std::string uri, std::string path, EventLoop &loop, Tasks &tasks, Client &client)
    : uri(std::move(uri)), path(std::move(path)), code(*this, tasks, client), loop_(loop),
      tasks_(tasks), client_(client) {}

Document::~Document() { answerWaiting(); }

void Document::attach(std::shared_ptr<Folder> folder) {
  folder_ = std::move(folder);
  if (!folder_ || !folder_->hasProfile() || path.empty() || isAssembly(path)) {
    forgetHeat();
    code.restart();
    if (!isLoading())
      answerWaiting();
  } else if (computedFrom_ != folder_->view()) {
    computedFrom_ = folder_->view();
    computeHeat(heat_ ? Namesakes::Search : Namesakes::KnownSoFar);
  } else if (options_ != folder_->options() && !computing_.isRunning()) {
    code.restart();
  }
  if (folder_)
    options_ = folder_->options();
}

void Document::forgetHeat() {
  computing_ = {};
  code.forget();
  computedFrom_.reset();
  failure_.reset();
  // The tracker has seen the edits, which is more than a new one could work out.
  heat_.result = nullptr;
}

void Document::saved() {
  if (computedFrom_ && (failure_ || (heat_ && heat_->heat->file->hasErrors)))
    computeHeat(Namesakes::Search);
  else
    code.restart();
}

void Document::wasSavedFrom(std::string original) {
  savedFrom_ = std::move(original);
  if (computedFrom_)
    computeHeat(Namesakes::Search);
}

void Document::computeHeat(Namesakes namesakes) {
  const auto work = [this, snapshot = *computedFrom_, path = path, original = savedFrom_, namesakes,
                     comparison = folder_->comparison(),
                     tracked = trackedFile_](const Progress &progress) {
    auto heat =
        std::make_shared<const FileHeat>(heatOfCopy(snapshot, path, original, namesakes, progress));
    const bool isSameText = tracked && tracked->content == heat->file->content;
    const auto notes = std::make_shared<const HeatNotes>(heat, comparison, progress);
    return [this, notes, namesakes,
            keys = isSameText ? std::vector<LineKey>() : keysOfLines(notes->source())] {
      heat_ = {notes, keys.empty() ? heat_.lines : LineMap<ProfiledLine>(text.track(keys))};
      trackedFile_ = notes->heat->file;
      failure_.reset();
      isProvisional_ = namesakes == Namesakes::KnownSoFar;
      isProvisional_ ? computeHeat(Namesakes::Search) : heatSettled();
      client_.refresh(uri);
    };
  };
  computing_ = tasks_.start(
      "Mapping " + llvm::sys::path::filename(path).str(), work,
      [this](const std::exception_ptr &failure) {
        heat_.result = nullptr;
        failure_ = {Problem::Severity::Error, messageOf(failure), "Save the file to try again."};
        heatSettled();
        client_.refresh(uri);
      },
      priority_);
}

void Document::lookedAt() {
  priority_ = tasks_.latest(Priority::Tier::Asked);
  computing_.raiseTo(priority_);
  code.lookedAt(priority_.recency);
}

const FunctionHeat *Document::functionAt(CurrentLine line) const {
  return heat_ ? heat_->functionAt(heat_.lines.originalNear(line)) : nullptr;
}

std::set<CurrentLine> Document::staleLines() const {
  std::set<CurrentLine> stale;
  if (heat_)
    for (const auto &[number, line] : heat_->heat->lines)
      if (const auto replacement = heat_.lines.replacementOf(ProfiledLine(number));
          replacement && line.isSampled())
        stale.insert(*replacement);
  return stale;
}

std::vector<PlacedAnnotation>
Document::annotations(llvm::function_ref<bool(AnnotationKind, CurrentLine)> isWanted) const {
  std::vector<PlacedAnnotation> placed;
  if (heat_)
    placeAnnotations<ProfiledLine>(*heat_.result, heat_.lines, isWanted, placed);
  // What a hover shows last is the shortest, and goes first on a line.
  const std::vector<TrackedNotes> results = code.results();
  for (const TrackedNotes &notes : llvm::reverse(results))
    placeAnnotations(*notes.result, notes.lines, isWanted, placed);
  return placed;
}

Json Document::argumentOf(const Command &command, CurrentLine line) const {
  Json argument = command.argument;
  if (command.subject == Command::Subject::Folder)
    argument["folder"] = folder_->uri;
  else
    argument.update({{"uri", uri}, {"line", lineJson(line)}});
  return argument;
}

void Document::heatSettled() {
  // The next time is for new inputs, and then an editor asks again about what it shows.
  priority_.tier = Priority::Tier::Open;
  answerWaiting();
  code.restart();
}

bool Document::isLoading() const {
  if (isAssembly(path))
    return false;
  if (heat_)
    return isProvisional_;
  return computing_.isRunning() ||
         (!path.empty() && folder_ && folder_->isLoading() && !folder_->hasProfile());
}

std::vector<Problem> Document::problems() const {
  if (std::vector<Problem> all = code.problems();
      heat_ || (isAssembly(path) && folder_ && folder_->inputs())) {
    if (heat_)
      all.insert(all.begin(), heat_->problems.begin(), heat_->problems.end());
    std::set<std::string> told;
    std::erase_if(all,
                  [&](const Problem &problem) { return !told.insert(problem.message).second; });
    return all;
  }
  if (failure_)
    return {*failure_};
  if (path.empty())
    return {{Problem::Severity::Info, "This is not a file on disk.", "Save it in the project."}};
  return folder_ ? folder_->problems() : std::vector<Problem>();
}

void Document::whenReady(const Reply &reply, std::function<void(Document &)> answer,
                         bool isPatient) {
  lookedAt();
  if (isAssembly(path) && code.awaitFirst(reply, [this, answer] { answer(*this); }))
    return;
  if (!isLoading())
    return answer(*this);
  const std::weak_ptr held =
      waiting_.emplace_back(std::make_shared<Waiter>(reply, std::move(answer)));
  if (isPatient)
    return;
  // Editors wait for all servers, so a longer wait would hold up clangd's answer too.
  loop_.after(std::chrono::seconds(3), [this, held] {
    if (const auto waiter = held.lock()) {
      std::erase(waiting_, waiter);
      waiter->first.guard([&] { waiter->second(*this); });
    }
  });
}

void Document::answerWaiting() {
  for (const auto &waiter : std::exchange(waiting_, {}))
    waiter->first.guard([&] { waiter->second(*this); });
}

} // namespace heatlens
