#pragma once

#include "indexer/support/progress.h"
#include "runner/tracing/perf_event.h"

namespace heatlens {

struct SamplingOptions {
  /// As perf names it. Empty for CPU time.
  std::string event;
  /// 0 for the usual one.
  unsigned frequency = 0;
  /// "fp", "dwarf", or "" for the best here.
  std::string callGraph;
  /// Records the last taken branches, in place of time.
  bool takesBranches = false;
  /// For branches that are traced in software: the most slowdown, in percent. 0 is no bound.
  double overhead = 0;
  /// Where there is no safe way to sample, threads may be stopped at any moment.
  bool mayInterrupt = false;

  bool isOfCpuTime() const;
};

/// What perf_event is to sample, and what each sample holds.
struct EventChoice {
  /// With ":u" if the kernel is left out.
  std::string name;
  perf_event_attr attribute = {};

  /// Its periods are nanoseconds of CPU time.
  bool isClock() const;
};

/// With the kernel, if this user may sample that. Throws if the event cannot be sampled here.
EventChoice chooseEvent(const SamplingOptions &options, const Progress &progress);

/// As openEvent(), on a CPU that may have several kinds of core.
Descriptor openEventOnAnyCore(perf_event_attr attribute, pid_t thread, int cpu);

} // namespace heatlens
