// Finds a program's misses and mispredictions where no counter of the hardware tells them.
//
// It stops a thread now and then, looks a long way ahead, and plays that through a model of this
// machine. The first part of each trace only warms the model's caches, which have missed all that
// ran since the last one.
#pragma once

#include "runner/sampling/stopped_mappings.h"
#include "runner/simulating/trace_tally.h"
#include "runner/tracing/stops.h"

namespace heatlens {

class SimulatingTracer : StopHandler {
public:
  /// `cpuTime` is about what the subject will use. Throws, with the fix, if it cannot trace here.
  SimulatingTracer(Subject subject, std::chrono::nanoseconds cpuTime, bool mayInterrupt);

  Observed record(const Circumstances &circumstances);
  /// Those that are not the system's.
  std::vector<SimulatedModule> modules();

private:
  std::chrono::nanoseconds interval() override;
  void onStop(ThreadId id, std::chrono::nanoseconds cpuTime) override;
  void onGone(ThreadId id) override { processes_.erase(id.thread); }
  /// Code that has had many stops gets ever fewer traces, which leaves time for the rest.
  double chanceOfTraceAt(uint64_t address);
  void traceFrom(ThreadId id, uint64_t start, double chance);
  void trace();

  const Subject subject_;
  const std::chrono::nanoseconds cpuTime_;
  const StopClock clock_;
  MappedFiles files_;
  std::map<pid_t, StoppedMappings> processes_;
  LookAhead ahead_;
  CoreModel core_;
  TraceTally tally_;
  llvm::DenseMap<uint64_t, uint32_t> stopsByStretch_;
  std::minstd_rand random_;
  std::chrono::duration<double> meanHeld_{};
  std::chrono::nanoseconds used_{};
};

} // namespace heatlens
