#include "runner/waiting/wait_watcher.h"

#include "indexer/support/cores.h"
#include "runner/run/scheduling.h"

namespace heatlens {
namespace {

using namespace std::chrono_literals;
using State = ThreadClock::State;

constexpr uint64_t millisecond = 1'000'000;
/// Up to this many, every thread gets every look.
constexpr size_t fewThreads = 16;

std::chrono::nanoseconds ownCpuTime() {
  timespec time = {};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

} // namespace

void WaitWatcher::begin(pid_t process) {
  sampler_.begin(process);
  hasSwitches_ = host_.hasSwitches();
  if (isAttached_)
    for (const ThreadId &id : threadsUnder(process))
      add(id, std::nullopt);
  stopping_ = {};
  watching_ = std::async(std::launch::async, [this] { watch(); });
}

void WaitWatcher::stop() {
  if (!watching_.valid())
    return;
  stopping_.set_value();
  watching_.wait();
}

void WaitWatcher::end() {
  stop();
  std::future<void> watched = std::move(watching_);
  sampler_.end();
  watched.get();
}

void WaitWatcher::watch() {
  constexpr std::chrono::nanoseconds shortestPause = 2ms;
  constexpr std::chrono::nanoseconds longestPause = 50ms;
  constexpr int restsForEachLook = 50;
  // A pause that followed the last round's cost would make some waits seem longer than others.
  constexpr int roundsInAverage = 32;
  askForShortTurns();
  const std::future<void> stopping = stopping_.get_future();
  std::chrono::nanoseconds cost = {};
  CoreAvoider avoider;
  std::uniform_real_distribution jitter(0.5, 1.5);
  while (stopping.wait_for(std::clamp(restsForEachLook * cost, shortestPause, longestPause) *
                           jitter(random_)) == std::future_status::timeout) {
    avoider.update();
    cost += (round(/*isLast=*/false) - cost) / roundsInAverage;
  }
  round(/*isLast=*/true);
}

std::chrono::nanoseconds WaitWatcher::round(bool isLast) {
  // With no core free, a look also throws a thread off its core, perhaps while that holds a lock.
  constexpr int costOfDisplacing = 3;
  static const size_t cores = coreCount();
  for (const ThreadEvent &event : host_.takeEvents(nanosecondsNow()))
    take(event);

  const std::chrono::nanoseconds start = ownCpuTime();
  const uint64_t now = nanosecondsNow();
  copied_ = 0;
  for (auto &[id, thread] : threads_)
    if (hasSwitches_)
      lookWithSwitches(thread, now);
    else if (isLast || !mayRest(thread, now))
      lookWithoutSwitches(thread, now);
  for (auto &[id, thread] : threads_)
    if (thread.wait && thread.lastLook == now)
      followHolder(thread, now);
  const auto wantsCore = [](const auto &entry) { return !entry.second.wait; };
  const bool areCoresFull = size_t(llvm::count_if(threads_, wantsCore)) >= cores;
  const std::chrono::nanoseconds cost =
      (ownCpuTime() - start) * (areCoresFull ? costOfDisplacing : 1);
  for (const auto &[id, thread] : threads_)
    if (thread.wait && thread.isWaitForEvents)
      checkSockets(thread.id.process, now);

  for (auto next = threads_.begin(); next != threads_.end();) {
    Thread &thread = next->second;
    const bool isOver = isLast || thread.probe.isGone();
    if (isOver)
      part(thread, now, /*isLeft=*/!thread.probe.isGone());
    else
      writeBalances(thread);
    next = isOver ? threads_.erase(next) : std::next(next);
  }
  lastRound_ = now;
  found_.time = now;
  host_.add(std::exchange(found_, {}));
  return cost;
}

void WaitWatcher::take(const ThreadEvent &event) {
  using enum ThreadEvent::Kind;
  if (event.kind == SwitchesLost) {
    hasSwitches_ = false;
    for (auto &[id, thread] : threads_)
      thread.clock.forgetSwitches();
    return;
  }
  if (event.kind == Born || event.kind == Found || event.kind == SwitchedIn)
    add(event.id, event.kind == Born ? std::optional(event.time) : std::nullopt);
  const auto found = threads_.find(event.id.thread);
  if (found == threads_.end() || event.kind == Born || event.kind == Found)
    return;
  Thread &thread = found->second;
  if (event.kind == Ended) {
    part(thread, event.time, /*isLeft=*/false);
    threads_.erase(found);
  } else if (!hasSwitches_) {
    thread.stillSince = event.time;
  } else if (event.kind == SwitchedIn) {
    thread.resumed = thread.resumed.value_or(event.time);
    thread.clock.switchTo(State::Running, event.time);
  } else {
    thread.lastBlocked = event.time;
    thread.clock.switchTo(event.kind == Blocked ? State::Waiting : State::Preempted, event.time);
  }
}

void WaitWatcher::add(ThreadId id, std::optional<uint64_t> birth) {
  if (threads_.contains(id.thread))
    return;
  ThreadProbe probe(id);
  const uint64_t start = birth.value_or(nanosecondsNow());
  const State state = birth                  ? State::Preempted
                      : probe.state() == 'R' ? State::Running
                                             : State::Waiting;
  const ThreadProbe::Counts first =
      birth ? ThreadProbe::Counts() : probe.counts().value_or(ThreadProbe::Counts());
  threads_.emplace(id.thread, Thread{.id = id,
                                     .index = threadCount_++,
                                     .probe = std::move(probe),
                                     .clock = {start, state, hasSwitches_},
                                     .first = first,
                                     .last = first,
                                     .lastLook = start,
                                     .stillSince = start,
                                     .lastBlocked = start});
  found_.journal.threads.push_back({uint32_t(id.process), uint32_t(id.thread)});
}

void WaitWatcher::lookWithSwitches(Thread &thread, uint64_t now) {
  constexpr uint64_t longestUnread = 10 * millisecond;
  const std::optional<uint64_t> resumed = std::exchange(thread.resumed, std::nullopt);
  const bool isStill = thread.clock.state() == State::Waiting && !resumed;
  if (isStill && thread.wait) {
    thread.wait->to = now;
  } else if (!isStill || !thread.probe.isHidden()) {
    // The records are some microseconds old, which is as long as some waits.
    const bool mayWait = resumed || thread.clock.state() == State::Waiting;
    const uint64_t wokenBefore = thread.clock.balance().woken;
    std::optional<BlockedCall> call;
    if (thread.wait || mayWait || now > thread.lastReading + longestUnread) {
      const std::optional<ThreadProbe::Counts> counts = thread.probe.counts();
      call = mayWait ? thread.probe.blockedCall() : std::nullopt;
      // The clock stays where the records have left it, since later ones are still to come.
      readClock(thread, counts, call.has_value(), lastRound_);
    }
    if (thread.wait && resumed) {
      const uint64_t woke = *resumed - (thread.clock.balance().woken - wokenBefore);
      thread.wait->to = std::clamp(woke, thread.wait->from, thread.wait->to);
    }
    endWait(thread, now);
    if (call)
      beginWait(thread, *call, now);
  }
  thread.lastLook = now;
}

void WaitWatcher::lookWithoutSwitches(Thread &thread, uint64_t now) {
  const std::optional<ThreadProbe::Counts> counts = thread.probe.counts();
  const uint64_t counted = nanosecondsNow();
  const std::optional<BlockedCall> call = thread.probe.blockedCall();
  if (thread.probe.isGone())
    return;
  const bool hasRun = readClock(thread, counts, call.has_value(), counted);
  if (hasRun || !(call || thread.probe.isHidden()))
    thread.stillSince = now;
  const bool isSameWait = call && thread.wait && !hasRun &&
                          call->stackPointer == thread.call.stackPointer &&
                          call->arguments == thread.call.arguments;
  if (isSameWait)
    thread.wait->to = now;
  else
    endWait(thread, now);
  if (call && !isSameWait)
    beginWait(thread, *call, now);
  thread.lastLook = now;
}

bool WaitWatcher::mayRest(const Thread &thread, uint64_t now) const {
  // So the end of a wait is known to a small part of its length.
  constexpr uint64_t stillnessForEachRest = 16;
  constexpr uint64_t longestRest = 500 * millisecond;
  const uint64_t stillness = thread.lastLook - std::min(thread.lastLook, thread.stillSince);
  return threads_.size() > fewThreads &&
         now < thread.lastLook + std::min(longestRest, stillness / stillnessForEachRest);
}

bool WaitWatcher::readClock(Thread &thread, const std::optional<ThreadProbe::Counts> &counts,
                            bool isWaiting, uint64_t now) {
  thread.clock.spacing = 5 * millisecond * (1 + threads_.size() / fewThreads);
  thread.lastReading = now;
  if (!counts) {
    if (!hasSwitches_)
      thread.clock.switchTo(isWaiting ? State::Waiting : State::Running, now);
    // No record tells of a thread that ends as it is found, or that takes another id by exec.
    else if (thread.last.turns > 0)
      thread.probe.blockedCall();
    return false;
  }
  const auto since = [&](uint64_t ThreadClock::Totals::*total) {
    return (*counts).*total - std::min((*counts).*total, thread.first.*total);
  };
  thread.clock.read({since(&ThreadClock::Totals::running), since(&ThreadClock::Totals::queued)},
                    isWaiting, now);
  return std::exchange(thread.last, *counts).turns != counts->turns;
}

void WaitWatcher::beginWait(Thread &thread, const BlockedCall &call, uint64_t now) {
  std::string stack = thread.probe.topOfStack(call.stackPointer);
  // If it got a core meanwhile, the copy can show its next call in place of the one that waited.
  if (thread.probe.counts().value_or(thread.last).turns != thread.last.turns)
    return;
  thread.call = call;
  thread.isWaitNew = true;
  thread.isPaused = !host_.hasSwitches() && thread.probe.state() == 't';
  thread.wait = {.thread = thread.index,
                 .sighting = sightingCount_++,
                 .from = now,
                 .to = now,
                 .edges = (now - std::min(now, thread.lastLook)) / 2,
                 .heldFrom = hasSwitches_ ? thread.lastBlocked : now};
  if (thread.isPaused)
    found_.parked.push_back({thread.id, call, {WaitKind::Paused}});
  else
    found_.parked.push_back({thread.id, call, awaitedOf(thread), std::move(stack)});
  const WaitKind kind = found_.parked.back().awaited.kind;
  thread.isWaitForEvents = kind == WaitKind::Listening || kind == WaitKind::Poll;
}

void WaitWatcher::endWait(Thread &thread, uint64_t now) {
  if (!thread.wait)
    return;
  thread.wait->edges += (now - std::min(now, thread.lastLook)) / 2;
  found_.journal.waits.push_back(*std::exchange(thread.wait, std::nullopt));
}

WaitWatcher::Thread *WaitWatcher::threadKnownAs(pid_t ownId, Thread &asker) {
  const pid_t process = asker.id.process;
  std::optional<bool> &isInContainer = processes_[process].isInContainer;
  if (!isInContainer)
    isInContainer = asker.probe.ownId() != asker.id.thread;
  const auto hasId = [&](auto &entry) {
    return entry.second.id.process == process && entry.second.probe.ownId() == ownId;
  };
  const auto found = *isInContainer ? llvm::find_if(threads_, hasId) : threads_.find(ownId);
  const bool isSibling =
      found != threads_.end() && &found->second != &asker && found->second.id.process == process;
  return isSibling ? &found->second : nullptr;
}

Awaited WaitWatcher::awaitedOf(Thread &thread) {
  if (std::exchange(copied_, thread.id.process) != thread.id.process)
    memory_.startOver(thread.id.thread);
  return awaitedBy(thread.call, memory_,
                   [&](pid_t id) { return id > 0 && threadKnownAs(id, thread); });
}

void WaitWatcher::followHolder(Thread &thread, uint64_t now) {
  const pid_t holderId = awaitedOf(thread).holder;
  const Thread *holder = holderId ? threadKnownAs(holderId, thread) : nullptr;
  const uint32_t index = holder ? holder->index : none;
  const uint32_t sighting =
      holder && holder->wait && !holder->isPaused ? holder->wait->sighting : none;
  Journal::Wait &wait = *thread.wait;
  const bool hasMoved = wait.holder != index || wait.holderSighting != sighting;
  if (!std::exchange(thread.isWaitNew, false) && hasMoved) {
    wait.to = std::clamp(std::midpoint(lastRound_, now), wait.from, now);
    found_.journal.waits.push_back(wait);
    wait = {.thread = wait.thread, .sighting = wait.sighting, .from = wait.to, .to = now};
    wait.heldFrom = now;
  }
  wait.holder = index;
  wait.holderSighting = sighting;
}

void WaitWatcher::checkSockets(pid_t id, uint64_t now) {
  Process &process = processes_[id];
  if (process.role == SocketRole::Server || now < process.nextCheck)
    return;
  process.role = std::max(process.role, socketRoleOf(id));
  // The kernel's tables of sockets take milliseconds to read.
  process.pause = std::max(50 * millisecond, 2 * process.pause);
  process.nextCheck = now + process.pause;
}

void WaitWatcher::writeBalances(Thread &thread) {
  for (const Balance &balance : thread.clock.balances)
    found_.journal.readings.push_back({thread.index, balance});
  thread.clock.balances.clear();
}

void WaitWatcher::part(Thread &thread, uint64_t time, bool isLeft) {
  endWait(thread, time);
  thread.clock.end(time);
  writeBalances(thread);
  const auto process = processes_.find(thread.id.process);
  const SocketRole role = process == processes_.end() ? SocketRole::Unknown : process->second.role;
  found_.journal.partings.push_back({.thread = thread.index,
                                     .isLeft = isLeft,
                                     .hasSwitches = thread.clock.hasSwitches(),
                                     .isHidden = thread.probe.isHidden(),
                                     .isInServer = role == SocketRole::Server,
                                     .isInClient = role == SocketRole::Client});
  processes_.erase(thread.id.thread);
}

} // namespace heatlens
