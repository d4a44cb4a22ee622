#include "runner/branches/native_cpu.h"

#include "indexer/binary/x86_registers.h"
#include "indexer/support/error.h"

#include <llvm/Support/Errno.h>

#include <csetjmp>
#include <sys/mman.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace heatlens {
namespace {

constexpr size_t pageBytes = 4096;
constexpr size_t arenaBytes = 32 << 20;
constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/// The assembly below knows these offsets.
struct alignas(64) Shared {
  NativeCpu::Registers guest;                        // 0
  uint64_t hostStack;                                // 136
  const void *target;                                // 144
  uint32_t parts;                                    // 152
  uint32_t hostControl;                              // 156
  alignas(64) std::array<uint8_t, 16 << 10> vectors; // 192
};
static_assert(offsetof(Shared, hostControl) == 156 && offsetof(Shared, vectors) == 192);
[[gnu::used]] Shared shared asm("heatlensGuest");

uint32_t supportedParts = 0;
sigjmp_buf afterFault;
volatile sig_atomic_t isInGuest = 0;

void onFault(int signal) {
  if (isInGuest)
    siglongjmp(afterFault, 1); // NOLINT(bugprone-signal-handler): it left no library's code.
  std::signal(signal, SIG_DFL);
}

} // namespace

extern "C" void heatlensEnterGuest();
extern "C" void heatlensLeaveGuest();
extern "C" void heatlensResetVectors();

#ifdef __x86_64__
#define HEATLENS_ARGUMENT(name, field, bit) ", " #field
asm(R"(
  .text
heatlensEnterGuest:
  .irp name, rbx, rbp, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, heatlensGuest+136(%rip)
  mov heatlensGuest+152(%rip), %eax
  test %eax, %eax
  jz 1f
  xor %edx, %edx
  xrstor64 heatlensGuest+192(%rip)
1:
  push heatlensGuest+128(%rip)
  popf
  .set slot, 0
  .irp name)" HEATLENS_X86_REGISTERS(HEATLENS_ARGUMENT) R"(
  mov heatlensGuest+slot(%rip), %\name
  .set slot, slot + 8
  .endr
  jmp *heatlensGuest+144(%rip)

heatlensLeaveGuest:
  .set slot, 0
  .irp name)" HEATLENS_X86_REGISTERS(HEATLENS_ARGUMENT) R"(
  mov %\name, heatlensGuest+slot(%rip)
  .set slot, slot + 8
  .endr
  mov heatlensGuest+136(%rip), %rsp
  pushf
  pop heatlensGuest+128(%rip)
  cld
  .irp name, r15, r14, r13, r12, rbp, rbx
  pop %\name
  .endr
  mov heatlensGuest+152(%rip), %eax
  test %eax, %eax
  jz 3f
  xor %edx, %edx
  xsave64 heatlensGuest+192(%rip)
heatlensResetVectors:
  ldmxcsr heatlensGuest+156(%rip)
  testb $1, heatlensGuest+152(%rip)
  jz 2f
  fninit
2:
  testb $4, heatlensGuest+152(%rip)
  jz 3f
  vzeroupper
3:
  ret
)");
#else
void heatlensEnterGuest() {}
void heatlensLeaveGuest() {}
void heatlensResetVectors() {}
#endif

NativeCpu::NativeCpu() {
#ifdef __x86_64__
  if (unsigned a = 0, b = 0, c = 0, d = 0; !__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
    throw Error("tracing branches in software needs a CPU with XSAVE");
  asm volatile("xgetbv" : "=a"(supportedParts) : "c"(0) : "edx");
  asm volatile("stmxcsr %0" : "=m"(shared.hostControl));
  void *arena = ::mmap(nullptr, arenaBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (arena == MAP_FAILED)
    fail("tracing branches needs executable memory: {0}", llvm::sys::StrError());
  arena_ = static_cast<uint8_t *>(arena);
#else
  throw Error("this CPU keeps no branch records, and heatlens traces branches in "
              "software only on x86-64. Record time in their place, without --branches");
#endif
  forgetInstructions();
  struct sigaction catching = {};
  catching.sa_handler = onFault;
  catching.sa_flags = SA_ONSTACK;
  for (auto [signal, previous] : llvm::zip(faults, previous_))
    ::sigaction(signal, &catching, &previous);
}

NativeCpu::~NativeCpu() {
  for (const auto &[signal, previous] : llvm::zip(faults, previous_))
    ::sigaction(signal, &previous, nullptr);
  ::munmap(arena_, arenaBytes);
}

NativeCpu::Registers &NativeCpu::registers() { return shared.guest; }
llvm::MutableArrayRef<uint8_t> NativeCpu::vectorState() { return shared.vectors; }

// The first page is the operand's, since a write near code would flush the CPU's pipeline. The
// second starts with the address to go back to.
void NativeCpu::forgetInstructions() {
  const auto back = &heatlensLeaveGuest;
  std::memcpy(arena_ + pageBytes, static_cast<const void *>(&back), sizeof back);
  used_ = pageBytes + sizeof back;
}

bool NativeCpu::isFull() const { return used_ > arenaBytes - pageBytes; }

const void *NativeCpu::install(llvm::ArrayRef<char> instruction) {
  constexpr std::array<uint8_t, 3> jumpThroughAddress = {0xff, 0x24, 0x25};
  const auto back = uint32_t(std::bit_cast<uintptr_t>(arena_ + pageBytes));
  uint8_t *start = arena_ + used_;
  uint8_t *end = llvm::copy(jumpThroughAddress, llvm::copy(instruction, start));
  std::memcpy(end, &back, sizeof back);
  used_ = end + sizeof back - arena_;
  return start;
}

void NativeCpu::guarded(llvm::function_ref<void()> work) {
  // While an instruction runs, the stack pointer is the other program's.
  static std::array<char, 256 << 10> faultStack;
  const stack_t stack = {.ss_sp = faultStack.data(), .ss_size = faultStack.size()};
  if (thread_local bool hasStack = false; !std::exchange(hasStack, true))
    ::sigaltstack(&stack, nullptr);
  sigset_t others;
  sigset_t before;
  ::sigfillset(&others);
  for (const int signal : faults)
    ::sigdelset(&others, signal);
  ::pthread_sigmask(SIG_SETMASK, &others, &before);
  if (sigsetjmp(afterFault, /*savemask=*/0) == 0)
    work();
  else
    heatlensResetVectors();
  isInGuest = 0;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void NativeCpu::run(const void *installed, uint32_t parts) {
  // Those of arithmetic, and the direction. The others would trap here.
  constexpr uint64_t harmlessFlags = 0xcd5;
  shared.guest.flags &= harmlessFlags;
  shared.target = installed;
  shared.parts = parts & supportedParts;
  isInGuest = 1;
  heatlensEnterGuest();
  isInGuest = 0;
}

} // namespace heatlens
