#include "runner/lookahead/look_ahead.h"

#include "indexer/binary/x86_registers.h"
#include "runner/tracing/machine.h"

namespace heatlens {
namespace {

using Kind = Operation::Kind;
using enum x86::Register;

bool holds(uint8_t condition, const NativeCpu::Registers &registers) {
  const uint8_t flags = registers.flags;
  const bool carry = flags & 1;
  const bool parity = flags >> 2 & 1;
  const bool zero = flags >> 6 & 1;
  const bool sign = flags >> 7 & 1;
  const bool overflow = registers.overflow;
  const std::array plain = {overflow,
                            carry,
                            zero,
                            carry || zero,
                            sign,
                            parity,
                            sign != overflow,
                            zero || sign != overflow};
  return plain[condition >> 1 & 7] != bool(condition & 1);
}

} // namespace

bool LookAhead::startAt(pid_t thread) {
  constexpr uint64_t directionFlag = 1 << 10;
  constexpr uint64_t overflowFlag = 1 << 11;
  const std::optional<ThreadRegisters> stopped = ThreadRegisters::of(thread);
  if (!stopped || stopped->flags & directionFlag || !cpu_.copyVectorsOf(thread))
    return false;
  const ThreadRegisters &r = *stopped;
#define HEATLENS_FIELD(name, field, bit) r.field,
  registers_ = {
      {HEATLENS_X86_REGISTERS(HEATLENS_FIELD)}, bool(r.flags & overflowFlag), uint8_t(r.flags)};
#undef HEATLENS_FIELD
  programCounter_ = r.rip;
  segmentBases_ = {0, r.fsBase, r.gsBase};
  memory_.startOver(thread);
  ++starts_;
  if (cpu_.isFull()) {
    decoded_.clear();
    cpu_.forgetInstructions();
  }
  return true;
}

bool LookAhead::follow(llvm::function_ref<bool(const Step &)> goesOn) {
  bool isDone = false;
  cpu_.guarded([&] {
    for (Decoded *now = fetch(); now && advance(now->operation);) {
      const Step step = {now->operation, now->id, now->address, touched_, programCounter_};
      isDone = !goesOn(step);
      if (isDone)
        return;
      Decoded *&next = now->successors[step.isTaken()];
      if (!next || next->address != programCounter_ || next->checkedAt != starts_)
        next = fetch();
      now = next;
    }
  });
  return isDone;
}

std::vector<uint64_t> LookAhead::sampledRegisters() const {
  const auto &r = registers_.general;
  std::vector<uint64_t> sampled = {r[RAX], r[RBX], r[RCX], r[RDX],         r[RSI],
                                   r[RDI], r[RBP], r[RSP], programCounter_};
  llvm::append_range(sampled, llvm::drop_begin(r, RDI + 1));
  return sampled;
}

LookAhead::Decoded *LookAhead::fetch() {
  Decoded &known = decoded_[programCounter_];
  if (known.checkedAt == starts_)
    return &known;
  std::array<uint8_t, Operation::mostBytes> bytes = {};
  const size_t size = memory_.read(programCounter_, bytes.data(), bytes.size());
  const Operation &last = known.operation;
  if (last.size == 0 || std::memcmp(last.bytes.data(), bytes.data(), last.size) != 0) {
    if (cpu_.isFull())
      return nullptr;
    known = {decoder_.decode(programCounter_, llvm::ArrayRef(bytes).take_front(size)),
             programCounter_, decodings_++};
  }
  known.checkedAt = starts_;
  return &known;
}

bool LookAhead::advance(const Operation &operation) {
  const uint64_t from = programCounter_;
  touched_ = operation.memory ? addressOf(*operation.memory) : 0;
  std::optional<uint64_t> target;
  if (operation.kind == Kind::Return) {
    if (!popInto(target.emplace()))
      return false;
  } else if (operation.kind == Kind::Jump || operation.kind == Kind::Call) {
    target = valueOf(operation);
    if (!target || (operation.kind == Kind::Call && !push(from + operation.size)))
      return false;
  } else if (operation.kind == Kind::Branch) {
    if (holds(operation.condition, registers_))
      target = operation.constant;
  } else if (!carryOut(operation)) {
    return false;
  }
  programCounter_ = target.value_or(from + operation.size);
  return true;
}

bool LookAhead::carryOut(const Operation &operation) {
  auto &general = registers_.general;
  switch (operation.kind) {
  case Kind::Nothing:
    return true;
  case Kind::Native:
    return runNatively(operation);
  case Kind::LoadAddress: {
    Operation::Address address = *operation.memory;
    address.segment = Operation::Address::Segment::None;
    general[operation.operand] = addressOf(address) & (UINT64_MAX >> (64 - 8 * operation.width));
    return true;
  }
  case Kind::Push:
    return push(valueOf(operation));
  case Kind::Pop:
    return popInto(general[operation.operand]);
  case Kind::Leave:
    general[RSP] = general[RBP];
    return popInto(general[RBP]);
  case Kind::CopyString:
  case Kind::FillString:
    return moveString(operation);
  default:
    return false;
  }
}

bool LookAhead::runNatively(const Operation &operation) {
  constexpr size_t most = NativeCpu::operandBytes;
  if (!operation.memory) {
    NativeCpu::run(operation.installed, nullptr);
    return true;
  }
  uint8_t *inPlace = memory_.byteAt(touched_);
  if (!inPlace)
    return false;
  if (touched_ % MemoryCopy::pageBytes <= MemoryCopy::pageBytes - most) {
    NativeCpu::run(operation.installed, inPlace);
    return true;
  }
  // It may reach into the next page, which the copy keeps somewhere else.
  alignas(most) std::array<uint8_t, most> joined = {};
  const size_t size = memory_.read(touched_, joined.data(), most);
  NativeCpu::run(operation.installed, joined.data());
  memory_.write(touched_, joined.data(), size);
  return true;
}

bool LookAhead::moveString(const Operation &operation) {
  constexpr uint64_t mostBytes = 32 << 10;
  auto &general = registers_.general;
  const uint64_t count = operation.isRepeated ? general[RCX] : 1;
  const size_t width = operation.width;
  if (count > mostBytes / width)
    return false;
  touched_ = general[RDI];
  for (uint64_t done = 0; done < count; ++done) {
    uint64_t value = general[RAX];
    if (operation.kind == Kind::CopyString) {
      if (memory_.read(general[RSI], &value, width) != width)
        return false;
      general[RSI] += width;
    }
    if (memory_.write(general[RDI], &value, width) != width)
      return false;
    general[RDI] += width;
  }
  general[RCX] -= operation.isRepeated ? count : 0;
  return true;
}

uint64_t LookAhead::addressOf(const Operation::Address &address) const {
  const auto valueIn = [&](uint8_t number) {
    return number == Operation::noRegister ? 0 : registers_.general[number];
  };
  return segmentBases_[size_t(address.segment)] + valueIn(address.base) +
         valueIn(address.index) * address.scale + address.displacement;
}

std::optional<uint64_t> LookAhead::valueOf(const Operation &operation) {
  if (operation.memory)
    return wordAt(touched_);
  return operation.operand == Operation::noRegister ? operation.constant
                                                    : registers_.general[operation.operand];
}

bool LookAhead::push(std::optional<uint64_t> value) {
  uint64_t &top = registers_.general[RSP];
  if (!value || memory_.write(top - sizeof top, &*value, sizeof top) != sizeof top)
    return false;
  top -= sizeof top;
  touched_ = touched_ ? touched_ : top;
  return true;
}

bool LookAhead::popInto(uint64_t &target) {
  touched_ = registers_.general[RSP];
  const std::optional<uint64_t> value = wordAt(touched_);
  if (!value)
    return false;
  registers_.general[RSP] += sizeof target;
  target = *value;
  return true;
}

} // namespace heatlens
