#include "indexer/jobs/scheduler.h"

#include "indexer/support/cores.h"
#include "indexer/support/memory_limit.h"

#include <algorithm>

namespace heatlens {
namespace {

/// Priorities and cancellations change with no signal.
constexpr std::chrono::milliseconds recheckInterval(10);

unsigned mostStarted(unsigned cores, Priority::Tier tier) {
  return std::array{cores, cores + (cores + 1) / 2, 2 * cores + (cores + 1) / 2}[size_t(tier)];
}

} // namespace

Scheduler &Scheduler::ofProcess() {
  static Scheduler scheduler(coreCount(), usableMemory() / 2);
  return scheduler;
}

bool Scheduler::grants(Turn &asking) {
  if (!asking.needs_.usesCore)
    return true;

  std::vector<std::pair<Priority, const Turn *>> queue;
  unsigned started = 0;
  uint64_t held = 0;
  for (const Turn *turn : turns_) {
    if (!turn->needs_.usesCore)
      continue;
    queue.emplace_back(turn->progress_.priority(), turn);
    started += turn->hasStarted_;
    held += turn->hasStarted_ ? turn->needs_.bytes : 0;
  }
  std::ranges::stable_sort(queue, std::greater(), [](const auto &entry) {
    return std::pair(entry.first, entry.second->hasStarted_);
  });

  unsigned running = 0;
  for (const auto &[priority, turn] : queue) {
    if (!turn->hasStarted_) {
      // Work that needs more than there is runs alone.
      const bool fits = started == 0 || held + turn->needs_.bytes <= bytes_;
      if (!fits || started >= mostStarted(cores_, priority.tier))
        continue;
      ++started;
      held += turn->needs_.bytes;
    }
    if (turn == &asking) {
      asking.hasStarted_ = true;
      return true;
    }
    if (++running == cores_)
      break;
  }
  return false;
}

Scheduler::Turn::Turn(Scheduler &scheduler, Needs needs, const Progress &progress)
    : scheduler_(scheduler), needs_(needs), progress_(progress) {
  const std::lock_guard lock(scheduler_.mutex_);
  scheduler_.turns_.push_back(this);
}

Scheduler::Turn::~Turn() {
  const std::lock_guard lock(scheduler_.mutex_);
  std::erase(scheduler_.turns_, this);
  scheduler_.turnEnded_.notify_all();
}

bool Scheduler::Turn::mayRun() {
  const std::lock_guard lock(scheduler_.mutex_);
  return scheduler_.grants(*this);
}

void Scheduler::Turn::wait() {
  std::unique_lock lock(scheduler_.mutex_);
  progress_.stopIfCancelled();
  while (!scheduler_.grants(*this)) {
    scheduler_.turnEnded_.wait_for(lock, recheckInterval);
    progress_.stopIfCancelled();
  }
}

} // namespace heatlens
