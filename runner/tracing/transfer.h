#pragma once

#include "runner/tracing/machine.h"

#include <deque>

namespace heatlens {

/// A system call that moves all of its bytes unless a signal comes, and that has not moved them
/// yet. The rest is moved in steps, each a call for one piece of memory.
class Transfer {
public:
  /// `registers` are those of a thread on its way out of a call. Empty if that is done, or may
  /// return early by itself, as a read of a pipe or of a datagram does.
  static std::optional<Transfer> ifCutShort(pid_t thread, const ThreadRegisters &registers);

  ThreadRegisters nextStep() const;
  /// Counts a step's result. Returns whether that step was whole, and more remains.
  bool goesOnAfter(int64_t result);
  /// The registers as the call left them, but with all bytes counted in the result.
  ThreadRegisters outcome() const { return outcome_; }

  struct Step {
    long call = 0;
    std::array<uint64_t, 6> arguments = {};
    uint64_t bytes = 0;
  };

private:
  Transfer(const ThreadRegisters &outcome, std::deque<Step> steps)
      : outcome_(outcome), steps_(std::move(steps)) {}

  ThreadRegisters outcome_;
  std::deque<Step> steps_;
};

} // namespace heatlens
