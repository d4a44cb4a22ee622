#pragma once

#include "runner/sampling/stopped_mappings.h"
#include "runner/sampling/transcriber.h"
#include "runner/tracing/stops.h"

namespace heatlens {

/// Samples CPU time where perf_event is forbidden, by stopping each running thread for a moment.
class StopSampler : public StopHandler {
public:
  StopSampler(unsigned frequency, MappedFiles &files, Transcriber &transcriber);

  /// What its samples hold.
  static perf_event_attr event();

  std::chrono::nanoseconds interval() override { return interval_; }
  void onStop(ThreadId id, std::chrono::nanoseconds cpuTime) override;
  void onGone(ThreadId id) override;

private:
  void noteName(const Origin &origin, bool isNewProgram);

  const std::chrono::nanoseconds interval_;
  MappedFiles &files_;
  Transcriber &transcriber_;
  std::map<pid_t, StoppedMappings> processes_;
  /// By thread.
  std::map<pid_t, std::string> names_;
};

} // namespace heatlens
