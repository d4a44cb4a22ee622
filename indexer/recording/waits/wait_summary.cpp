#include "indexer/recording/waits/wait_summary.h"

#include "indexer/recording/waits/accounts.h"
#include "indexer/recording/waits/holders.h"

#include <cmath>

namespace heatlens {
namespace {

class Summarizer {
public:
  Summarizer(const WaitLog &log, WaitPlaces &places, LockNamer nameLock, StackSet &set)
      : log_(log), places_(places), nameLock_(nameLock), set_(set), out_(set.recording.waiting) {}

  void run() {
    const TimeSpan whole = log_.whole();
    out_.length = whole.length();
    out_.from = log_.chosen.begin - whole.begin;
    out_.to = log_.chosen.end - whole.begin;
    for (const ThreadLog &thread : log_.threads) {
      if (thread.life().length() == 0 && !out_.threads.empty())
        continue;
      ThreadLife &life = out_.threads.emplace_back(
          ThreadLife{thread.id, thread.name, places_.entryOf(thread), thread.isChosen});
      addSteps(thread, life);
      if (thread.isChosen)
        addAccount(thread, life);
    }
    for (auto [wait, tally] : llvm::zip(out_.waits, tallies_))
      wait.holders = byOwnPart(tally.holders());
    keepLongestStalls();
    for (const TimeSpan &run : log_.runs)
      out_.runs.push_back(timeOfRun(log_.threads, run));
  }

private:
  uint32_t keep(const std::vector<uint32_t> &stack) {
    const auto [known, isNew] = keptStacks_.try_emplace(stack, keptStacks_.size());
    if (isNew)
      set_.keptStacks.push_back(stack);
    return known->second;
  }

  const std::string &nameOf(const std::pair<uint32_t, uint64_t> &lock) {
    const auto [known, isNew] = lockNames_.try_emplace(lock);
    if (isNew && lock.first != none)
      known->second = nameLock_(lock.first, lock.second);
    return known->second;
  }

  /// An index in Waiting::waits.
  uint32_t entryFor(const ThreadLog &thread, const SeenWait &wait) {
    const WaitKind kind = places_.kindOf(wait);
    const bool isIdle = places_.isIdle(thread, wait);
    const std::string lock = kind == WaitKind::Lock ? nameOf(wait.lock) : "";
    const auto [known, isNew] =
        entries_.try_emplace({wait.stack, kind, isIdle, lock}, entries_.size());
    if (isNew) {
      const uint32_t stack = wait.stack == none ? none : keep(log_.stacks[wait.stack]);
      out_.waits.push_back({stack, kind, 0, isIdle, lock});
      tallies_.emplace_back(log_);
    }
    return known->second;
  }

  void addAccount(const ThreadLog &thread, ThreadLife &life) {
    const Account account = accountOf(thread, log_.chosen);
    life.running = uint64_t(account.running);
    life.queued = uint64_t(account.queued());
    life.waiting = uint64_t(account.waiting);
    life.kernel = kernelTimeOf(thread, life.running);
    if (account.unseen >= 1)
      out_.waits[entryFor(thread, {})].time += uint64_t(account.unseen);

    for (const auto &[wait, time] : account.shares) {
      const uint32_t index = entryFor(thread, *wait);
      RecordedWait &entry = out_.waits[index];
      entry.time += uint64_t(time);
      life.idle += entry.isIdle ? uint64_t(time) : 0;
      if (entry.kind == WaitKind::Lock || entry.kind == WaitKind::Join)
        tallies_[index].add(*wait, time);
      // A join lasts as long as the work, and says nothing of its own.
      if (!entry.isIdle && entry.kind != WaitKind::Join)
        addStall(*wait, index);
    }
  }

  uint64_t kernelTimeOf(const ThreadLog &thread, uint64_t running) const {
    double inKernel = 0;
    double all = 0;
    for (const LoggedSample &sample : samplesIn(thread, log_.chosen)) {
      all += double(sample.weight);
      inKernel += sample.isInKernel ? double(sample.weight) : 0;
    }
    if (set_.metric.leavesOutKernel && set_.metric.isTime())
      return running - std::min(running, uint64_t(all));
    return uint64_t(double(running) * inKernel / std::max(1.0, all));
  }

