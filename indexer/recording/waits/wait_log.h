#pragma once

#include "indexer/profile/waiting.h"
#include "indexer/recording/waits/thread_clock.h"

/// The evidence of waits in a recording, whoever made it. Times are in the recording's clock.
namespace heatlens {

struct TimeSpan {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t length() const { return end - std::min(begin, end); }
  bool contains(uint64_t time) const { return begin <= time && time < end; }
  TimeSpan within(const TimeSpan &other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  /// One of `count` equal parts.
  TimeSpan part(uint64_t index, uint64_t count) const {
    const double each = double(length()) / double(count);
    return {begin + uint64_t(each * double(index)), begin + uint64_t(each * double(index + 1))};
  }
};

/// As Journal::Wait.
struct SeenWait {
  TimeSpan sure;
  uint64_t edges = 0;
  /// An index in WaitLog::stacks, or none.
  uint32_t stack = none;
  WaitKind kind = WaitKind::Other;
  /// It is a later part of the wait before it.
  bool goesOn = false;
  /// A module, and an offset as in Journal::Sighting.
  std::pair<uint32_t, uint64_t> lock = {none, 0};
  /// An index in WaitLog::threads.
  uint32_t holder = none;
  bool isHolderWaiting = false;
  uint32_t holderStack = none;
  uint64_t heldFrom = 0;
};

struct LoggedSample {
  uint64_t time = 0;
  uint64_t weight = 0;
  uint32_t stack = 0;
  bool isInKernel = false;
};

struct ThreadLog {
  uint32_t process = 0;
  uint32_t id = 0;
  std::string name;
  bool isChosen = false;
  /// As in Journal::Parting.
  bool isLeft = true;
  bool hasSwitches = false;
  bool isHidden = false;
  bool isInServer = false;
  bool isInClient = false;
  /// All in order. There is at least one balance, and they are settled.
  std::vector<Balance> balances;
  std::vector<SeenWait> waits;
  std::vector<LoggedSample> samples;

  TimeSpan life() const { return {balances.front().time, balances.back().time}; }
};

struct WaitLog {
  std::vector<ThreadLog> threads;
  /// Each as in StackSet::stacks.
  std::vector<std::vector<uint32_t>> stacks;
  /// At least one, if there are threads.
  std::vector<TimeSpan> runs;
  TimeSpan chosen;

  TimeSpan whole() const { return {runs.front().begin, runs.back().end}; }
};

} // namespace heatlens
