#pragma once

#include "runner/sampling/event_choice.h"
#include "runner/sampling/mapped_files.h"
#include "runner/tracing/stops.h"
#include "runner/waiting/wait_watcher.h"

namespace heatlens {

/// Samples a program into a perf.data, in the best way that this user has here.
class Recorder {
public:
  /// Throws, with the fix, if there is none. Nothing has run by then.
  Recorder(Subject subject, SamplingOptions options, MappedFiles &files, const Progress &progress);

  Sampler sampler() const;
  /// Why perf_event is not used, and what would allow it. Empty if it is used.
  const std::string &eventRefusal() const { return eventRefusal_; }

  struct Result {
    Observed observed;
    uint64_t samples = 0;
    uint64_t waits = 0;
    MappedFiles::Kept kept;
    /// Why the file is incomplete, or "". The program has run to its end all the same.
    std::string writeFailure;
  };
  /// `file` is open and empty.
  Result record(int file, const Circumstances &circumstances);

private:
  Observed observeWithWaits(const Circumstances &circumstances, Observer &sampler,
                            WatchHost &host) const;

  const Subject subject_;
  const SamplingOptions options_;
  MappedFiles &files_;
  const std::string eventRefusal_ = refusalOfEvents();
  const StopClock clock_;
  EventChoice event_;
};

} // namespace heatlens
