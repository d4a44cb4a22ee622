#pragma once

#include "runner/child.h"
#include "runner/perf_record.h"
#include "runner/trace/trace_collector.h"
#include "runner/trace/visit.h"

#include "runner/process_tree.h"
#include <list>
#include <random>

namespace heatlens {

/// Samples branch traces of a program and all that it starts, where the hardware keeps none.
class BranchTracer {
public:
  /// Throws, with the fix, if it cannot trace here. The traces go into `set`.
  BranchTracer(const PerfRequest &request, StackSet &set, const Progress &progress);

  /// Returns how the program ended. Only for the main thread.
  Ending record();

private:
  using Clock = std::chrono::steady_clock;

  /// Samples the threads under `root` until `isOver`.
  void follow(pid_t root, llvm::function_ref<bool()> isOver);
  void startVisit(pid_t root);
  void serveVisits();
  void takeSample(const Visit &visit);
  Clock::duration nextPause(Clock::duration held);

  const PerfRequest request_;
  LookAhead ahead_;
  TraceCollector collector_;
  std::minstd_rand random_;
  pid_t child_ = 0;
  std::vector<ThreadId> threads_;
  size_t nextThread_ = 0;
  Clock::time_point nextListing_;
  std::list<Visit> visits_;
  /// It doubles each time that there are enough samples.
  double thinning_ = 1;
  double meanHeld_ = 0;
  size_t refusals_ = 0;
  bool wasAllowed_ = false;
};

} // namespace heatlens
