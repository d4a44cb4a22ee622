#include "indexer/recording/waits/accounts.h"

#include <algorithm>
#include <numeric>

namespace heatlens {
namespace {

StateTimes totalsAt(llvm::ArrayRef<Balance> balances, uint64_t time) {
  const Balance *next = std::ranges::upper_bound(balances, time, {}, &Balance::time);
  const Balance &before = next[-1];
  const Balance &after = next == balances.end() ? before : *next;
  const double progress =
      double(time - before.time) / double(std::max<uint64_t>(1, after.time - before.time));
  const auto between = [&](uint64_t Balance::*total) {
    return double(before.*total) + progress * double(after.*total - before.*total);
  };
  return {.running = between(&Balance::running),
          .woken = between(&Balance::woken),
          .waiting = between(&Balance::waiting)};
}

double edgesIn(const SeenWait &wait, TimeSpan span) {
  return double(wait.edges) / 2 * (span.contains(wait.sure.begin) + span.contains(wait.sure.end));
}

/// The most waiting that this much of sampled edges can stand for.
double mostSupportedBy(double edges, const ThreadLog &thread) {
  // Chance can hide a few looks' worth.
  constexpr double slack = 6e6;
  // With switches the amount is exact, and only its place is in doubt.
  return (thread.hasSwitches ? 4 : 2) * edges + slack;
}

llvm::ArrayRef<SeenWait> waitsIn(const ThreadLog &thread, TimeSpan span) {
  const llvm::ArrayRef<SeenWait> all = thread.waits;
  const auto endOf = [](const SeenWait &wait) { return wait.sure.end; };
  return llvm::ArrayRef(std::ranges::lower_bound(all, span.begin, {}, endOf), all.end())
      .take_while([&](const SeenWait &wait) { return wait.sure.begin < span.end; });
}

/// For each wait, the time that it stands for beyond its sure part.
std::vector<double> estimatesFor(llvm::ArrayRef<SeenWait> waits, const ThreadLog &thread,
                                 TimeSpan span) {
  std::vector<double> estimates;
  std::vector<size_t> glimpses;
  for (const auto &[position, wait] : llvm::enumerate(waits)) {
    estimates.push_back(edgesIn(wait, span));
    const bool hasLaterPart = position + 1 < waits.size() && waits[position + 1].goesOn;
    if (wait.sure.length() == 0 && !wait.goesOn && !hasLaterPart && wait.edges > 0)
      glimpses.push_back(position);
  }

  TimeSpan around = {span.begin, span.begin};
  double overdrawn = 0;
  for (const auto [order, position] : llvm::enumerate(glimpses)) {
    const uint64_t moment = waits[position].sure.begin;
    const bool isLast = order + 1 == glimpses.size();
    around = {around.end,
              isLast ? span.end : std::midpoint(moment, waits[glimpses[order + 1]].sure.begin)};
    double rest = timesOf(thread.balances, around).waiting - overdrawn;
    for (const SeenWait &other : waitsIn(thread, around))
      if (&other != &waits[position])
        rest -= double(other.sure.within(around).length()) + edgesIn(other, around);
    overdrawn = std::max(0.0, -rest);
    estimates[position] = std::clamp(rest, 0.0, mostSupportedBy(estimates[position], thread));
  }
  return estimates;
}

} // namespace

StateTimes timesOf(llvm::ArrayRef<Balance> balances, TimeSpan span) {
  span = span.within({balances.front().time, balances.back().time});
  if (span.length() == 0)
    return {};
  const StateTimes first = totalsAt(balances, span.begin);
  const StateTimes last = totalsAt(balances, span.end);
  StateTimes times;
  auto left = double(span.length());
  for (const auto state : {&StateTimes::running, &StateTimes::waiting, &StateTimes::woken}) {
    times.*state = std::clamp(last.*state - first.*state, 0.0, left);
    left -= times.*state;
  }
  times.preempted = left;
  return times;
}

Account accountOf(const ThreadLog &thread, TimeSpan span) {
  Account account = {timesOf(thread.balances, span)};
  const llvm::ArrayRef<SeenWait> waits = waitsIn(thread, span);
  const std::vector<double> estimates = estimatesFor(waits, thread, span);
  const double estimated = std::reduce(estimates.begin(), estimates.end());
  double sure = 0;
  double edges = 0;
  for (const SeenWait &wait : waits) {
    sure += double(wait.sure.within(span).length());
    edges += edgesIn(wait, span);
  }

  const double sureScale = std::min(1.0, account.waiting / std::max(1.0, sure));
  const double rest = std::max(0.0, account.waiting - sure);
  const double supported = std::min(rest, mostSupportedBy(edges, thread));
  const double estimateScale = estimated > 0 ? supported / estimated : 0;
  account.unseen = rest - estimated * estimateScale;

  // Without switches, time that a hypervisor took looks like waiting. No look finds that.
  double notOwn = thread.hasSwitches || thread.isHidden ? 0 : rest - supported;
  account.unseen = std::max(0.0, account.unseen - notOwn);
  for (const auto &[wait, estimate] : llvm::zip(waits, estimates)) {
    const double time =
        sureScale * double(wait.sure.within(span).length()) + estimateScale * estimate;
    if (wait.kind == WaitKind::Paused)
      notOwn += time;
    else if (time > 0)
      account.shares.push_back({&wait, time});
  }
  notOwn = std::min(notOwn, account.waiting);
  account.waiting -= notOwn;
  account.preempted += notOwn;
  return account;
}

llvm::ArrayRef<LoggedSample> samplesIn(const ThreadLog &thread, TimeSpan span) {
  const llvm::ArrayRef<LoggedSample> all = thread.samples;
  const auto at = [&](uint64_t time) {
    return std::ranges::lower_bound(all, time, {}, &LoggedSample::time);
  };
  return {at(span.begin), at(span.begin + span.length())};
}

// While any thread wants a core, the program gets on by the share of its wishes that are met.
RunTime timeOfRun(llvm::ArrayRef<ThreadLog> threads, TimeSpan run) {
  constexpr uint64_t steps = 100;
  double lost = 0;
  for (uint64_t step = 0; step < steps; ++step) {
    const TimeSpan span = run.part(step, steps);
    double running = 0;
    double queued = 0;
    for (const ThreadLog &thread : threads) {
      const StateTimes times = timesOf(thread.balances, span);
      running += times.running;
      queued += times.queued();
    }
    if (queued > 0)
      lost += std::min(double(span.length()), running + queued) * queued / (running + queued);
  }
  return {run.length(), uint64_t(lost)};
}

} // namespace heatlens
