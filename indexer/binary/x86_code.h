#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Endian.h>

#include <llvm/ADT/StringExtras.h>
#include <vector>

namespace heatlens::x86 {

/// Whether the instruction with this name of LLVM's sets all arithmetic flags and reads none.
inline bool replacesFlags(llvm::StringRef name) {
  const llvm::StringRef stem = name.take_while(llvm::isUpper);
  return llvm::is_contained({"CMP", "TEST", "ADD", "SUB", "AND", "OR", "XOR", "NEG"}, stem) &&
         !name.drop_front(stem.size()).starts_with("_");
}

/// Machine code that is being written.
class Code {
public:
  Code &put(llvm::ArrayRef<uint8_t> more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return *this;
  }
  Code &put32(uint32_t value) {
    bytes.resize(size() + sizeof value);
    set32(size() - sizeof value, value);
    return *this;
  }
  /// An operand at a fixed address. `field` is the instruction's register, or more of its opcode.
  Code &putAbsolute(unsigned field, uint32_t address) {
    return put({uint8_t(field % 8 << 3 | 4), 0x25}).put32(address);
  }
  void set32(size_t at, uint32_t value) { llvm::support::endian::write32le(&bytes[at], value); }
  size_t size() const { return bytes.size(); }

  std::vector<uint8_t> bytes;
};

} // namespace heatlens::x86
