// Some things can only be done from inside a process. So a thread that is about to run its first
// instruction is made to do a few system calls. Its registers and its signal mask are then put
// back. What the calls point to lies in the unused part of its stack.
#pragma once

#include "runner/tracing/machine.h"
#include "runner/tracing/tracer.h"

#include <deque>

namespace heatlens {

/// glibc's SIGSETXID. No program can block it or wait for it through glibc, and glibc's handler
/// returns at once if the signal is not its own.
constexpr int reservedSignal = 33;

class InjectedCalls {
public:
  /// For a thread in onBirth() or onExec(). Empty if it cannot or must not make calls for us.
  static std::optional<InjectedCalls> begin(Tracee &tracee);

  /// Returns the address of the copy.
  template <typename Value> uint64_t put(const Value &value) {
    return putBytes(&value, sizeof value);
  }
  int intAt(uint64_t address) const;

  void add(long number, std::vector<uint64_t> arguments);
  /// Unless the process handles reservedSignal, it will ignore it.
  void makeSignalHarmless();

  /// At first, and after each call's result. Returns false once the thread is its own again.
  bool goOn(Tracee &tracee);

private:
  struct Call {
    long number;
    std::vector<uint64_t> arguments;
  };

  uint64_t putBytes(const void *bytes, size_t size);

  pid_t thread_ = 0;
  ThreadRegisters registers_ = {};
  uint64_t signalMask_ = 0;
  uint64_t instruction_ = 0;
  uint64_t freeStack_ = 0;
  std::deque<Call> calls_;
};

} // namespace heatlens
