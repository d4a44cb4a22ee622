#pragma once

#include "indexer/recording/stacks/stacks.h"

#include <set>

namespace heatlens {

/// Decides which samples of a perf recording count: by event, process and thread. Unless an event
/// is asked for, it is the first that has samples.
class SampleChoice {
public:
  struct Thread {
    std::string process;
    std::string id;
    std::string processName;
    std::string name;
  };

  SampleChoice(const RecordingOptions &options, StackSet &set) : options_(options), set_(set) {}

  /// Events are numbered in the order in which they are added.
  void addEvent(llvm::StringRef name, bool hasPeriods);
  size_t eventCount() const { return events_.size(); }

  /// Counts the sample if it is taken. If an earlier event turns out to have samples, those taken
  /// so far are dropped from the set.
  bool takes(uint32_t event, llvm::function_ref<Thread()> thread);

  /// Names the event in the set, and says what is left out. Throws if no sample was taken,
  /// unless `mayBeEmpty`.
  void finish(const std::string &recording, bool mayBeEmpty = false);

  bool isWanted(const Thread &thread) const;

private:
  /// "cpu_core/cycles/P" or "cycles:P".
  struct Event {
    std::string name;
    std::string unit;
    std::string base;
    std::string modifiers;
    bool hasPeriods = false;
    bool isWanted = false;
    /// The first event that counts the same thing, on another kind of core.
    uint32_t family = 0;
    uint64_t samples = 0;
  };

  static Event parse(llvm::StringRef name);
  bool isWanted(const Event &event) const;

  const RecordingOptions &options_;
  StackSet &set_;
  std::vector<Event> events_;
  uint32_t family_ = none;
  std::set<std::string> someThreads_;
};

Problem::Severity severityOfLoss(double share);
Problem lostSamplesProblem(uint64_t lost, uint64_t kept);

} // namespace heatlens
