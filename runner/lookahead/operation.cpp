#include "runner/lookahead/operation.h"

#include "indexer/binary/x86_address.h"
#include "indexer/binary/x86_code.h"
#include "indexer/binary/x86_registers.h"
#include "runner/lookahead/known_instructions.h"

#include <llvm/MC/MCFixup.h>

namespace heatlens {
namespace {

using Kind = Operation::Kind;
using llvm::StringRef;

using x86::AddressPart;
using enum x86::AddressPart;

} // namespace

OperationDecoder::OperationDecoder(NativeCpu &cpu)
    : cpu_(cpu),
      context_(target_.triple, target_.syntax.get(), target_.registers.get(), features_.get()),
      disassembler_(target_.target.createMCDisassembler(*features_, context_)),
      emitter_(target_.target.createMCCodeEmitter(*target_.instructions, context_)) {}

Operation OperationDecoder::decode(uint64_t address, llvm::ArrayRef<uint8_t> bytes) {
  Operation operation;
  llvm::MCInst code;
  uint64_t size = 0;
  if (disassembler_->getInstruction(code, size, bytes, address, llvm::nulls()) !=
      llvm::MCDisassembler::Success)
    return operation;
  // LLVM takes a lock for an instruction of its own. The copy of memory needs none.
  const bool isLock = target_.instructions->getName(code.getOpcode()) == "LOCK_PREFIX";
  if (isLock) {
    operation = decode(address + size, bytes.drop_front(size));
    size += operation.size;
  }
  operation.size = size;
  llvm::copy(bytes.take_front(size), operation.bytes.begin());
  if (isLock)
    return operation;
  const StringRef name = target_.instructions->getName(code.getOpcode());
  const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
  const Kind kind = kindOf(code, target_);
  operation.demands = demands.of(code);
  if (const std::optional<unsigned> hinted = x86::firstMemoryOperand(description);
      hinted && operation.demands.prefetches)
    operation.memory = addressOf(code, *hinted, address + size);
  if (kind == Kind::CopyString || kind == Kind::FillString) {
    operation.width = 1 << StringRef("BWLQ").find(name.back());
    operation.isRepeated = llvm::is_contained(bytes.take_front(size), 0xf3);
  }
  if (llvm::is_contained({Kind::Unknown, Kind::Nothing, Kind::CopyString, Kind::FillString},
                         kind)) {
    operation.kind = kind;
    return operation;
  }

  const bool isAddress = name.starts_with("LEA") && kind == Kind::Native;
  const std::optional<unsigned> memory = isAddress ? 1 : x86::firstMemoryOperand(description);
  if (memory && *memory + AddressParts <= code.getNumOperands())
    operation.memory = addressOf(code, *memory, address + size);
  if (memory && !operation.memory && !isAddress)
    return operation;
  operation.kind = kind;
  if (isAddress && operation.memory && name != "LEA16r") {
    operation.kind = Kind::LoadAddress;
    operation.operand = numberOf(code.getOperand(0).getReg());
    operation.width = name == "LEA64r" ? 8 : 4;
  } else if (kind == Kind::Native) {
    operation.memory = isAddress ? std::nullopt : operation.memory;
    makeNative(code, isAddress ? std::nullopt : memory, operation);
  } else if (!memory && code.getNumOperands() > 0 && code.getOperand(0).isReg()) {
    operation.operand = numberOf(code.getOperand(0).getReg());
  } else if (!memory && code.getNumOperands() > 0) {
    operation.constant = code.getOperand(0).getImm() + (kind == Kind::Push ? 0 : address + size);
    operation.condition = kind == Kind::Branch ? code.getOperand(1).getImm() : 0;
  }
  return operation;
}

uint8_t OperationDecoder::numberOf(llvm::MCRegister name) const {
  return target_.registers->getEncodingValue(name) % 16;
}

std::optional<Operation::Address> OperationDecoder::addressOf(const llvm::MCInst &code,
                                                              unsigned first, uint64_t next) const {
  const auto nameOf = [&](unsigned part) -> StringRef {
    const llvm::MCOperand &operand = code.getOperand(first + part);
    return !operand.isReg()   ? "?"
           : operand.getReg() ? target_.registers->getName(operand.getReg())
                              : "";
  };
  if (!code.getOperand(first + Scale).isImm() || !code.getOperand(first + Displacement).isImm())
    return std::nullopt;
  Operation::Address address = {.scale = uint8_t(code.getOperand(first + Scale).getImm()),
                                .displacement =
                                    uint64_t(code.getOperand(first + Displacement).getImm())};
  for (auto [part, number] : {std::pair(Base, &address.base), {Index, &address.index}}) {
    const StringRef name = nameOf(part);
    if (name == "RIP")
      address.displacement += next;
    else if (name.starts_with("R") && !name.ends_with("D") && name != "RIZ")
      *number = numberOf(code.getOperand(first + part).getReg());
    else if (!name.empty() && name != "RIZ")
      return std::nullopt;
  }
  using enum Operation::Address::Segment;
  address.segment = nameOf(AddressPart::Segment) == "FS"   ? Fs
                    : nameOf(AddressPart::Segment) == "GS" ? Gs
                                                           : None;
  return address;
}

llvm::MCRegister OperationDecoder::registerNumbered(unsigned number) const {
  unsigned id = 1;
  while (StringRef(target_.registers->getName(id)) != x86::registerNames[number])
    ++id;
  return id;
}

NativeCpu::Needs OperationDecoder::needsOf(const llvm::MCInst &code,
                                           std::optional<unsigned> memory) const {
  const llvm::MCInstrDesc &description = target_.instructions->get(code.getOpcode());
  const StringRef name = target_.instructions->getName(code.getOpcode());
  llvm::SmallVector<llvm::MCRegister> used;
  llvm::append_range(used, description.implicit_uses());
  llvm::append_range(used, description.implicit_defs());
  for (const auto &[index, operand] : llvm::enumerate(code))
    if (operand.isReg() && operand.getReg() && !(memory && index - *memory < AddressParts))
      used.push_back(operand.getReg());

  NativeCpu::Needs needs = {.isExtended = name.starts_with("V"),
                            .setsFloatControl = name.ends_with("LDMXCSR")};
  for (const llvm::MCRegister each : used) {
    const std::optional<uint8_t> slot = slotOf(each, target_);
    if (!slot)
      continue;
    if (*slot < Demands::Vectors)
      needs.general |= 1U << *slot;
    else if (*slot < Demands::Masks)
      needs.vectors |= 1U << (*slot - Demands::Vectors);
    else if (*slot < Demands::Flags)
      needs.masks |= 1U << (*slot - Demands::Masks);
    needs.writesFlags |= *slot == Demands::Flags;
    needs.usesX87 |= *slot == Demands::X87;
  }
  // LLVM does not list the flags for the x87's conditional moves.
  needs.writesFlags |= needs.usesX87;
  needs.readsFlags = needs.writesFlags && !x86::replacesFlags(name);
  // These four can be a base beside any operand, and no instruction needs them all.
  for (const uint8_t number : {x86::RDI, x86::RSI, x86::RCX, x86::RDX})
    if (memory && !needs.pointer && !(needs.general >> number & 1))
      needs.pointer = number;
  return needs;
}

void OperationDecoder::makeNative(llvm::MCInst code, std::optional<unsigned> memory,
                                  Operation &operation) {
  const NativeCpu::Needs needs = needsOf(code, memory);
  if (memory && !needs.pointer) {
    operation.kind = Kind::Unknown;
    return;
  }
  llvm::SmallString<16> encoded;
  if (memory) {
    for (const unsigned part : {Index, Segment})
      code.getOperand(*memory + part).setReg(llvm::MCRegister());
    code.getOperand(*memory + Base).setReg(registerNumbered(*needs.pointer));
    code.getOperand(*memory + Scale).setImm(1);
    code.getOperand(*memory + Displacement).setImm(0);
    code.setFlags(0);
    llvm::SmallVector<llvm::MCFixup, 1> fixups;
    emitter_->encodeInstruction(code, encoded, fixups, *features_);
  } else {
    llvm::append_range(encoded, llvm::ArrayRef(operation.bytes).take_front(operation.size));
  }
  operation.installed = cpu_.install(llvm::arrayRefFromStringRef(encoded), needs);
}

} // namespace heatlens
