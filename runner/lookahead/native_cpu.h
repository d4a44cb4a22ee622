// Runs single x86-64 instructions of another program on this CPU, on a copy of its registers. That
// gives every arithmetic and vector instruction its exact meaning, with no interpreter. Each one
// becomes a small function, which loads the registers that it needs, runs it and stores them again.
// An instruction must not branch, and its only memory is what that function is given.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <sys/types.h>

#include <csignal>
#include <cstdint>

namespace heatlens {

/// There is one at a time, and one thread at a time uses it.
class NativeCpu {
public:
  /// No instruction that it runs touches more.
  static constexpr size_t operandBytes = 64;

  struct Registers {
    /// By x86::Register.
    std::array<uint64_t, 16> general;
    uint8_t overflow;
    /// The lowest byte of the flags.
    uint8_t flags;
  };

  /// What an instruction reads or writes. The sets have a bit for each register.
  struct Needs {
    uint16_t general = 0;
    uint32_t vectors = 0;
    uint8_t masks = 0;
    bool readsFlags = false;
    bool writesFlags = false;
    /// It is one of AVX, and so writes whole vector registers.
    bool isExtended = false;
    bool usesX87 = false;
    bool setsFloatControl = false;
    /// The register through which it reaches its memory.
    std::optional<uint8_t> pointer;
  };
  using Installed = void (*)(uint8_t *memory);

  /// Throws on another architecture.
  NativeCpu();
  NativeCpu(const NativeCpu &) = delete;
  NativeCpu &operator=(const NativeCpu &) = delete;
  ~NativeCpu();

  Registers &registers();
  /// The thread is in a ptrace stop. Returns false if it is gone.
  bool copyVectorsOf(pid_t thread);

  Installed install(llvm::ArrayRef<uint8_t> instruction, const Needs &needs);
  bool isFull() const;
  void forgetInstructions();

  /// Calls `work`, which may call run(). A fault of an instruction ends it at once, with no
  /// destructors run.
  void guarded(llvm::function_ref<void()> work);
  static void run(Installed instruction, uint8_t *memory) {
    isInGuest = 1;
    instruction(memory);
    isInGuest = 0;
  }

  struct State;

private:
  static void onFault(int signal);

  static inline volatile sig_atomic_t isInGuest = 0;
  /// The start of the arena, which is in the lowest 2 GiB so that code can hold its addresses.
  State *state_ = nullptr;
  size_t used_ = 0;
  std::array<struct sigaction, 4> previous_ = {};
};

} // namespace heatlens
