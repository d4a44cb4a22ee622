// Works out what a stopped thread will do next, without letting it run. Its instructions are
// carried out on copies of its registers and memory, so nothing is ever written to the program:
// no breakpoint and no trap flag is there to harm it if heatlens dies. It also takes one stop for a
// whole trace, where stepping would take one for each branch.
#pragma once

#include "runner/branches/operation.h"
#include "runner/tracing/memory_copy.h"

namespace heatlens {

struct TakenBranch {
  uint64_t from = 0;
  uint64_t to = 0;
};

/// For the thread that traces.
class LookAhead {
public:
  /// The thread is in a ptrace stop. Returns false if it is gone, or does not run 64-bit code.
  bool startAt(pid_t thread);

  /// Goes on for about as long as `duration` simple instructions take, to a taken branch, and
  /// through `leastBranches` of them. It ends early at what it cannot carry out. Threads stop and
  /// traces end at slow instructions, so the trace is moved on by `shift` branches.
  void trace(uint64_t duration, size_t leastBranches, size_t shift);
  /// One instruction. Returns false if it cannot be carried out.
  bool step();

  /// The earliest comes first.
  llvm::ArrayRef<TakenBranch> branches() const { return branches_; }
  uint64_t programCounter() const { return programCounter_; }
  const NativeCpu::Registers &registers() const { return registers_; }
  /// In the order of Architecture::sampledRegisters.
  std::vector<uint64_t> sampledRegisters() const;
  std::optional<uint64_t> wordAt(uint64_t address) { return memory_.wordAt(address); }

private:
  bool advance();
  const Operation &fetch();
  bool carryOut(const Operation &operation);
  bool runNatively(const Operation &operation);
  bool moveString(const Operation &operation);
  uint64_t addressOf(const Operation::Address &address) const;
  std::optional<uint64_t> valueOf(const Operation &operation);
  bool push(std::optional<uint64_t> value);
  bool popInto(uint64_t &target);

  NativeCpu cpu_;
  NativeCpu::Registers &registers_ = NativeCpu::registers();
  OperationDecoder decoder_{cpu_};
  MemoryCopy memory_;
  /// By address, for all processes. The bytes tell whether one still holds.
  boost::unordered_flat_map<uint64_t, Operation> operations_;
  uint64_t programCounter_ = 0;
  std::array<uint64_t, 3> segmentBases_ = {};
  uint64_t elapsed_ = 0;
  std::vector<TakenBranch> branches_;
};

} // namespace heatlens
