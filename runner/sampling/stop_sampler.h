#pragma once

#include "runner/sampling/stopped_mappings.h"
#include "runner/sampling/transcriber.h"
#include "runner/tracing/stops.h"
#include <mutex>

namespace heatlens {

/// Samples CPU time where perf_event is forbidden, by stopping each running thread for a moment.
class StopSampler : public StopHandler, public WatchHost {
public:
  StopSampler(unsigned frequency, MappedFiles &files, Transcriber &transcriber);

  /// What its samples hold.
  static perf_event_attr event();

  std::chrono::nanoseconds interval() override { return interval_; }
  void onStart(ThreadId id, bool isNewborn) override;
  void onStop(ThreadId id, std::chrono::nanoseconds cpuTime) override;
  void onGone(ThreadId id) override;

  bool hasSwitches() const override { return false; }
  std::vector<ThreadEvent> takeEvents(uint64_t time) override;
  void add(Watched watched) override;

private:
  /// Brings the names and mappings up to date, for a thread that is at `address`.
  void describe(const Origin &origin, uint64_t address);
  void noteName(const Origin &origin, bool isNewProgram);

  const std::chrono::nanoseconds interval_;
  MappedFiles &files_;
  Transcriber &transcriber_;
  /// For the transcriber, the files and all below, which the tracer and the watcher share.
  std::mutex mutex_;
  std::vector<ThreadEvent> events_;
  std::map<pid_t, StoppedMappings> processes_;
  /// By thread.
  std::map<pid_t, std::string> names_;
};

} // namespace heatlens
