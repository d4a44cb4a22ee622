#include "runner/branches/look_ahead.h"

#include "indexer/binary/x86_registers.h"
#include "runner/tracing/machine.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

namespace heatlens {
namespace {

using Kind = Operation::Kind;
using enum x86::Register;

bool holds(uint8_t condition, uint64_t flags) {
  const bool carry = flags & 1;
  const bool parity = flags >> 2 & 1;
  const bool zero = flags >> 6 & 1;
  const bool sign = flags >> 7 & 1;
  const bool overflow = flags >> 11 & 1;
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
  const std::optional<ThreadRegisters> stopped = ThreadRegisters::of(thread);
  const llvm::MutableArrayRef<uint8_t> vectors = NativeCpu::vectorState();
  iovec area = {vectors.data(), vectors.size()};
  if (!stopped || ::ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &area) != 0)
    return false;
  const ThreadRegisters &r = *stopped;
#define HEATLENS_FIELD(name, field, bit) r.field,
  registers_ = {{HEATLENS_X86_REGISTERS(HEATLENS_FIELD)}, r.flags};
#undef HEATLENS_FIELD
  programCounter_ = r.rip;
  segmentBases_ = {0, r.fsBase, r.gsBase};
  memory_.startOver(thread);
  branches_.clear();
  elapsed_ = 0;
  return true;
}

void LookAhead::trace(uint64_t duration, size_t leastBranches, size_t shift) {
  // A page that the trace has not seen yet is likely to miss a cache.
  constexpr uint64_t pageDuration = 30;
  const uint64_t longest = 8 * duration;
  NativeCpu::guarded([&] {
    size_t wanted = SIZE_MAX;
    while (branches_.size() < wanted && elapsed_ < longest && advance())
      if (wanted == SIZE_MAX && elapsed_ + pageDuration * memory_.pageCount() >= duration)
        wanted = std::max(leastBranches, branches_.size() + 1) + shift;
  });
  const size_t dropped =
      std::min(shift, branches_.size() - std::min(branches_.size(), leastBranches));
  branches_.erase(branches_.begin(), branches_.begin() + dropped);
}

bool LookAhead::step() {
  bool isDone = false;
  NativeCpu::guarded([&] { isDone = advance(); });
  return isDone;
}

std::vector<uint64_t> LookAhead::sampledRegisters() const {
  const auto &r = registers_.general;
  std::vector<uint64_t> sampled = {r[RAX], r[RBX], r[RCX], r[RDX],         r[RSI],
                                   r[RDI], r[RBP], r[RSP], programCounter_};
  llvm::append_range(sampled, llvm::drop_begin(r, RDI + 1));
  return sampled;
}

const Operation &LookAhead::fetch() {
  std::array<uint8_t, Operation::mostBytes> bytes = {};
  const size_t size = memory_.read(programCounter_, bytes.data(), bytes.size());
  if (cpu_.isFull()) {
    operations_.clear();
    cpu_.forgetInstructions();
  }
  Operation &known = operations_[programCounter_];
  if (known.size == 0 || std::memcmp(known.bytes.data(), bytes.data(), known.size) != 0)
    known = decoder_.decode(programCounter_, llvm::ArrayRef(bytes).take_front(size));
  return known;
}

bool LookAhead::advance() {
  const Operation &operation = fetch();
  const uint64_t from = programCounter_;
  elapsed_ += operation.duration;
  std::optional<uint64_t> target;
  if (operation.kind == Kind::Return) {
    if (!popInto(target.emplace()))
      return false;
  } else if (operation.kind == Kind::Jump || operation.kind == Kind::Call) {
    target = valueOf(operation);
    if (!target || (operation.kind == Kind::Call && !push(from + operation.size)))
      return false;
  } else if (operation.kind == Kind::Branch) {
    if (holds(operation.condition, registers_.flags))
      target = operation.constant;
  } else if (!carryOut(operation)) {
    return false;
  }
  programCounter_ = target.value_or(from + operation.size);
  if (target)
    branches_.push_back({from, *target});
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
  const uint64_t address = operation.memory ? addressOf(*operation.memory) : 0;
  const size_t size =
      operation.memory ? memory_.read(address, cpu_.operandBuffer(), operation.width) : 0;
  if (operation.memory && size == 0)
    return false;
  NativeCpu::run(operation.installed, operation.stateParts);
  if (operation.stores || operation.stateParts & NativeCpu::X87)
    memory_.write(address, cpu_.operandBuffer(), size);
  return true;
}

bool LookAhead::moveString(const Operation &operation) {
  constexpr uint64_t mostBytes = 32 << 10;
  constexpr uint64_t directionFlag = 1 << 10;
  auto &general = registers_.general;
  const uint64_t count = operation.isRepeated ? general[RCX] : 1;
  const size_t width = operation.width;
  if (count > mostBytes / width || registers_.flags & directionFlag)
    return false;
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
  elapsed_ += count * width / 8;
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
    return wordAt(addressOf(*operation.memory));
  return operation.operand == Operation::noRegister ? operation.constant
                                                    : registers_.general[operation.operand];
}

bool LookAhead::push(std::optional<uint64_t> value) {
  uint64_t &top = registers_.general[RSP];
  if (!value || memory_.write(top - sizeof top, &*value, sizeof top) != sizeof top)
    return false;
  top -= sizeof top;
  return true;
}

bool LookAhead::popInto(uint64_t &target) {
  const std::optional<uint64_t> value = wordAt(registers_.general[RSP]);
  if (!value)
    return false;
  registers_.general[RSP] += sizeof target;
  target = *value;
  return true;
}

} // namespace heatlens
