#pragma once

#include "runner/branches/trace_collector.h"
#include "runner/sampling/event_choice.h"
#include "runner/simulating/core_model.h"
#include "runner/tracing/stops.h"

#include <random>

namespace heatlens {

/// Samples branch traces of a program and all that it starts, where the hardware keeps none.
class BranchTracer : StopHandler {
public:
  /// Throws, with the fix, if it cannot trace here. The traces go into `set`.
  BranchTracer(Subject subject, SamplingOptions options, MappedFiles &files, StackSet &set);

  Sampler sampler() const { return samplerOf(clock_); }
  Observed record(const Circumstances &circumstances);

private:
  std::chrono::nanoseconds interval() override;
  void onStop(ThreadId id, std::chrono::nanoseconds cpuTime) override;
  void onGone(ThreadId id) override { collector_.forget(id); }
  /// Empty if this stop is to count for nothing.
  std::vector<TakenBranch> trace();

  const Subject subject_;
  const SamplingOptions options_;
  const StopClock clock_;
  MappedFiles &files_;
  LookAhead ahead_;
  CoreModel core_{MachineCosts::ofThisMachine(), ahead_.instructionsInFlight()};
  TraceCollector collector_;
  std::minstd_rand random_;
  /// It doubles each time that there are enough samples.
  unsigned thinning_ = 1;
  /// For how long a sample holds its thread up. 0 before the first.
  std::chrono::duration<double> meanHeld_{};
};

} // namespace heatlens
