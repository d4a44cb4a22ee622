#include "lsp/workspace/code_analyses.h"

#include "indexer/assembly/assembly.h"
#include "lsp/workspace/document.h"

namespace heatlens {

CodeAnalyses::CodeAnalyses(Document &document, Tasks &tasks, Client &client)
    : document_(document), tasks_(tasks), client_(client) {
  for (const Analysis &analysis : analyses())
    slots_.push_back({analysis});
}

CodeAnalyses::~CodeAnalyses() {
  for (Slot &slot : slots_)
    slot.failWaiting(std::make_exception_ptr(Cancelled()));
}

void CodeAnalyses::restart() {
  const std::exception_ptr reason = obstacle();
  for (Slot &slot : slots_) {
    if (reason)
      slot.failWaiting(reason);
    if (slot.isAwaited() ||
        (!reason && isWorthStarting(slot.analysis) && slot.analysis.appliesTo(document_.path) &&
         !document_.folder()->options().disabled.contains(slot.analysis.name))) {
      start(slot);
    } else {
      slot.task = {};
      replace(slot, {});
    }
  }
  onChange(document_);
}

void CodeAnalyses::edited() {
  for (Slot &slot : slots_)
    if (slot.needsCompiler && !slot.isAwaited())
      slot.task = {};
}

void CodeAnalyses::forget() {
  for (Slot &slot : slots_) {
    slot.task = {};
    replace(slot, {});
  }
  onChange(document_);
}

void CodeAnalyses::lookedAt(uint32_t recency) {
  recency_ = recency;
  for (Slot &slot : slots_)
    slot.task.raiseTo({slot.tier(), recency});
}

std::vector<TrackedNotes> CodeAnalyses::results() const {
  std::vector<TrackedNotes> all;
  for (const Slot &slot : slots_)
    if (slot.current)
      all.push_back(slot.current);
  return all;
}

bool CodeAnalyses::awaitFirst(const Reply &reply, const std::function<void()> &answer) {
  if (!results().empty() || obstacle())
    return false;
  const auto coming = llvm::find_if(slots_, [&](const Slot &slot) {
    return slot.analysis.appliesTo(document_.path) &&
           (slot.task.isRunning() || !document_.folder()->inputs());
  });
  if (coming != slots_.end())
    await(*coming, reply, [answer](const TrackedNotes &) { answer(); });
  return coming != slots_.end();
}

std::vector<Problem> CodeAnalyses::problems() const {
  std::vector<Problem> all;
  for (const Slot &slot : slots_) {
    if (slot.current)
      llvm::append_range(all, slot.current->problems);
    if (slot.failure)
      all.push_back(Problem::warning(Problem::Code::AnalysisFailed, *slot.failure));
  }
  return all;
}

bool CodeAnalyses::Slot::isAwaited() const {
  return llvm::any_of(waiting, [](const auto &entry) { return entry.first.isPending(); });
}

Priority::Tier CodeAnalyses::Slot::tier() const {
  using enum Priority::Tier;
  return isAwaited() ? Asked : needsCompiler ? Speculative : Open;
}

void CodeAnalyses::Slot::failWaiting(const std::exception_ptr &reason) {
  for (const auto &[reply, answer] : std::exchange(waiting, {}))
    reply.fail(reason);
}

CodeAnalyses::Slot &CodeAnalyses::slotOf(llvm::StringRef name) {
  const auto found =
      llvm::find_if(slots_, [&](const Slot &slot) { return slot.analysis.name == name; });
  require(found != slots_.end(), "every analysis is listed");
  return *found;
}

void CodeAnalyses::await(Slot &slot, const Reply &reply, Answer answer) {
  if (isAssembly(document_.path) && !slot.analysis.appliesTo(document_.path))
    throw Error("Assembly text has its registers already.");
  if (const std::exception_ptr reason = obstacle())
    return reply.fail(reason);
  if (slot.current && !slot.task.isRunning())
    return answer(slot.current);

  std::erase_if(slot.waiting, [](const auto &entry) { return !entry.first.isPending(); });
  slot.waiting.emplace_back(reply, std::move(answer));
  document_.lookedAt();
  if (!slot.task.isRunning())
    start(slot);
}

void CodeAnalyses::start(Slot &slot) {
  const CodeQuestion input = {document_.path, document_.folder()->inputs(),
                              document_.heat() ? document_.heat()->heat : nullptr};
  // The document calls restart() once it has these.
  if (isAssembly(input.path) ? !input.inputs : !input.heat)
    return;
  // What was measured in another recording would pass for this one's.
  if (const uint64_t profile = input.heat ? input.heat->snapshot.index->info().fingerprint : 0;
      std::exchange(slot.profile, profile) != profile)
    replace(slot, {});
  slot.needsCompiler = slot.analysis.needsCompiler(input);
  const auto work = [this, &slot, run = slot.analysis.run, input](const Progress &progress) {
    const std::shared_ptr<const CodeAnnotator> notes = run(input, progress);
    return [this, &slot, notes, keys = keysOfLines(notes->source())] {
      replace(slot, {notes, LineMap<CompiledLine>(document_.text.track(keys))});
      for (const auto &[reply, answer] : std::exchange(slot.waiting, {}))
        reply.guard([&] { answer(slot.current); });
      ended(slot, std::nullopt);
    };
  };
  const auto onFailure = [this, &slot](const std::exception_ptr &failure) {
    replace(slot, {});
    slot.failWaiting(failure);
    ended(slot, problemOf(failure));
  };
  slot.task =
      tasks_.start(text("{0} {1}", slot.analysis.activity, llvm::sys::path::filename(input.path)),
                   work, onFailure, {slot.tier(), recency_});
}

void CodeAnalyses::replace(Slot &slot, TrackedNotes next) {
  tasks_.discard(std::move(slot.current.result));
  slot.current = std::move(next);
}

void CodeAnalyses::ended(Slot &slot, const std::optional<Problem> &failure) {
  if (failure)
    client_.warnOnce(explain(*failure).whole());
  slot.failure = failure;
  onChange(document_);
  client_.refresh(document_.uri);
}

std::exception_ptr CodeAnalyses::obstacle() const {
  const auto &folder = document_.folder();
  if (folder && !document_.path.empty() &&
      (isAssembly(document_.path) ? folder->inputs() || folder->isLoading()
                                  : document_.heat() || document_.isLoading()))
    return nullptr;
  const std::vector<Problem> problems = document_.problems();
  return std::make_exception_ptr(Error(problems.empty()
                                           ? "The file is in no folder of the workspace."
                                           : explain(problems.front()).whole()));
}

bool CodeAnalyses::isWorthStarting(const Analysis &analysis) const {
  if (isAssembly(document_.path))
    return true;
  const bool isOpen = !document_.version.is_null();
  return isOpen && document_.heat() && analysis.isWorthIt(*document_.heat()->heat);
}

} // namespace heatlens
