#include "runner/tracing/machine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include <elf.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

namespace heatlens {
namespace {

int32_t distanceIn(llvm::StringRef code) {
  return int32_t(llvm::support::endian::read32le(code.data()));
}

} // namespace

const Architecture &Architecture::host() {
#if defined(__x86_64__)
  // rax to rsp, rip, and r8 to r15.
  static const Architecture own = {"x86_64", 0xff01ff,   7,        AUDIT_ARCH_X86_64,
                                   true,     "\x0f\x05", {6, 7, 8}};
#elif defined(__aarch64__)
  // x0 to x30, sp and pc.
  static const Architecture own = {"aarch64", 0x1ffffffff, 31,          AUDIT_ARCH_AARCH64,
                                   false,     "",          {29, 31, 32}};
#else
  static const Architecture own = {"unknown"};
#endif
  return own;
}

std::optional<uint64_t> Architecture::targetOfCall(llvm::StringRef code,
                                                   uint64_t returnAddress) const {
  constexpr size_t callBytes = 5;
  if (name != "x86_64" || code.size() < callBytes || !code.take_back(callBytes).starts_with("\xe8"))
    return std::nullopt;
  return returnAddress + distanceIn(code.take_back(4));
}

// It looks at each byte, and does not decode. So it may find a jump that is not there.
bool Architecture::mayTailCall(llvm::StringRef code, uint64_t address,
                               llvm::function_ref<bool(uint64_t)> isOtherFunction) const {
  for (size_t at = 0; at + 2 <= code.size(); ++at) {
    const auto opcode = uint8_t(code[at]);
    const auto next = uint8_t(code[at + 1]);
    const bool isIndirect = opcode == 0xff && (next & 0x38) == 0x20;
    const bool isShort = opcode == 0xeb || (opcode & 0xf0) == 0x70;
    const bool isLong =
        at + 5 <= code.size() &&
        (opcode == 0xe9 || ((opcode & 0xf0) == 0x80 && at > 0 && code[at - 1] == 0x0f));
    if (isIndirect || (isShort && isOtherFunction(address + at + 2 + int8_t(next))) ||
        (isLong && isOtherFunction(address + at + 5 + distanceIn(code.substr(at + 1)))))
      return true;
  }
  return false;
}

std::optional<ThreadRegisters> ThreadRegisters::of(pid_t thread) {
  ThreadRegisters registers = {};
  iovec area = {&registers, sizeof registers};
  const bool isRead = Architecture::host().canStopThreads &&
                      ::ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &area) == 0;
  return isRead && area.iov_len == sizeof registers ? std::optional(registers) : std::nullopt;
}

void ThreadRegisters::giveTo(pid_t thread) const {
  ThreadRegisters copy = *this;
  iovec area = {&copy, sizeof copy};
  ::ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &area);
}

uint64_t ThreadRegisters::freeStack() const {
  constexpr uint64_t redZone = 128;
  return rsp - redZone;
}

std::vector<uint64_t> ThreadRegisters::sampled() const {
  return {rax, rbx, rcx, rdx, rsi, rdi, rbp, rsp, rip, r8, r9, r10, r11, r12, r13, r14, r15};
}

void ThreadRegisters::restartCall() {
  constexpr int64_t restartUnlessHandled = -514;
  rax = restartUnlessHandled;
}

void ThreadRegisters::prepareCall(uint64_t address, long number,
                                  llvm::ArrayRef<uint64_t> arguments) {
  rip = address;
  rax = number;
  systemCall = -1;
  for (auto [value, place] : llvm::zip(arguments, std::array{&rdi, &rsi, &rdx, &r10, &r8, &r9}))
    *place = value;
}

} // namespace heatlens