  void addStall(const SeenWait &wait, uint32_t entry) {
    const auto thread = uint32_t(out_.threads.size() - 1);
    const TimeSpan span = wait.sure.within(log_.chosen);
    if (wait.goesOn && !out_.stalls.empty() && out_.stalls.back().thread == thread &&
        out_.stalls.back().wait == entry)
      out_.stalls.back().length += span.length();
    else
      out_.stalls.push_back({thread, entry, span.begin - log_.whole().begin, span.length()});
  }

  void keepLongestStalls() {
    constexpr size_t mostStalls = 20;
    // Looks are too far apart to time a shorter one.
    constexpr uint64_t shortestStall = 5'000'000;
    std::erase_if(out_.stalls, [](const Stall &stall) { return stall.length < shortestStall; });
    std::ranges::stable_sort(out_.stalls, std::greater(), &Stall::length);
    out_.stalls.resize(std::min(out_.stalls.size(), mostStalls));
  }

  /// The rarest places are merged into one without a stack.
  std::vector<RecordedHolder> byOwnPart(llvm::ArrayRef<RecordedHolder> holders) {
    constexpr size_t mostPlaces = 100;
    std::map<std::pair<std::vector<uint32_t>, bool>, uint64_t> times;
    for (const RecordedHolder &holder : holders)
      times[{places_.ownPartOf(holder.stack), holder.isWaiting}] += holder.time;
    auto ranked = llvm::to_vector(llvm::make_pointer_range(times));
    std::ranges::stable_sort(ranked, std::greater(), [](auto *entry) { return entry->second; });
    std::vector<RecordedHolder> merged;
    for (const auto &[place, time] : llvm::make_pointee_range(ranked)) {
      if (merged.size() < mostPlaces)
        merged.push_back({keep(place.first), time, place.second});
      else if (merged.size() == mostPlaces)
        merged.push_back({none, time});
      else
        merged.back().time += time;
    }
    return merged;
  }

  double idleShareOf(const ThreadLog &thread, const Account &account, double otherwise) {
    double idle = 0;
    double seen = 0;
    for (const auto &[wait, time] : account.shares) {
      seen += time;
      idle += places_.isIdle(thread, *wait) ? time : 0;
    }
    return seen > 0 ? idle / seen : otherwise;
  }

  void addSteps(const ThreadLog &thread, ThreadLife &life) {
    const TimeSpan whole = log_.whole();
    const double usualIdleShare = idleShareOf(thread, accountOf(thread, whole), 0);
    for (uint32_t step = 0; step < Waiting::timelineSteps; ++step) {
      const TimeSpan span = whole.part(step, Waiting::timelineSteps);
      if (span.begin >= thread.life().end)
        break;
      if (span.end <= thread.life().begin) {
        life.firstStep = step + 1;
        continue;
      }
      const Account account = accountOf(thread, span);
      const double idle = account.waiting * idleShareOf(thread, account, usualIdleShare);
      for (const double time : {account.running, account.queued(), account.waiting - idle, idle})
        life.steps += char(std::lround(100 * time / double(std::max<uint64_t>(1, span.length()))));
    }
  }

  const WaitLog &log_;
  WaitPlaces &places_;
  const LockNamer nameLock_;
  StackSet &set_;
  Waiting &out_;
  std::map<std::vector<uint32_t>, uint32_t> keptStacks_;
  std::map<std::pair<uint32_t, uint64_t>, std::string> lockNames_;
  std::map<std::tuple<uint32_t, WaitKind, bool, std::string>, uint32_t> entries_;
  /// For each of Waiting::waits.
  std::vector<HolderTally> tallies_;
};

} // namespace

void summarizeWaits(const WaitLog &log, WaitPlaces &places, LockNamer nameLock, StackSet &set) {
  Summarizer(log, places, nameLock, set).run();
}

} // namespace heatlens
