// Works out what a stopped thread will do next, without letting it run. Its instructions are
// carried out on copies of its registers and memory, so nothing is ever written to the program:
// no breakpoint and no trap flag is there to harm it if heatlens dies. It also takes one stop for a
// whole trace, where stepping would take one for each branch.
#pragma once

#include "runner/lookahead/operation.h"
#include "runner/tracing/memory_copy.h"

#include <unordered_map>

namespace heatlens {

/// An instruction that has been carried out.
struct Step {
  const Operation &operation;
  /// The same for as long as this address has this instruction. They count up from 0.
  uint32_t id = 0;
  uint64_t address = 0;
  /// The memory that it loaded, or else stored to.
  uint64_t touched = 0;
  uint64_t next = 0;

  bool isTaken() const { return next != address + operation.size; }
};

/// For the thread that traces.
class LookAhead {
public:
  /// The thread is in a ptrace stop. Returns false if it is gone, or does not run 64-bit code.
  bool startAt(pid_t thread);

  /// Goes on while `goesOn` returns true. Returns false if it ends at what it cannot carry out.
  bool follow(llvm::function_ref<bool(const Step &)> goesOn);

  uint64_t programCounter() const { return programCounter_; }
  const NativeCpu::Registers &registers() const { return registers_; }
  /// In the order of Architecture::sampledRegisters.
  std::vector<uint64_t> sampledRegisters() const;
  std::optional<uint64_t> wordAt(uint64_t address) { return memory_.wordAt(address); }
  /// Each has cost a system call.
  size_t pagesCopied() const { return memory_.pageCount(); }
  unsigned instructionsInFlight() const { return decoder_.demands.instructionsInFlight(); }

private:
  struct Decoded {
    Operation operation;
    uint64_t address = 0;
    uint32_t id = 0;
    /// The last start at which its bytes were found unchanged.
    uint32_t checkedAt = 0;
    /// What followed it last, when it went straight on and when it did not.
    std::array<Decoded *, 2> successors = {};
  };

  Decoded *fetch();
  bool advance(const Operation &operation);
  bool carryOut(const Operation &operation);
  bool runNatively(const Operation &operation);
  bool moveString(const Operation &operation);
  uint64_t addressOf(const Operation::Address &address) const;
  std::optional<uint64_t> valueOf(const Operation &operation);
  bool push(std::optional<uint64_t> value);
  bool popInto(uint64_t &target);

  NativeCpu cpu_;
  NativeCpu::Registers &registers_ = cpu_.registers();
  OperationDecoder decoder_{cpu_};
  MemoryCopy memory_;
  /// By address, for all processes. The bytes tell whether one still holds.
  std::unordered_map<uint64_t, Decoded> decoded_;
  uint32_t decodings_ = 0;
  uint32_t starts_ = 0;
  uint64_t programCounter_ = 0;
  uint64_t touched_ = 0;
  std::array<uint64_t, 3> segmentBases_ = {};
};

} // namespace heatlens
