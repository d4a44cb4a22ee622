// Decides which functions of an x86-64 binary can run from a copy, and where they can be entered.
//
// A function is moved only if a compiler evidently made it: it has a symbol and an entry for
// unwinding of the same size, and all of it decodes. One that makes a system call stays, since the
// kernel and the C library know such places by their addresses.
#pragma once

#include "indexer/counting/counted_binary.h"

namespace heatlens {

struct MovedInstruction {
  enum class Flags : uint8_t { Passes, Reads, Replaces };

  uint64_t address = 0;
  /// Of a direct call, jump or branch. Otherwise 0.
  uint64_t target = 0;
  uint32_t function = 0;
  Instruction::Flow flow = Instruction::Flow::Next;
  uint8_t size = 0;
  /// Where among its bytes the distance to its operand is, or 0.
  uint8_t distanceAt = 0;
  uint8_t condition = 0;
  Flags flags = Flags::Passes;
  /// LLVM takes some prefixes for instructions of their own.
  bool isPrefix = false;
  /// Code that is not moved may go to its old address.
  bool isEntry = false;

  uint64_t end() const { return address + size; }
  bool goesOn() const {
    return flow == Instruction::Flow::Next || flow == Instruction::Flow::Branch;
  }
};

class MovableCode {
public:
  struct Function {
    const SymbolTable::Symbol *symbol = nullptr;
    /// Its instructions.
    uint32_t first = 0;
    uint32_t end = 0;
    /// With the padding after it, which nothing runs.
    uint64_t endOfRoom = 0;
  };

  /// Throws, with the cause, if nothing of it can be moved.
  explicit MovableCode(const std::string &path);

  /// The instruction that starts there, or none.
  uint32_t indexOf(uint64_t address) const;
  uint64_t start() const { return instructions.front().address; }
  /// From start() to the end of the last function's room.
  llvm::ArrayRef<uint8_t> bytes() const { return bytes_; }
  llvm::ArrayRef<uint8_t> bytesOf(const MovedInstruction &instruction) const {
    return bytes_.slice(instruction.address - start(), instruction.size);
  }
  /// Whether the code from this instruction on may read the flags that it is given.
  bool needsFlags(uint32_t index) const;

  CountedBinary binary;
  /// Both are in the order of their addresses.
  std::vector<Function> functions;
  std::vector<MovedInstruction> instructions;

private:
  std::vector<MovedInstruction> decode(uint64_t address, uint64_t size, bool &isMovable) const;
  void add(const SymbolTable::Symbol &symbol, llvm::ArrayRef<MovedInstruction> code);
  void addTargetsOfUnmovedCode(std::vector<uint64_t> &entries) const;
  void checkTargets(const std::string &path) const;

  llvm::ArrayRef<uint8_t> bytes_;
};

} // namespace heatlens
