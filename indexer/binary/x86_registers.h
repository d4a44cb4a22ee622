#pragma once

#include <array>

/// x86-64's general registers in the order of their encoding. Each has LLVM's name, its field in
/// the kernel's layout of a stopped thread, and its bit in perf_event's mask.
// clang-format off
#define HEATLENS_X86_REGISTERS(ENTRY) \
  ENTRY(RAX, rax, 0) ENTRY(RCX, rcx, 2) ENTRY(RDX, rdx, 3) ENTRY(RBX, rbx, 1) \
  ENTRY(RSP, rsp, 7) ENTRY(RBP, rbp, 6) ENTRY(RSI, rsi, 4) ENTRY(RDI, rdi, 5) \
  ENTRY(R8, r8, 16) ENTRY(R9, r9, 17) ENTRY(R10, r10, 18) ENTRY(R11, r11, 19) \
  ENTRY(R12, r12, 20) ENTRY(R13, r13, 21) ENTRY(R14, r14, 22) ENTRY(R15, r15, 23)
// clang-format on

namespace heatlens::x86 {

#define HEATLENS_ENUMERATOR(name, field, bit) name,
enum Register : unsigned { HEATLENS_X86_REGISTERS(HEATLENS_ENUMERATOR) RegisterCount };
#undef HEATLENS_ENUMERATOR

#define HEATLENS_NAME(name, field, bit) #name,
constexpr std::array registerNames = {HEATLENS_X86_REGISTERS(HEATLENS_NAME)};
#undef HEATLENS_NAME

#define HEATLENS_BIT(name, field, bit) bit,
constexpr std::array perfRegisterBits = {HEATLENS_X86_REGISTERS(HEATLENS_BIT)};
#undef HEATLENS_BIT

} // namespace heatlens::x86
