#include "runner/lookahead/native_cpu.h"

#include "indexer/binary/x86_code.h"
#include "indexer/binary/x86_registers.h"
#include "indexer/support/error.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Errno.h>

#include <csetjmp>
#include <elf.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace heatlens {

struct NativeCpu::State {
  /// As FXSAVE writes it.
  struct Legacy {
    std::array<uint8_t, 24> x87Control;
    uint32_t floatControl;
    std::array<uint8_t, 132> x87Registers;
    std::array<std::array<uint8_t, 16>, 22> vectors;
  };

  Legacy legacy;
  std::array<std::array<uint8_t, operandBytes>, 32> vectors;
  std::array<uint64_t, 8> masks;
  Registers guest;
  std::array<uint64_t, x86::RegisterCount> host;
};

namespace {

using enum x86::Register;

constexpr size_t pageBytes = 4096;
constexpr size_t arenaBytes = 64 << 20;
constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
/// heatlens's own code runs under the program's float control, so no exception may be live in it.
constexpr uint32_t floatExceptionMasks = 0x1f80;
// A write near code would flush the CPU's pipeline, so the state has a page to itself.
static_assert(sizeof(NativeCpu::State) <= pageBytes && sizeof(NativeCpu::State::Legacy) == 512);

sigjmp_buf afterFault;

/// XSAVE's numbers for the parts of the vector state.
enum StatePart : unsigned { UpperYmm = 2, Masks = 5, UpperZmm = 6, HighZmm = 7 };

#ifdef __x86_64__
/// Where XSAVE's standard layout has it. 0 if the CPU lacks it.
size_t offsetOf(StatePart part) {
  static const std::array offsets = [] {
    std::array<size_t, HighZmm + 1> found = {};
    unsigned enabled = 0;
    asm volatile("xgetbv" : "=a"(enabled) : "c"(0) : "edx");
    for (const unsigned each : {UpperYmm, Masks, UpperZmm, HighZmm})
      if (unsigned size = 0, offset = 0, c = 0, d = 0;
          enabled >> each & 1 && __get_cpuid_count(0xd, each, &size, &offset, &c, &d))
        found[each] = offset;
    return found;
  }();
  return offsets[part];
}

void checkCpu() {
  if (unsigned a = 0, b = 0, c = 0, d = 0; !__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
    throw Error("tracing in software needs a CPU with XSAVE");
}

uint32_t exchangeFloatControl(uint32_t control) {
  uint32_t before = 0;
  asm volatile("stmxcsr %0; ldmxcsr %1" : "+m"(before) : "m"(control));
  return before;
}

void resetX87() { asm volatile("fninit"); }
#else
size_t offsetOf(StatePart) { return 0; }
void checkCpu() {
  throw Error("heatlens traces in software only on x86-64, and this CPU keeps no branch records");
}
uint32_t exchangeFloatControl(uint32_t control) { return control; }
void resetX87() {}
#endif

/// Writes the function around one instruction.
class Wrapper {
public:
  Wrapper(NativeCpu::State &state, const NativeCpu::Needs &needs) : state_(state), needs_(needs) {}

  std::vector<uint8_t> around(llvm::ArrayRef<uint8_t> instruction) {
    moveHostRegisters(Store);
    if (needs_.pointer)
      code_.put({0x48, 0x89, uint8_t(0xf8 | *needs_.pointer)}); // mov pointer, rdi
    if (needs_.usesX87) {
      code_.put({0x0f, 0xae}).putAbsolute(3, floatControl());                 // stmxcsr
      code_.put({0x48, 0x0f, 0xae}).putAbsolute(1, addressOf(state_.legacy)); // fxrstor
    }
    if (needs_.readsFlags) {
      code_.put({0x0f, 0xb7}).putAbsolute(RAX, flags()); // movzx eax
      code_.put({0x04, 0x7f, 0x9e});                     // add al, 127; sahf
    }
    moveGuestRegisters(Load);
    code_.put(instruction);
    moveGuestRegisters(Store);
    if (needs_.writesFlags) // lahf; seto al; mov from ax
      code_.put({0x9f, 0x0f, 0x90, 0xc0, 0x66, 0x89}).putAbsolute(RAX, flags());
    tidyUp();
    moveHostRegisters(Load);
    code_.put({0xc3}); // ret
    return std::move(code_.bytes);
  }

private:
  enum Direction : uint8_t { Load, Store };

  template <typename Field> static uint32_t addressOf(const Field &field) {
    return uint32_t(std::bit_cast<uintptr_t>(&field));
  }
  uint32_t flags() const { return addressOf(state_.guest.overflow); }
  uint32_t floatControl() const { return addressOf(state_.legacy.floatControl); }

  void moveGeneral(Direction direction, unsigned number, const uint64_t &place) {
    code_.put({uint8_t(number < 8 ? 0x48 : 0x4c), uint8_t(direction == Load ? 0x8b : 0x89)})
        .putAbsolute(number, addressOf(place));
  }

  /// Those that a function must preserve.
  void moveHostRegisters(Direction direction) {
    for (const unsigned number : {RBX, RSP, RBP, R12, R13, R14, R15})
      if (needs_.general >> number & 1)
        moveGeneral(direction, number, state_.host[number]);
  }

  void moveVector(Direction direction, unsigned number) {
    const uint8_t unlessHigh = number & 8 ? 0 : 0x80;
    if (needs_.isExtended && offsetOf(HighZmm))
      code_.put({0x62, uint8_t(unlessHigh | (number & 16 ? 0x61 : 0x71)), 0x7c, 0x48});
    else if (needs_.isExtended)
      code_.put({0xc5, uint8_t(unlessHigh | 0x7c)});
    else
      code_.put({uint8_t(number & 8 ? 0x44 : 0x40), 0x0f});
    code_.put({uint8_t(0x10 + direction)}).putAbsolute(number, addressOf(state_.vectors[number]));
  }

  void moveGuestRegisters(Direction direction) {
    for (const unsigned number : llvm::seq<unsigned>(state_.vectors.size())) {
      if (needs_.vectors >> number & 1)
        moveVector(direction, number);
      if (needs_.masks >> number & 1) // kmovq
        code_.put({0xc4, 0xe1, 0xf8, uint8_t(0x90 + direction)})
            .putAbsolute(number, addressOf(state_.masks[number]));
      if (needs_.general >> number & 1)
        moveGeneral(direction, number, state_.guest.general[number]);
    }
  }

  void tidyUp() {
    if (needs_.isExtended && needs_.vectors)
      code_.put({0xc5, 0xf8, 0x77}); // vzeroupper
    if (needs_.usesX87)              // fxsave; fninit
      code_.put({0x48, 0x0f, 0xae}).putAbsolute(0, addressOf(state_.legacy)).put({0xdb, 0xe3});
    if (needs_.setsFloatControl) {
      code_.put({0x0f, 0xae}).putAbsolute(3, floatControl());                      // stmxcsr
      code_.put({0x81}).putAbsolute(1, floatControl()).put32(floatExceptionMasks); // or
      code_.put({0x0f, 0xae}).putAbsolute(2, floatControl());                      // ldmxcsr
    }
  }

  NativeCpu::State &state_;
  const NativeCpu::Needs &needs_;
  x86::Code code_;
};

} // namespace

void NativeCpu::onFault(int signal) {
  if (isInGuest)
    siglongjmp(afterFault, 1); // NOLINT(bugprone-signal-handler): it left no library's code.
  std::signal(signal, SIG_DFL);
}

NativeCpu::NativeCpu() {
  checkCpu();
#ifdef __x86_64__
  void *arena = ::mmap(nullptr, arenaBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (arena == MAP_FAILED)
    fail("tracing needs executable memory: {0}", llvm::sys::StrError());
  state_ = new (arena) State();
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
  ::munmap(state_, arenaBytes);
}

NativeCpu::Registers &NativeCpu::registers() { return state_->guest; }

bool NativeCpu::copyVectorsOf(pid_t thread) {
  static std::array<uint8_t, 16 << 10> saved;
  iovec area = {saved.data(), saved.size()};
  if (::ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &area) != 0)
    return false;
  const auto copy = [](StatePart part, size_t index, void *into, size_t size) {
    if (const size_t offset = offsetOf(part))
      std::memcpy(into, &saved[offset + index * size], size);
  };
  std::memcpy(&state_->legacy, saved.data(), sizeof state_->legacy);
  for (const size_t number : llvm::seq<size_t>(16)) {
    uint8_t *vector = state_->vectors[number].data();
    llvm::copy(state_->legacy.vectors[number], vector);
    copy(UpperYmm, number, vector + 16, 16);
    copy(UpperZmm, number, vector + 32, 32);
    copy(HighZmm, number, state_->vectors[16 + number].data(), operandBytes);
  }
  copy(Masks, 0, state_->masks.data(), sizeof state_->masks);
  return true;
}

void NativeCpu::forgetInstructions() { used_ = pageBytes; }

bool NativeCpu::isFull() const { return used_ > arenaBytes - pageBytes; }

NativeCpu::Installed NativeCpu::install(llvm::ArrayRef<uint8_t> instruction, const Needs &needs) {
  uint8_t *start = reinterpret_cast<uint8_t *>(state_) + used_;
  const std::vector<uint8_t> code = Wrapper(*state_, needs).around(instruction);
  llvm::copy(code, start);
  used_ += llvm::alignTo(code.size(), 16);
  return reinterpret_cast<Installed>(start);
}

void NativeCpu::guarded(llvm::function_ref<void()> work) {
  // While an instruction runs, the stack pointer may be the other program's.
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
  const uint32_t ownControl =
      exchangeFloatControl(state_->legacy.floatControl | floatExceptionMasks);
  if (sigsetjmp(afterFault, /*savemask=*/0) == 0)
    work();
  else
    resetX87();
  isInGuest = 0;
  state_->legacy.floatControl = exchangeFloatControl(ownControl);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace heatlens
