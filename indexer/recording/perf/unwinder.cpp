#include "indexer/recording/perf/unwinder.h"

#include "indexer/profile/limits.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace heatlens::perf {
namespace {

using namespace llvm::dwarf;
using Value = std::optional<uint64_t>;

constexpr uint32_t registerCount = 33;
/// The last slot, which is no DWARF register here.
constexpr uint32_t programCounter = 32;

/// Registers go by their DWARF numbers.
struct Machine {
  uint32_t stackPointer;
  uint32_t framePointer;
  uint32_t returnAddress;
  /// Pointer authentication signs the upper bits of a return address.
  uint64_t addressMask;
  /// For each of perf's numbers. Empty if they are the same.
  std::vector<uint32_t> numbers;
};

const Machine *machineNamed(llvm::StringRef name) {
  static const Machine x86 = {7, 6, 16, UINT64_MAX, {0,  3,    2,    1,    4,    5,    6,    7,
                                                     32, none, none, none, none, none, none, none,
                                                     8,  9,    10,   11,   12,   13,   14,   15}};
  static const Machine arm = {31, 29, 30, (uint64_t(1) << 48) - 1, {}};
  return name == "x86_64" ? &x86 : name == "aarch64" || name == "arm64" ? &arm : nullptr;
}

class StackFrame {
public:
  using Registers = std::array<Value, registerCount>;

  StackFrame(const Machine &machine, const Registers &registers,
             llvm::function_ref<Value(uint64_t)> load)
      : machine_(machine), load_(load), registers_(registers) {}

  Value address() const { return registers_[programCounter]; }

  /// Becomes the caller's frame. Returns false where the stack ends.
  bool leave(const UnwindRule &rule) {
    const Value base = locate(rule.frameBase, std::nullopt);
    const Value bottom = get(machine_.stackPointer);
    if (!base || !bottom || (*base < *bottom && !rule.isSignalFrame))
      return false;
    auto caller = registers_;
    caller[machine_.stackPointer] = base;
    for (const UnwindRule::Saved &saved : rule.saved)
      if (saved.number < programCounter && !isPopped(saved.place, *base, *bottom))
        caller[saved.number] = locate(saved.place, base);
    const uint64_t target = caller[machine_.returnAddress].value_or(0) & machine_.addressMask;
    if (target == 0 || (target == address() && base == bottom))
      return false;
    registers_ = caller;
    registers_[programCounter] = target;
    return true;
  }

  /// For code without a table.
  UnwindRule framePointerRule() const {
    using Kind = UnwindPlace::Kind;
    return {{Kind::Register, machine_.framePointer, 16},
            {{machine_.framePointer, {Kind::FrameBase, 0, -16, true}},
             {machine_.returnAddress, {Kind::FrameBase, 0, -8, true}}}};
  }

  bool isOutermost(const UnwindRule &rule) const {
    return llvm::any_of(rule.saved, [&](const UnwindRule::Saved &saved) {
      return saved.number == machine_.returnAddress &&
             saved.place.kind == UnwindPlace::Kind::Unknown;
    });
  }

private:
  /// In an epilogue, tables still give the place of a register that has its value back. That place
  /// is below the stack pointer, and so in no copy of the stack.
  static bool isPopped(const UnwindPlace &place, uint64_t base, uint64_t bottom) {
    return place.kind == UnwindPlace::Kind::FrameBase && place.isInMemory &&
           base + place.offset < bottom;
  }

  Value get(uint64_t number) const {
    return number < programCounter ? registers_[number] : std::nullopt;
  }

  Value locate(const UnwindPlace &place, Value base) const {
    using Kind = UnwindPlace::Kind;
    const Value value = place.kind == Kind::FrameBase    ? base
                        : place.kind == Kind::Register   ? get(place.number)
                        : place.kind == Kind::Expression ? evaluate(place.steps, base)
                                                         : std::nullopt;
    if (!value)
      return value;
    return place.isInMemory ? load_(*value + place.offset) : *value + place.offset;
  }

