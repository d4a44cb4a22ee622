#pragma once

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <cstdint>
#include <optional>

namespace heatlens {

/// Those of a stopped x86-64 thread, in the kernel's layout. The system's own struct only has these
/// fields on that architecture.
struct ThreadRegisters {
  uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi;
  /// The number of the system call that it is in, or -1.
  int64_t systemCall;
  uint64_t rip, cs, flags, rsp, ss, fsBase, gsBase, ds, es, fs, gs;

  /// Empty if it is gone, or runs 32-bit code.
  static std::optional<ThreadRegisters> of(pid_t thread) {
    ThreadRegisters registers = {};
    iovec area = {&registers, sizeof registers};
    const bool isRead = ::ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &area) == 0;
    return isRead && area.iov_len == sizeof registers ? std::optional(registers) : std::nullopt;
  }

  void giveTo(pid_t thread) {
    iovec area = {this, sizeof *this};
    ::ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &area);
  }
};

} // namespace heatlens
