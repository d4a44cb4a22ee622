#include "preload/call_frames.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace heatlens::preload {
namespace {

using namespace llvm::dwarf;

constexpr uint64_t framePointer = 6;
constexpr uint64_t stackPointer = 7;
constexpr uint64_t returnAddress = 16;

struct Reader {
  template <typename Number> Number fixed() {
    Number value;
    std::memcpy(&value, at, sizeof(value));
    at += sizeof(value);
    return value;
  }

  int64_t variable(bool isSigned = false) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
      byte = *at++;
      value |= uint64_t(byte & 0x7f) << (shift % 64);
      shift += 7;
    } while (byte & 0x80);
    return int64_t(isSigned && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value);
  }

  void skipBlock() {
    const int64_t size = variable();
    at += size;
  }

  const uint8_t *at;
};

class Interpreter {
public:
  Interpreter(uintptr_t start, uintptr_t wanted, int64_t dataStep)
      : address_(start), wanted_(wanted), dataStep_(dataStep) {}

  void run(Reader in, const uint8_t *end) {
    while (in.at < end && address_ <= wanted_ && !isLost_)
      step(in);
  }

  FrameRule rule() const {
    using enum FrameRule::Base;
    if (isLost_ || row_.isLast || row_.saved != int16_t(row_.saved) ||
        (row_.base != stackPointer && row_.base != framePointer))
      return {};
    return {int32_t(row_.size), int16_t(row_.saved),
            row_.base == stackPointer ? StackPointer : FramePointer};
  }

private:
  struct Row {
    uint64_t base = 0;
    int64_t size = 0;
    int64_t saved = 0;
    /// The caller's registers cannot be had.
    bool isLast = false;
  };

  void save(uint64_t number, int64_t offset) {
    if (number == framePointer)
      row_.saved = offset;
  }

  void lose(uint64_t number) { row_.isLast |= number == framePointer || number == returnAddress; }

  void step(Reader &in) {
    constexpr uint8_t operandMask = 0x3f;
    const auto code = in.fixed<uint8_t>();
    const uint8_t operand = code & operandMask;
    switch (code > operandMask ? code - operand : code) {
    case DW_CFA_nop:
      return;
    case DW_CFA_advance_loc:
      address_ += operand;
      return;
    case DW_CFA_advance_loc1:
      address_ += in.fixed<uint8_t>();
      return;
    case DW_CFA_advance_loc2:
      address_ += in.fixed<uint16_t>();
      return;
    case DW_CFA_advance_loc4:
      address_ += in.fixed<uint32_t>();
      return;
    case DW_CFA_offset:
      return save(operand, in.variable() * dataStep_);
    case DW_CFA_restore:
      return save(operand, 0);
    case DW_CFA_def_cfa:
      row_.base = in.variable();
      [[fallthrough]];
    case DW_CFA_def_cfa_offset:
      row_.size = in.variable();
      return;
    case DW_CFA_def_cfa_register:
      row_.base = in.variable();
      return;
    case DW_CFA_remember_state:
      isLost_ = depth_ == remembered_.size();
      remembered_[depth_++ % remembered_.size()] = row_;
      return;
    case DW_CFA_restore_state:
      isLost_ = depth_ == 0;
      row_ = remembered_[--depth_ % remembered_.size()];
      return;
    case DW_CFA_undefined:
      return lose(in.variable());
    case DW_CFA_expression:
      lose(in.variable());
      return in.skipBlock();
    case DW_CFA_GNU_args_size:
      in.variable();
      return;
    default:
      isLost_ = true;
    }
  }

  uintptr_t address_;
  const uintptr_t wanted_;
  const int64_t dataStep_;
  Row row_;
  std::array<Row, 4> remembered_;
  size_t depth_ = 0;
  bool isLost_ = false;
};

/// The entry of the last function that starts at or before the instruction, or null.
const uint8_t *findEntry(uintptr_t instruction, const uint8_t *header) {
  struct Pair {
    int32_t function;
    int32_t entry;
  };
  // The version and the encodings that every linker writes.
  constexpr std::array<uint8_t, 4> usual = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                            DW_EH_PE_datarel | DW_EH_PE_sdata4};
  if (!header || !std::equal(usual.begin(), usual.end(), header))
    return nullptr;
  Reader in = {header + usual.size() + sizeof(int32_t)};
  const auto count = in.fixed<uint32_t>();
  const auto *pairs = reinterpret_cast<const Pair *>(in.at);
  const Pair *after =
      std::ranges::upper_bound(pairs, pairs + count, int64_t(instruction - uintptr_t(header)), {},
                               [](const Pair &pair) { return int64_t(pair.function); });
  return after == pairs ? nullptr : header + after[-1].entry;
}

const uint8_t *endOfEntry(Reader &in) {
  const auto length = in.fixed<uint32_t>();
  return in.at + length;
}

} // namespace

FrameRule ruleAt(uintptr_t instruction, const void *header) {
  Reader own = {findEntry(instruction, static_cast<const uint8_t *>(header))};
  if (!own.at)
    return {};
  const uint8_t *ownEnd = endOfEntry(own);
  Reader common = own;
  common.at -= own.fixed<uint32_t>();
  auto start = uintptr_t(own.at);
  start += own.fixed<int32_t>();
  if (instruction - start >= own.fixed<uint32_t>())
    return {};

  const uint8_t *commonEnd = endOfEntry(common);
  // Its id and its version.
  common.at += sizeof(uint32_t) + 1;
  const auto *augmentation = reinterpret_cast<const char *>(common.at);
  common.at += std::strlen(augmentation) + 1;
  const int64_t codeStep = common.variable();
  const int64_t dataStep = common.variable(/*isSigned=*/true);
  const uint64_t returnColumn = common.variable();
  if (augmentation[0] != 'z' || codeStep != 1 || returnColumn != returnAddress)
    return {};
  common.skipBlock();
  // The encoding of the addresses that were read above comes last, except in a signal's frame.
  if (augmentation[std::strlen(augmentation) - 1] != 'R' ||
      common.at[-1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
    return {};
  own.skipBlock();

  Interpreter interpreter(start, instruction, dataStep);
  interpreter.run(common, commonEnd);
  interpreter.run(own, ownEnd);
  return interpreter.rule();
}

} // namespace heatlens::preload
