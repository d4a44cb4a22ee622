#pragma once

#include "indexer/support/progress.h"
#include "lsp/client/client.h"

namespace heatlens {

/// Work in the background. Dropping or replacing this cancels it, and then none of its callbacks
/// runs, so they may refer to its owner.
class Task {
public:
  Task() = default;
  Task(Task &&) = default;
  Task &operator=(Task &&other) noexcept;
  ~Task();

  bool isRunning() const;
  /// Never lowers it.
  void raiseTo(Priority priority);

private:
  friend class Tasks;
  struct State;
  std::shared_ptr<State> state_;
};

/// Runs work off the main thread, and shows its progress in the editor if it takes a while. Work
/// that nobody waits for gets few threads, the most urgent first, so that there are threads left
/// for a request. The scheduler then shares out the cores among the jobs of all of them.
class Tasks {
public:
  /// Runs on the main thread, with the result that it has captured.
  using Then = std::function<void()>;
  using Work = std::function<Then(const Progress &)>;
  using OnFailure = std::function<void(const std::exception_ptr &)>;

  Tasks(EventLoop &loop, Rpc &rpc, Client &client);

  /// `onFailure` gets Cancelled if the user cancels. Without a title, no progress is shown.
  [[nodiscard]] Task start(std::string title, Work work, OnFailure onFailure, Priority priority);
  /// More recent than all that were given out before.
  Priority latest(Priority::Tier tier) { return {tier, ++recency_}; }
  /// Lasts as long as the request does. What it throws is the answer.
  void startFor(const Reply &reply, std::string title, Work work);
  void answer(const Reply &reply, std::string title, std::function<Json(const Progress &)> work);
  /// Frees a large result off the main thread.
  void discard(std::shared_ptr<const void> result);
  void cancelAll();

  /// Called when work ends because the cached index is damaged.
  std::function<void()> onDamagedCache;

private:
  friend class Task;
  using State = std::shared_ptr<Task::State>;
  void admit();
  void launch(const State &state);
  void beginProgress(const State &state);
  void reportProgress(const State &state);
  void sendProgress(const Task::State &state, Json value);
  void finish(const State &state, const Then &then, std::exception_ptr failure);

  EventLoop &loop_;
  Rpc &rpc_;
  Client &client_;
  std::map<std::string, State> running_;
  std::vector<State> queued_;
  uint64_t serial_ = 0;
  uint32_t recency_ = 0;
};

Problem problemOf(const std::exception_ptr &failure);

} // namespace heatlens