  /// Knows what compilers and linkers write: for realigned stacks, signal frames and PLT stubs.
  Value evaluate(llvm::ArrayRef<UnwindPlace::Step> steps, Value base) const {
    llvm::SmallVector<uint64_t> values = {base.value_or(0)};
    for (const auto [code, operand] : steps) {
      Value result;
      if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        result = code - DW_OP_lit0;
      } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
        result = operand;
      } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
        const uint32_t number = code - DW_OP_breg0;
        result =
            number == machine_.returnAddress && !machine_.numbers.empty() ? address() : get(number);
        result = result ? Value(*result + operand) : result;
      } else if (code == DW_OP_deref) {
        result = load_(values.pop_back_val());
      } else if (code == DW_OP_plus_uconst) {
        result = values.pop_back_val() + operand;
      } else if (values.size() >= 2) {
        const uint64_t right = values.pop_back_val();
        result = combine(code, values.pop_back_val(), right);
      }
      if (!result)
        return result;
      values.push_back(*result);
    }
    return values.back();
  }

  static Value combine(uint32_t code, uint64_t left, uint64_t right) {
    switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right & 63);
    case DW_OP_ge:
      return int64_t(left) >= int64_t(right);
    default:
      return std::nullopt;
    }
  }

  const Machine &machine_;
  llvm::function_ref<Value(uint64_t)> load_;
  Registers registers_;
};

StackFrame::Registers registersOf(const Machine &machine, const SampledRegisters &sampled) {
  StackFrame::Registers registers;
  uint64_t mask = sampled.mask;
  for (const uint64_t value : sampled.values) {
    const uint32_t own = std::countr_zero(mask);
    mask &= mask - 1;
    const uint32_t number = machine.numbers.empty()        ? own
                            : own < machine.numbers.size() ? machine.numbers[own]
                                                           : none;
    if (number < registerCount)
      registers[number] = value;
  }
  return registers;
}

} // namespace

bool unwind(const SampledRegisters &registers, const ProcessView &process,
            llvm::function_ref<void(uint64_t address, bool isReturn)> visit) {
  const Machine *machine = machineNamed(registers.architecture);
  if (!machine)
    return false;
  StackFrame frame(*machine, registersOf(*machine, registers), process.load);
  bool isReturn = false;
  for (uint32_t depth = 0; depth < limits::contextDepth; ++depth) {
    const uint64_t address = frame.address().value_or(0);
    const AddressSpace::Mapping *mapping = process.space.find(address);
    if (!mapping || mapping->module == none)
      return false;
    visit(address, isReturn);
    const UnwindTable *table = process.tableOf(mapping->module);
    const UnwindRule *rule = table ? table->ruleAt(address + mapping->shift - isReturn) : nullptr;
    if (rule && frame.isOutermost(*rule))
      return true;
    if (!table || !(rule ? frame.leave(*rule) : frame.leave(frame.framePointerRule())))
      return false;
    isReturn = !rule || !rule->isSignalFrame;
  }
  return false;
}

void Unwinder::unwind(llvm::StringRef architecture, const Event &event, const Sample &sample,
                      const AddressSpace &space,
                      llvm::function_ref<void(uint64_t address, bool isReturn)> visit) {
  const Machine *machine = machineNamed(architecture);
  if (!machine)
    return;
  const llvm::SmallVector<uint64_t, registerCount> values(sample.registers);
  const SampledRegisters registers = {architecture, event.userRegisters, values};
  const uint64_t start = registersOf(*machine, registers)[machine->stackPointer].value_or(0);
  const auto load = [&](uint64_t address) {
    const llvm::StringRef bytes = sample.stack.substr(address - start);
    return bytes.size() < sizeof(Word) ? std::nullopt : Value(Fields(bytes).word());
  };
  const auto tableOf = [&](uint32_t module) {
    const auto [table, isNew] = tables_.try_emplace(module);
    if (isNew)
      table->second = source_(module);
    return &table->second;
  };
  perf::unwind(registers, {load, space, tableOf}, visit);
}

} // namespace heatlens::perf
