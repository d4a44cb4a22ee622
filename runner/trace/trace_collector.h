#pragma once

#include "indexer/recording/perf/unwinder.h"
#include "indexer/recording/stacks.h"
#include "runner/trace/look_ahead.h"
#include <future>

namespace heatlens {

/// Turns traces into the branch stacks that a recording of the hardware's records would give.
class TraceCollector {
public:
  TraceCollector(StackSet &set, const Progress &progress);

  /// Takes the trace and the stack at its end, while the thread is still stopped.
  void capture(pid_t process, pid_t thread, LookAhead &ahead);
  /// Does the rest, which need not hold the thread up.
  void digest();
  /// Reads a program's tables for unwinding before they are needed.
  void expect(const std::string &program);

  size_t size() const { return traces_.size(); }
  /// Drops every other trace, so that later ones can come half as often and weigh the same.
  void thin();
  /// Moves the traces into the set.
  void finish();

private:
  using Clock = std::chrono::steady_clock;
  struct Mappings {
    perf::AddressSpace space;
    std::string text;
    Clock::time_point nextReading;
  };

  void readMappings(pid_t thread, Mappings &mappings);
  uint32_t moduleAt(const std::string &path, uint64_t inode);
  /// Null while it is being read. Until then, stacks end in the module.
  const UnwindTable *tableOf(uint32_t module);
  uint32_t idOf(uint64_t address, bool isReturn);

  StackSet &set_;
  const Progress &progress_;
  std::map<pid_t, Mappings> processes_;
  std::map<std::pair<std::string, uint64_t>, uint32_t> modules_;
  std::map<uint32_t, std::shared_future<UnwindTable>> tables_;
  boost::unordered_flat_map<std::tuple<uint32_t, uint64_t, bool>, uint32_t> addresses_;
  std::vector<std::vector<uint32_t>> traces_;

  // The last capture.
  perf::AddressSpace *space_ = nullptr;
  std::vector<TakenBranch> branches_;
  std::vector<uint64_t> callers_;
};

} // namespace heatlens
