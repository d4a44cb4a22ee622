#pragma once

#include "runner/lookahead/demands.h"
#include "runner/lookahead/native_cpu.h"

#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>

namespace heatlens {

/// An x86-64 instruction, as the look-ahead carries it out.
struct Operation {
  enum class Kind : uint8_t {
    Unknown, ///< Its effect cannot be had without running it for real, as with a system call.
    Nothing,
    Native,
    LoadAddress,
    Push,
    Pop,
    Leave,
    Call,
    Return,
    Jump,
    Branch,
    CopyString,
    FillString
  };
  static constexpr uint8_t noRegister = 0xff;
  static constexpr size_t mostBytes = 15;

  struct Address {
    enum class Segment : uint8_t { None, Fs, Gs };
    uint8_t base = noRegister;
    uint8_t index = noRegister;
    uint8_t scale = 1;
    Segment segment = Segment::None;
    /// One that is relative to the instruction has been made absolute.
    uint64_t displacement = 0;

    bool operator==(const Address &) const = default;
  };

  Kind kind = Kind::Unknown;
  uint8_t size = 0;
  std::array<uint8_t, mostBytes> bytes = {};
  /// What it pushes, pops, loads or goes to: the memory if it has any, else this register, else
  /// the constant.
  uint8_t operand = noRegister;
  std::optional<Address> memory;
  uint64_t constant = 0;
  /// Of a branch, in the instruction's encoding.
  uint8_t condition = 0;
  /// Of an address that it loads, or of the elements of a string.
  uint8_t width = 8;
  bool isRepeated = false;
  NativeCpu::Installed installed = nullptr;
  Demands demands;
};

class OperationDecoder {
public:
  explicit OperationDecoder(NativeCpu &cpu);

  Operation decode(uint64_t address, llvm::ArrayRef<uint8_t> bytes);

  const DemandReader demands;

private:
  uint8_t numberOf(llvm::MCRegister name) const;
  /// Empty unless it is made of 64-bit registers.
  std::optional<Operation::Address> addressOf(const llvm::MCInst &code, unsigned first,
                                              uint64_t next) const;
  NativeCpu::Needs needsOf(const llvm::MCInst &code, std::optional<unsigned> memory) const;
  llvm::MCRegister registerNumbered(unsigned number) const;
  void makeNative(llvm::MCInst code, std::optional<unsigned> memory, Operation &operation);

  NativeCpu &cpu_;
  const McTarget target_{"x86_64-unknown-linux-gnu"};
  const std::unique_ptr<llvm::MCSubtargetInfo> features_ = target_.withAllFeatures("");
  llvm::MCContext context_;
  const std::unique_ptr<const llvm::MCDisassembler> disassembler_;
  const std::unique_ptr<const llvm::MCCodeEmitter> emitter_;
};

} // namespace heatlens
