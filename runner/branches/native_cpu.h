// Runs single x86-64 instructions of another program on this CPU, on a copy of its registers. That
// gives every arithmetic and vector instruction its exact meaning, with no interpreter. An
// instruction must not branch, and its only memory is operandBuffer().
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <csignal>
#include <cstdint>

namespace heatlens {

/// There is one at a time, and one thread at a time uses it.
class NativeCpu {
public:
  static constexpr size_t operandBytes = 64;
  /// Bits of XSAVE's mask.
  enum StatePart : uint32_t { X87 = 1, Sse = 2, Avx = 0xe6 };

  struct Registers {
    /// By x86::Register.
    std::array<uint64_t, 16> general;
    uint64_t flags;
  };

  /// Throws on another architecture.
  NativeCpu();
  NativeCpu(const NativeCpu &) = delete;
  NativeCpu &operator=(const NativeCpu &) = delete;
  ~NativeCpu();

  static Registers &registers();
  /// In XSAVE's standard layout.
  static llvm::MutableArrayRef<uint8_t> vectorState();
  /// Aligned, and in the lowest 2 GiB, so that an instruction can hold its address.
  uint8_t *operandBuffer() const { return arena_; }

  /// Returns what run() takes.
  const void *install(llvm::ArrayRef<char> instruction);
  bool isFull() const;
  void forgetInstructions();

  /// Calls `work`, which may call run(). A fault of an instruction ends it at once, with no
  /// destructors run.
  static void guarded(llvm::function_ref<void()> work);
  /// `parts` are those of the vector state that it uses.
  static void run(const void *installed, uint32_t parts);

private:
  uint8_t *arena_ = nullptr;
  size_t used_ = 0;
  std::array<struct sigaction, 4> previous_ = {};
};

} // namespace heatlens
