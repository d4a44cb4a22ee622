#pragma once

#include "indexer/binary/disassembly.h"
#include "indexer/binary/mc_target.h"
#include "indexer/binary/x86_registers.h"
#include "indexer/data/value.h"

namespace heatlens {

/// What is known before an x86-64 instruction.
struct MachineState {
  std::array<KnownValue, x86::RegisterCount> registers;
  /// The words of the frame, by their offsets.
  std::map<int64_t, KnownValue> slots;

  /// Compilers multiply by shifts and sums, as in 33 x = 32 x + x. So within a block, each register
  /// is also known as a multiple of some value.
  struct Multiple {
    /// Tells such values apart. 0 is the one that this register had at the block's start.
    uint64_t of = 0;
    int64_t times = 1;
  };
  std::array<Multiple, x86::RegisterCount> multiples;

  /// For where another way leads here too. Returns whether that takes any knowledge away.
  bool allow(const MachineState &other);
};

/// One instruction, as far as addresses and pointers go.
class Effect {
public:
  /// In a binary at a fixed address, a constant from `firstAddress` on may point to a global.
  Effect(const McTarget &target, const Instruction &instruction, uint64_t firstAddress);

  bool loads() const { return memory_ && description_.mayLoad(); }
  bool stores() const { return memory_ && description_.mayStore(); }
  bool takesAddress() const { return name_.starts_with("LEA") && !name_.starts_with("LEAVE"); }
  /// To another register than the frame pointer, which gives away the address of the stack's top.
  bool copiesStackPointer() const {
    return name_ == "MOV64rr" && registerAt(1) == x86::RSP && registerAt(0) != x86::RBP;
  }
  /// The general register that it moves to or from memory, if it does no more.
  std::optional<unsigned> movedRegister() const;
  /// If it loads, stores or takes an address.
  KnownValue addressIn(const MachineState &state) const;

  /// `result` is what it loads, or what a call returns.
  void apply(const KnownValue &result, MachineState &state) const;
  /// Makes each register that it writes unknown.
  void forgetResults(MachineState &state) const;

private:
  std::optional<unsigned> numberOf(llvm::MCRegister name) const;
  std::optional<unsigned> registerAt(unsigned operand) const;
  KnownValue operandAt(unsigned operand, const MachineState &state) const;
  KnownValue constantOf(int64_t number) const;
  /// Of its first operand.
  KnownValue computed(const KnownValue &loaded, const MachineState &state) const;
  /// Of its first operand. Empty if that is a new value.
  std::optional<MachineState::Multiple> multipleIn(const MachineState &state) const;
  void forget(unsigned number, MachineState &state) const;
  void applyStore(MachineState &state) const;
  /// Returns false if it is no push, pop or call.
  bool applyToStack(const KnownValue &result, MachineState &state) const;

  const McTarget &target_;
  const Instruction &instruction_;
  const llvm::MCInstrDesc &description_;
  const llvm::StringRef name_;
  const uint64_t firstAddress_;
  const std::optional<unsigned> memory_;
};

} // namespace heatlens
