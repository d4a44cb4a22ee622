// All that running and sampling a program needs to know about the architecture. Threads can only be
// stopped for samples on x86-64; the kernel's own samples are unwound on AArch64 too.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <sys/types.h>

#include <array>
#include <optional>

namespace heatlens {

struct Architecture {
  /// As uname gives it.
  llvm::StringRef name;
  /// The registers that unwinding needs, as perf_event's mask. 0 if stacks cannot be unwound.
  uint64_t sampledRegisters = 0;
  /// Where the stack pointer is among those.
  size_t stackPointerIndex = 0;
  /// AUDIT_ARCH_*, which tells the numbering of system calls.
  uint32_t callNumbering = 0;
  /// Whether ThreadRegisters works here.
  bool canStopThreads = false;
  /// The instruction that makes a system call.
  llvm::StringRef systemCallCode;

  /// The frame pointer, the stack pointer and the program counter, as bits of that mask. They rise.
  std::array<unsigned, 3> frameBits = {};

  static const Architecture &host();

  /// Where the call that ends with `code`, at `returnAddress`, goes. Empty if the instruction does
  /// not say, as when it calls through a pointer.
  std::optional<uint64_t> targetOfCall(llvm::StringRef code, uint64_t returnAddress) const;
  /// Whether a function may end by jumping to another. `code` is at `address`, and
  /// `isOtherFunction` says whether an address is the start of one.
  bool mayTailCall(llvm::StringRef code, uint64_t address,
                   llvm::function_ref<bool(uint64_t)> isOtherFunction) const;
};

/// Those of a stopped x86-64 thread, in the kernel's layout. The system's own struct only has these
/// fields on that architecture.
struct ThreadRegisters {
  uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi;
  /// The number of the system call that it is in, or -1.
  int64_t systemCall;
  uint64_t rip, cs, flags, rsp, ss, fsBase, gsBase, ds, es, fs, gs;

  /// Empty if it is gone, runs 32-bit code, or is of another architecture.
  static std::optional<ThreadRegisters> of(pid_t thread);
  void giveTo(pid_t thread) const;

  uint64_t programCounter() const { return rip; }
  uint64_t stackPointer() const { return rsp; }
  /// The stack below this address holds nothing of the program's.
  uint64_t freeStack() const;
  /// In the order of Architecture::sampledRegisters.
  std::vector<uint64_t> sampled() const;

  bool isInCall() const { return systemCall >= 0; }
  int64_t callResult() const { return int64_t(rax); }
  std::array<uint64_t, 6> callArguments() const { return {rdi, rsi, rdx, r10, r8, r9}; }
  void setCallResult(int64_t result) { rax = result; }
  /// The kernel starts the interrupted call again, unless a signal's handler runs first.
  void restartCall();
  /// The thread's next step is this system call, made by the instruction at `address`.
  void prepareCall(uint64_t address, long number, llvm::ArrayRef<uint64_t> arguments);
};

} // namespace heatlens
