#include "indexer/data/machine_state.h"

#include "indexer/binary/x86_address.h"

namespace heatlens {
namespace {

using enum x86::Register;
using llvm::StringRef;

constexpr int64_t word = sizeof(uint64_t);
/// Where the offsets of a frame that was aligned anew are put, far from all others.
constexpr int64_t realignedFrame = -(int64_t(1) << 40);

} // namespace

bool MachineState::allow(const MachineState &other) {
  bool hasChanged = false;
  const auto meet = [&](KnownValue &own, const KnownValue &others) {
    const KnownValue either = eitherOf(own, others);
    hasChanged |= std::exchange(own, either) != either;
  };
  // Only after a call that never returns can the stack pointer seem to differ.
  for (size_t number = 0; number < registers.size(); ++number)
    if (number != RSP)
      meet(registers[number], other.registers[number]);
  for (auto &[offset, value] : slots) {
    const auto found = other.slots.find(offset);
    meet(value, found == other.slots.end() ? KnownValue() : found->second);
  }
  return hasChanged;
}

Effect::Effect(const McTarget &target, const Instruction &instruction, uint64_t firstAddress)
    : target_(target), instruction_(instruction),
      description_(target.instructions->get(instruction.code.getOpcode())),
      name_(target.instructions->getName(instruction.code.getOpcode())),
      firstAddress_(firstAddress), memory_([&]() -> std::optional<unsigned> {
        const std::optional<unsigned> first =
            takesAddress() ? 1 : x86::firstMemoryOperand(description_);
        const bool isWhole = first && *first + x86::AddressParts <= instruction.code.size() &&
                             instruction.code.getOperand(*first + x86::Scale).isImm() &&
                             instruction.code.getOperand(*first + x86::Displacement).isImm();
        return isWhole && !instruction.isPadding ? first : std::nullopt;
      }()) {}

std::optional<unsigned> Effect::numberOf(llvm::MCRegister name) const {
  return name ? x86::generalRegisterOf(name, *target_.registers) : std::nullopt;
}

std::optional<unsigned> Effect::registerAt(unsigned operand) const {
  const llvm::MCInst &code = instruction_.code;
  return operand < code.size() && code.getOperand(operand).isReg()
             ? numberOf(code.getOperand(operand).getReg())
             : std::nullopt;
}

std::optional<unsigned> Effect::movedRegister() const {
  return memory_ && name_.starts_with("MOV") ? registerAt(stores() ? x86::AddressParts : 0)
                                             : std::nullopt;
}

KnownValue Effect::constantOf(int64_t number) const {
  KnownValue value = KnownValue::constant(number);
  if (number > 0 && uint64_t(number) >= firstAddress_)
    value.base = KnownValue::Base::Binary;
  return value;
}

KnownValue Effect::operandAt(unsigned operand, const MachineState &state) const {
  if (const std::optional<unsigned> number = registerAt(operand))
    return state.registers[*number];
  const llvm::MCInst &code = instruction_.code;
  return operand < code.size() && code.getOperand(operand).isImm()
             ? constantOf(code.getOperand(operand).getImm())
             : KnownValue();
}

KnownValue Effect::addressIn(const MachineState &state) const {
  if (!memory_)
    return {};
  const auto part = [&](unsigned which) { return instruction_.code.getOperand(*memory_ + which); };
  const auto valueOf = [&](unsigned which) {
    return part(which).getReg() ? operandAt(*memory_ + which, state) : KnownValue::constant(0);
  };
  const int64_t distance = part(x86::Displacement).getImm();
  if (part(x86::Segment).getReg())
    return {};
  if (part(x86::Base).getReg() &&
      StringRef(target_.registers->getName(part(x86::Base).getReg())) == "RIP")
    return {KnownValue::Base::Binary, nullptr,
            int64_t(instruction_.address + instruction_.size) + distance, 0};
  const int64_t scale = part(x86::Scale).getImm();
  const KnownValue sum =
      part(x86::Base).getReg() == part(x86::Index).getReg() && part(x86::Base).getReg()
          ? valueOf(x86::Base) * (scale + 1)
          : valueOf(x86::Base) + valueOf(x86::Index) * scale;
  return sum + (sum.isNumber() ? constantOf(distance) : KnownValue::constant(distance));
}

KnownValue Effect::computed(const KnownValue &loaded, const MachineState &state) const {
  constexpr int64_t longestShift = 32;
  const StringRef stem = name_.take_while(llvm::isUpper);
  const StringRef rest = name_.drop_front(stem.size());
  if (takesAddress())
    return rest == "64r" || addressIn(state).isNumber() ? addressIn(state) : KnownValue();
  if (!rest.starts_with("64") && !rest.starts_with("32"))
    return {.origin = stem == "MOV" ? loaded.origin : nullptr};
  // The short forms have RAX for an operand that is not listed.
  const bool isShort = !registerAt(0);
  const KnownValue first = isShort ? state.registers[RAX] : operandAt(1, state);
  const KnownValue second = loads() ? loaded : operandAt(isShort ? 0 : 2, state);
  const bool isConstant = second.isNumber() && second.step == 0;
  KnownValue result;
  if (stem == "MOV" || stem == "MOVSX" || stem == "MOVZX")
    result = loads() ? loaded : stem == "MOV" || rest == "64rr32" ? first : KnownValue();
  else if (stem == "ADD")
    result = !loads() && !isShort && registerAt(1) == registerAt(2) ? first * 2 : first + second;
  else if (stem == "SUB" && (second.isNumber() && (second.step != 1 || first.isNumber())))
    result = first + second * -1;
  else if (stem == "INC" || stem == "DEC")
    result = first + KnownValue::constant(stem == "INC" ? 1 : -1);
  else if (stem == "SHL" && isConstant && second.offset >= 0 && second.offset < longestShift)
    result = first * (int64_t(1) << second.offset);
  else if (stem == "IMUL" && rest.contains('i'))
    result = KnownValue() * instruction_.code.getOperand(instruction_.code.size() - 1).getImm();
  else if (stem == "XOR" && !loads() && !isShort && registerAt(1) == registerAt(2))
    result = KnownValue::constant(0);
  else if (stem == "CMOV")
    result = eitherOf(first, second);
  else if (stem == "AND" && registerAt(0) == RSP)
    result = {KnownValue::Base::Frame, nullptr, realignedFrame, 0};
  else if (stem == "AND" && isConstant && second.offset != 0 && first.isNumber())
    result.step = uint64_t(1) << std::countr_zero(uint64_t(second.offset));
  const bool isCut =
      rest.starts_with("32") && !result.isNumber() && result.base != KnownValue::Base::Binary;
  return isCut ? KnownValue() : result;
}

std::optional<MachineState::Multiple> Effect::multipleIn(const MachineState &state) const {
  using Multiple = MachineState::Multiple;
  constexpr int64_t largestFactor = 1 << 20;
  const auto at = [&](unsigned operand, int64_t factor) -> std::optional<Multiple> {
    const std::optional<unsigned> number = registerAt(operand);
    if (!number || std::abs(state.multiples[*number].times) > largestFactor)
      return std::nullopt;
    const auto [of, times] = state.multiples[*number];
    return Multiple{of ? of : *number + 1, times * factor};
  };
  const auto sum = [](std::optional<Multiple> one, std::optional<Multiple> other) {
    return one && other && one->of == other->of
               ? std::optional(Multiple{one->of, one->times + other->times})
               : std::nullopt;
  };
  const llvm::MCInst &code = instruction_.code;
  if (name_.starts_with("MOV64rr") || name_.starts_with("MOV32rr") || name_ == "MOVSX64rr32")
    return at(1, 1);
  if (name_ == "SHL64ri" || name_ == "SHL32ri")
    return at(1, int64_t(1) << (code.getOperand(2).getImm() & 31));
  if (name_ == "ADD64rr" || name_ == "ADD32rr" || name_ == "SUB64rr" || name_ == "SUB32rr")
    return sum(at(1, 1), at(2, name_.starts_with("ADD") ? 1 : -1));
  if (!takesAddress() || !memory_ || code.getOperand(1 + x86::Displacement).getImm() != 0)
    return std::nullopt;
  const std::optional<Multiple> index =
      at(1 + x86::Index, code.getOperand(1 + x86::Scale).getImm());
  return code.getOperand(1 + x86::Base).getReg() ? sum(at(1 + x86::Base, 1), index) : index;
}

void Effect::applyStore(MachineState &state) const {
  const KnownValue address = addressIn(state);
  if (!address.isInFrame())
    return;
  // A vector covers several words.
  const int64_t width = description_.getNumOperands() > x86::AddressParts &&
                                !registerAt(x86::AddressParts) &&
                                instruction_.code.getOperand(x86::AddressParts).isReg()
                            ? 2 * word
                            : 1;
  const KnownValue stored = name_ == "MOV64mr" || name_ == "MOV64mi32"
                                ? operandAt(x86::AddressParts, state)
                            : name_.starts_with("ADD64m") && state.slots.contains(address.offset)
                                ? state.slots[address.offset] + operandAt(x86::AddressParts, state)
                                : KnownValue();
  state.slots.erase(state.slots.upper_bound(address.offset - word),
                    state.slots.lower_bound(address.offset + width));
  if (stored != KnownValue())
    state.slots[address.offset] = stored;
}

bool Effect::applyToStack(const KnownValue &result, MachineState &state) const {
  KnownValue &top = state.registers[RSP];
  if (description_.isCall()) {
    for (const unsigned number : {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11})
      forget(number, state);
    state.registers[RAX] = result;
  } else if (name_.starts_with("PUSH")) {
    top = top + KnownValue::constant(-word);
    state.slots.erase(top.offset);
  } else if (name_.starts_with("POP64")) {
    top = top + KnownValue::constant(word);
    if (const std::optional<unsigned> number = registerAt(0))
      forget(*number, state);
  } else {
    return false;
  }
  return true;
}

void Effect::apply(const KnownValue &result, MachineState &state) const {
  if (applyToStack(result, state) || name_ == "CDQE")
    return;
  if (stores())
    applyStore(state);
  const bool definesFirst = description_.getNumDefs() > 0 && registerAt(0);
  const bool isShortForm = name_.ends_with("64i32") && description_.implicit_defs().size() > 1;
  const std::optional<MachineState::Multiple> multiple =
      definesFirst ? multipleIn(state) : std::nullopt;
  KnownValue value =
      (definesFirst || isShortForm) && !stores() ? computed(result, state) : KnownValue();
  forgetResults(state);
  if (multiple) {
    state.multiples[*registerAt(0)] = *multiple;
    if (const uint64_t step = std::abs(multiple->times);
        value.isNumber() && value.step != 0 && step > value.step)
      value = {.step = step};
  }
  if (definesFirst || isShortForm)
    state.registers[definesFirst ? *registerAt(0) : RAX] = value;
}

void Effect::forgetResults(MachineState &state) const {
  for (const llvm::MCRegister name : description_.implicit_defs())
    if (const std::optional<unsigned> number = numberOf(name))
      forget(*number, state);
  for (unsigned operand = 0; operand < description_.getNumDefs(); ++operand)
    if (const std::optional<unsigned> number = registerAt(operand))
      forget(*number, state);
}

void Effect::forget(unsigned number, MachineState &state) const {
  state.registers[number] = {};
  state.multiples[number] = {(instruction_.address + 2) * RegisterCount + number};
}

} // namespace heatlens
