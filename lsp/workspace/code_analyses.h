#pragma once

#include "lsp/client/tasks.h"
#include "lsp/workspace/tracked.h"
#include "present/analysis.h"

#include <list>

namespace heatlens {

class Document;

using TrackedNotes = Tracked<CodeAnnotator, CompiledLine>;

/// Decides when each of analyses() runs for a document. They read the file on disk, and the last
/// result for a profile stays until the next is there. Only for the main thread.
class CodeAnalyses {
public:
  CodeAnalyses(Document &document, Tasks &tasks, Client &client);
  CodeAnalyses(const CodeAnalyses &) = delete;
  CodeAnalyses &operator=(const CodeAnalyses &) = delete;
  ~CodeAnalyses();

  /// Starts what the settings and the heat call for, or what a request waits for.
  void restart();
  /// Stops compiling, since the user is changing the source. The next save starts again.
  void edited();
  void forget();
  /// Puts its work before that of the documents that were looked at earlier.
  void lookedAt(uint32_t recency);

  /// The results that are there.
  std::vector<TrackedNotes> results() const;
  /// Null if it is not there.
  template <typename Notes> std::shared_ptr<const Notes> resultOf() {
    return std::static_pointer_cast<const Notes>(slotOf(Notes::analysis().name).current.result);
  }

  /// Starts the work if need be, also for cold code.
  template <typename Notes>
  void whenReady(const Reply &reply,
                 std::function<void(const Notes &, const LineMap<CompiledLine> &)> answer) {
    await(slotOf(Notes::analysis().name), reply,
          [answer = std::move(answer)](const TrackedNotes &notes) {
            answer(static_cast<const Notes &>(*notes.result), notes.lines);
          });
  }
  /// For a document without heat: waits for the first result. Returns false if none is coming.
  bool awaitFirst(const Reply &reply, const std::function<void()> &answer);

  std::vector<Problem> problems() const;

  /// Called when the results are others than before.
  std::function<void(const Document &)> onChange = [](const Document &) {};

private:
  using Answer = std::function<void(const TrackedNotes &)>;

  struct Slot {
    const Analysis &analysis;
    TrackedNotes current;
    std::vector<std::pair<Reply, Answer>> waiting;
    bool needsCompiler = false;
    /// The fingerprint of the profile that it last started on.
    uint64_t profile = 0;
    std::optional<Problem> failure;
    Task task;

    bool isAwaited() const;
    Priority::Tier tier() const;
    void failWaiting(const std::exception_ptr &reason);
  };

  Slot &slotOf(llvm::StringRef name);
  void await(Slot &slot, const Reply &reply, Answer answer);
  void start(Slot &slot);
  void replace(Slot &slot, TrackedNotes next);
  void ended(Slot &slot, const std::optional<Problem> &failure);
  /// Why the work cannot start, and will not by itself. Null if it can or will.
  std::exception_ptr obstacle() const;
  bool isWorthStarting(const Analysis &analysis) const;

  Document &document_;
  Tasks &tasks_;
  Client &client_;
  std::list<Slot> slots_;
  uint32_t recency_ = 0;
};

} // namespace heatlens
