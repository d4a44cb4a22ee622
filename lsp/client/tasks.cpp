#include "lsp/client/tasks.h"

#include "indexer/index/index_file.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

using namespace std::chrono_literals;

template <typename Kind> bool holds(const std::exception_ptr &failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception &error) {
    return dynamic_cast<const Kind *>(&error);
  }
}

} // namespace

struct Task::State {
  Progress progress{[this](llvm::StringRef newActivity, double newFraction) {
    const std::lock_guard lock(mutex);
    activity = newActivity;
    fraction = newFraction;
  }};
  std::mutex mutex;
  std::string activity;
  double fraction = 0;

  // Only the main thread uses the rest.
  Tasks *owner = nullptr;
  /// Empty once it has a thread.
  Tasks::Work work;
  std::string token;
  std::string title;
  Tasks::OnFailure onFailure;
  bool isAbandoned = false;
  bool isFinished = false;
  bool showsProgress = false;
};

Task &Task::operator=(Task &&other) noexcept {
  const Task replaced = std::move(*this);
  state_ = std::move(other.state_);
  return *this;
}

Task::~Task() {
  if (!state_)
    return;
  state_->isAbandoned = true;
  state_->progress.cancel();
}

bool Task::isRunning() const { return state_ && !state_->isFinished; }

void Task::raiseTo(Priority priority) {
  if (!isRunning() || priority <= state_->progress.priority())
    return;
  state_->progress.setPriority(priority);
  state_->owner->admit();
}

Tasks::Tasks(EventLoop &loop, Rpc &rpc, Client &client) : loop_(loop), rpc_(rpc), client_(client) {
  rpc.onNotification("window/workDoneProgress/cancel", [this](const Json &params) {
    if (const auto task = running_.find(params.at("token")); task != running_.end())
      task->second->progress.cancel();
  });
}

Task Tasks::start(std::string title, Work work, OnFailure onFailure, Priority priority) {
  const auto state = std::make_shared<Task::State>();
  state->owner = this;
  state->work = std::move(work);
  state->token = text("heatlens/{0}", ++serial_);
  state->title = std::move(title);
  state->onFailure = std::move(onFailure);
  state->progress.setPriority(priority);
  queued_.push_back(state);
  admit();
  Task task;
  task.state_ = state;
  return task;
}

void Tasks::admit() {
  std::erase_if(queued_, [](const State &state) { return state->isAbandoned; });
  std::ranges::stable_sort(queued_, std::greater(),
                           [](const State &state) { return state->progress.priority(); });
  std::map<Priority::Tier, unsigned> threads;
  for (const auto &[token, state] : running_)
    ++threads[state->progress.priority().tier];
  for (const State &state : std::exchange(queued_, {})) {
    const Priority::Tier tier = state->progress.priority().tier;
    if (tier != Priority::Tier::Asked && threads[tier] > threadCount()) {
      queued_.push_back(state);
      continue;
    }
    ++threads[tier];
    launch(state);
  }
}

void Tasks::launch(const State &state) {
  running_[state->token] = state;
  loop_.inBackground([this, state, work = std::exchange(state->work, {})] {
    Then then;
    std::exception_ptr failure;
    try {
      state->progress.stopIfCancelled();
      then = work(state->progress);
    } catch (const std::exception &) {
      failure = std::current_exception();
    }
    loop_.post([this, state, then = std::move(then), failure = std::move(failure)] {
      finish(state, then, failure);
      admit();
    });
  });
  if (!state->title.empty() && client_.supports("/window/workDoneProgress"))
    loop_.after(200ms, [this, state] { beginProgress(state); });
}

void Tasks::startFor(const Reply &reply, std::string title, Work work) {
  const auto task = std::make_shared<Task>(start(
      std::move(title), std::move(work), [reply](const auto &failure) { reply.fail(failure); },
      latest(Priority::Tier::Asked)));
  reply.onCancel([task] { *task = {}; });
}

void Tasks::answer(const Reply &reply, std::string title,
                   std::function<Json(const Progress &)> work) {
  startFor(reply, std::move(title), [reply, work = std::move(work)](const Progress &progress) {
    // Writing and freeing a large answer on the main thread would hold up hovers.
    return [reply, result = serialize(work(progress))]() mutable {
      reply.withText(std::move(result));
    };
  });
}

void Tasks::discard(std::shared_ptr<const void> result) {
  if (result)
    loop_.inBackground([held = std::move(result)] {});
}

void Tasks::cancelAll() {
  queued_.clear();
  for (const auto &[token, state] : running_) {
    state->isAbandoned = true;
    state->progress.cancel();
  }
}

void Tasks::beginProgress(const State &state) {
  if (state->isFinished || state->isAbandoned)
    return;
  rpc_.request("window/workDoneProgress/create", {{"token", state->token}},
               [this, state](const Json &result) {
                 if (result.is_discarded())
                   return;
                 state->showsProgress = true;
                 sendProgress(*state, {{"kind", "begin"},
                                       {"title", printable(state->title)},
                                       {"cancellable", true},
                                       {"percentage", 0}});
                 state->isFinished ? sendProgress(*state, {{"kind", "end"}})
                                   : reportProgress(state);
               });
}

void Tasks::reportProgress(const State &state) {
  if (state->isFinished)
    return;
  const std::lock_guard lock(state->mutex);
  sendProgress(*state, {{"kind", "report"},
                        {"message", printable(state->activity)},
                        {"cancellable", true},
                        {"percentage", int(state->fraction * 100)}});
  loop_.after(250ms, [this, state] { reportProgress(state); });
}

void Tasks::sendProgress(const Task::State &state, Json value) {
  rpc_.notify("$/progress", {{"token", state.token}, {"value", std::move(value)}});
}

void Tasks::finish(const State &state, const Then &then, std::exception_ptr failure) {
  state->isFinished = true;
  running_.erase(state->token);
  if (state->showsProgress)
    sendProgress(*state, {{"kind", "end"}});
  if (state->isAbandoned)
    return;
  try {
    if (!failure)
      return then();
  } catch (const std::exception &) {
    failure = std::current_exception();
  }
  state->onFailure(failure);
  if (holds<DamagedCacheEntry>(failure))
    onDamagedCache();
}

Problem problemOf(const std::exception_ptr &failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Cancelled &) {
    return Problem::behind(Error("It was cancelled."));
  } catch (const std::exception &error) {
    return Problem::behind(error);
  }
}

} // namespace heatlens
