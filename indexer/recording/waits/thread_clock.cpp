#include "indexer/recording/waits/thread_clock.h"

#include <algorithm>

namespace heatlens {
namespace {

uint64_t excess(uint64_t value, uint64_t over) { return value - std::min(value, over); }

} // namespace

ThreadClock::ThreadClock(uint64_t birth, State state, bool hasSwitches)
    : balances{{birth}}, birth_(birth), state_(state), hasSwitches_(hasSwitches), now_{birth},
      lastKept_(birth) {}

void ThreadClock::advance(uint64_t time) {
  const uint64_t passed = excess(time, now_.time);
  now_.time += passed;
  if (state_ == State::Running)
    now_.running += passed;
  else if (state_ == State::Waiting)
    now_.waiting += passed;
}

void ThreadClock::switchTo(State state, uint64_t time) {
  const Balance before = now_;
  advance(time);
  state_ = state;
  keep(before);
}

void ThreadClock::read(const Totals &totals, bool isWaiting, uint64_t time) {
  const Balance before = now_;
  advance(time);
  if (hasSwitches_) {
    const uint64_t preempted = excess(now_.time - birth_, now_.running + now_.woken + now_.waiting);
    // While an idle core wakes up, the scheduler has the thread running and the records have it
    // waiting. It is queued. Both are only up to date while it waits.
    if (isWaiting && state_ == State::Waiting)
      wakingCores_ = std::max(wakingCores_, excess(totals.running, now_.running));
    const uint64_t found =
        std::min(now_.waiting, excess(totals.queued + wakingCores_, preempted + now_.woken));
    now_.woken += found;
    now_.waiting -= found;
  } else {
    now_.waiting = before.waiting;
    readWithoutSwitches(totals, isWaiting);
  }
  lastQueued_ = totals.queued;
  keep(before);
}

void ThreadClock::readWithoutSwitches(const Totals &totals, bool isWaiting) {
  // The scheduler adds up a running thread's time at each tick, and most kernels tick this often.
  constexpr uint64_t tick = 4'000'000;
  const uint64_t unexplained = excess(now_.time - birth_, totals.running + totals.queued);
  const uint64_t lag = isWaiting ? 0 : std::min(tick, excess(unexplained, now_.waiting));
  now_.running = totals.running + lag;
  now_.waiting = unexplained - lag;
  if (isWaiting || state_ == State::Waiting)
    now_.woken += excess(totals.queued, lastQueued_);
  state_ = isWaiting ? State::Waiting : State::Running;
}

void ThreadClock::keep(const Balance &before) {
  if (now_.time - lastKept_ < spacing)
    return;
  if (before.time > lastKept_ && now_.time - before.time >= spacing)
    balances.push_back(before);
  balances.push_back(now_);
  lastKept_ = now_.time;
}

void ThreadClock::end(uint64_t time) {
  const Balance before = now_;
  advance(time);
  keep(before);
  if (lastKept_ < now_.time)
    balances.push_back(now_);
}

void settle(std::vector<Balance> &balances) {
  for (size_t next = balances.size(); next-- > 1;)
    for (const auto total : {&Balance::time, &Balance::running, &Balance::woken, &Balance::waiting})
      balances[next - 1].*total = std::min(balances[next - 1].*total, balances[next].*total);
}

} // namespace heatlens
