#pragma once

#include "lsp/tasks.h"
#include "lsp/workspace/text.h"

namespace heatlens {

/// What was computed for an earlier text of a document, with the way to the lines of today's.
template <typename Result> struct Tracked {
  std::shared_ptr<const Result> result;
  std::shared_ptr<LineTracker> lines;

  explicit operator bool() const { return bool(result); }
  const Result *operator->() const { return result.get(); }
};

/// Slow work on a document's machine code. The last result stays until the next one is there.
/// Only for the main thread.
template <typename Result> class Analysis {
public:
  using Work = std::function<std::shared_ptr<const Result>(const Progress &)>;
  using Answer = std::function<void(const Tracked<Result> &)>;

  /// `onEnd` gets the message if the work failed, or else "".
  Analysis(Tasks &tasks, Text &text, std::function<void(const std::string &)> onEnd)
      : tasks_(tasks), text_(text), onEnd_(std::move(onEnd)) {}
  Analysis(const Analysis &) = delete;
  Analysis &operator=(const Analysis &) = delete;
  ~Analysis() { failWaiting(std::make_exception_ptr(Cancelled())); }

  const Tracked<Result> &current() const { return current_; }
  bool isRunning() const { return task_.isRunning(); }
  bool isAwaited() const {
    return llvm::any_of(waiting_, [](const auto &entry) { return entry.first.isPending(); });
  }

  void start(std::string title, Work work, Lane lane) {
    task_ = tasks_.start(
        std::move(title),
        [this, work = std::move(work)](const Progress &progress) {
          const std::shared_ptr<const Result> result = work(progress);
          return [this, result, keys = keysOfLines(result->code->content)] {
            replace({result, text_.track(keys)});
            for (const auto &[reply, answer] : std::exchange(waiting_, {}))
              reply.guard([&] { answer(current_); });
            onEnd_("");
          };
        },
        [this](const std::exception_ptr &failure) {
          replace({});
          failWaiting(failure);
          onEnd_(messageOf(failure));
        },
        lane);
  }
  void stop() { task_ = {}; }
  void forget() {
    stop();
    replace({});
  }
  void failWaiting(const std::exception_ptr &failure) {
    for (const auto &[reply, answer] : std::exchange(waiting_, {}))
      reply.fail(failure);
  }

  /// Returns false if the answer waits for work that the caller has to start.
  bool answerWhenReady(const Reply &reply, Answer answer) {
    if (current_ && !isRunning()) {
      answer(current_);
      return true;
    }
    std::erase_if(waiting_, [](const auto &entry) { return !entry.first.isPending(); });
    waiting_.emplace_back(reply, std::move(answer));
    return isRunning();
  }

private:
  void replace(Tracked<Result> next) {
    tasks_.discard(std::exchange(current_, std::move(next)).result);
  }

  Tasks &tasks_;
  Text &text_;
  const std::function<void(const std::string &)> onEnd_;
  Tracked<Result> current_;
  std::vector<std::pair<Reply, Answer>> waiting_;
  Task task_;
};

} // namespace heatlens
