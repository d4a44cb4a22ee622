#pragma once

#include "indexer/recording/stacks/stacks.h"
#include "runner/lookahead/look_ahead.h"
#include "runner/sampling/stopped_mappings.h"

namespace heatlens {

struct TakenBranch {
  uint64_t from = 0;
  uint64_t to = 0;
};

/// Turns traces into the branch stacks that a recording of the hardware's records would give.
class TraceCollector {
public:
  TraceCollector(MappedFiles &files, StackSet &set) : files_(files), set_(set) {}

  /// Takes the trace and the stack at its end, while the thread is still stopped. The earliest
  /// branch comes first.
  void capture(ThreadId id, llvm::ArrayRef<TakenBranch> branches, LookAhead &ahead);
  /// For a thread that has ended or called exec.
  void forget(ThreadId id) { processes_.erase(id.thread); }

  size_t size() const { return traces_.size(); }
  /// Drops every other trace, so that later ones can come half as often and weigh the same.
  void thin();
  /// Moves the traces into the set.
  void finish();

private:
  uint32_t idOf(perf::AddressSpace &space, uint64_t address, bool isReturn);

  MappedFiles &files_;
  StackSet &set_;
  std::map<pid_t, StoppedMappings> processes_;
  boost::unordered_flat_map<std::tuple<uint32_t, uint64_t, bool>, uint32_t> addresses_;
  std::vector<std::vector<uint32_t>> traces_;
};

/// Writes the set's branch stacks as a perf.data. `file` is open and empty. Returns why that
/// failed, or "".
std::string writeTraces(const StackSet &set, int file);

} // namespace heatlens
