#include "lsp/workspace/document.h"

#include "indexer/assembly/assembly.h"

namespace heatlens {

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
  const HeatQuestion question = {*computedFrom_, path, savedFrom_, namesakes,
                                 folder_->comparison()};
  const auto work = [this, question, namesakes, tracked = trackedFile_](const Progress &progress) {
    const auto notes = std::make_shared<const HeatNotes>(askHeat(question, progress));
    const bool isSameText = tracked && tracked->content == notes->source();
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
        failure_ = Problem::error(Problem::Code::MappingFailed, problemOf(failure));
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
          replacement && line.hasFigures())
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
    std::vector<Problem> distinct;
    for (Problem &problem : all)
      if (!llvm::is_contained(distinct, problem))
        distinct.push_back(std::move(problem));
    return distinct;
  }
  if (failure_)
    return {*failure_};
  if (path.empty())
    return {Problem::info(Problem::Code::NotOnDisk)};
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
