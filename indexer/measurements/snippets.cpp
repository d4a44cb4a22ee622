#include "indexer/measurements/snippets.h"

#include "indexer/support/error.h"

#include "indexer/binary/x86_address.h"
#include <llvm/MC/MCFixup.h>
#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

constexpr size_t copies = 120;
/// By size. The last slot is only read. rax, rcx and rdx are left to the instructions that imply
/// them, rsi to the memory and rbp to the loop.
constexpr size_t slots = 10;
constexpr size_t sourceSlot = slots - 1;
constexpr std::array<std::array<const char *, slots>, 4> generalSlots = {
    {{"R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "RDI", "RBX"},
     {"R8D", "R9D", "R10D", "R11D", "R12D", "R13D", "R14D", "R15D", "EDI", "EBX"},
     {"R8W", "R9W", "R10W", "R11W", "R12W", "R13W", "R14W", "R15W", "DI", "BX"},
     {"R8B", "R9B", "R10B", "R11B", "R12B", "R13B", "R14B", "R15B", "DIL", "BL"}}};

using enum x86::AddressPart;

} // namespace

struct SnippetMaker::Shape {
  const llvm::MCInstrDesc &description;
  llvm::StringRef name;
  std::optional<unsigned> memory;
  /// The operands that are registers which it reads, apart from those of the address.
  std::vector<unsigned> sources;
  /// It reads and writes a register that it does not name, as `div` and `adc` do.
  bool chainsByItself = false;
};

SnippetMaker::SnippetMaker()
    : context_(target.triple, target.syntax.get(), target.registers.get(), features_.get()),
      emitter_(target.target.createMCCodeEmitter(*target.instructions, context_)) {
  for (unsigned id = 1; id < target.registers->getNumRegs(); ++id)
    registers_[target.registers->getName(id)] = id;
}

SnippetMaker::Shape SnippetMaker::shapeOf(const llvm::MCInst &instruction) const {
  Shape shape = {target.instructions->get(instruction.getOpcode()),
                 target.instructions->getName(instruction.getOpcode())};
  shape.memory = x86::firstMemoryOperand(shape.description);
  for (unsigned at = shape.description.getNumDefs(); at < instruction.size(); ++at)
    if (const llvm::MCOperand &operand = instruction.getOperand(at);
        operand.isReg() && operand.getReg() && !(shape.memory && at - *shape.memory < AddressParts))
      shape.sources.push_back(at);
  for (const llvm::MCPhysReg written : shape.description.implicit_defs())
    for (const llvm::MCPhysReg read : shape.description.implicit_uses())
      shape.chainsByItself |= target.registers->regsOverlap(written, read);
  return shape;
}

llvm::MCRegister SnippetMaker::inSlot(llvm::MCRegister like, size_t slot) const {
  const llvm::StringRef name = target.registers->getName(like);
  if (name.size() > 3 && name.substr(1, 2) == "MM")
    return registers_.lookup(text("{0}{1}", name.take_front(3), slot + 1));
  for (const auto &[size, kind] :
       llvm::zip(generalSlots, std::array{"GR64", "GR32", "GR16", "GR8"}))
    for (const llvm::MCRegisterClass &members : target.registers->regclasses())
      if (llvm::StringRef(target.registers->getRegClassName(&members)) == kind &&
          members.contains(like) && name != "RIP")
        return registers_.lookup(size[slot]);
  return {};
}

std::string SnippetMaker::obstacleTo(const llvm::MCInst &instruction) const {
  static const llvm::Regex unsafe(
      "^(PUSH|POP[^C]|LEAVE|ENTER|SYS|INT|UD|HLT|TRAP|RD|WR|X(SAVE|RSTOR|"
      "BEGIN|END|GETBV)|LDMXCSR|VLDMXCSR|ST[DI]|BT.*mr)|_PREFIX|GATHER|SCATTER|"
      "^(MOVS|STOS|LODS|SCAS|CMPS)[BWLQ]$");
  const Shape shape = shapeOf(instruction);
  if (shape.description.isBranch() || shape.description.isCall() || shape.description.isReturn())
    return "it changes the flow of control";
  if (shape.name.contains("NOOP"))
    return "it does nothing";
  if (unsafe.match(shape.name) || shape.description.isPseudo() ||
      (shape.description.hasUnmodeledSideEffects() && !shape.name.contains("DIV")))
    return "it is not safe to run on its own";
  if (shape.memory && (shape.name.starts_with("DIV") || shape.name.starts_with("IDIV")) &&
      shape.chainsByItself)
    return "it would divide by zero";
  if (shape.memory ? *shape.memory + AddressParts > instruction.size()
                   : shape.description.mayLoad() || shape.description.mayStore())
    return "it touches memory that it does not name";
  const auto isUnusual = [&](unsigned at) {
    return instruction.getOperand(at).isReg() && !inSlot(instruction.getOperand(at).getReg(), 0);
  };
  if (llvm::any_of(llvm::seq(shape.description.getNumDefs()), isUnusual) ||
      (llvm::any_of(shape.sources, isUnusual) && !shape.name.starts_with("LEA")))
    return "it uses a register that is neither general nor for vectors";
  return "";
}

llvm::MCInst SnippetMaker::placed(const llvm::MCInst &instruction, const Shape &shape,
                                  size_t slot) const {
  llvm::MCInst copy = instruction;
  const auto move = [&](unsigned at, size_t to) {
    const llvm::MCRegister name = inSlot(copy.getOperand(at).getReg(), to);
    copy.getOperand(at).setReg(name ? name : registers_.lookup("RBX"));
  };
  for (unsigned at = 0; at < shape.description.getNumDefs(); ++at)
    move(at, slot);
  for (const unsigned at : shape.sources)
    move(at,
         shape.description.getOperandConstraint(at, llvm::MCOI::TIED_TO) >= 0 ? slot : sourceSlot);
  if (const std::optional<unsigned> first = shape.memory) {
    copy.getOperand(*first + Base) = llvm::MCOperand::createReg(registers_.lookup("RSI"));
    copy.getOperand(*first + Scale) = llvm::MCOperand::createImm(1);
    copy.getOperand(*first + Displacement) = llvm::MCOperand::createImm(0);
    for (const unsigned part : {Index, Segment})
      copy.getOperand(*first + part) = llvm::MCOperand::createReg(0);
  }
  return copy;
}

void SnippetMaker::append(const llvm::MCInst &instruction, Snippet &snippet) const {
  llvm::SmallVector<char, 16> bytes;
  llvm::SmallVector<llvm::MCFixup, 1> fixups;
  emitter_->encodeInstruction(instruction, bytes, fixups, *features_);
  snippet.code.append(bytes.begin(), bytes.end());
  if (snippet.copies++ > 0)
    return;
  snippet.firstCopy = snippet.code;
  snippet.key = target.instructions->getName(instruction.getOpcode());
  for (const llvm::MCOperand &operand : instruction)
    snippet.key += operand.isImm()    ? text(" i_{0:x}", uint64_t(operand.getImm()))
                   : operand.getReg() ? text(" {0}", target.registers->getName(operand.getReg()))
                                      : " %noreg";
}

Snippet SnippetMaker::chained(const llvm::MCInst &instruction) const {
  static const llvm::Regex keepsZero("^(MOV|ADD|SUB|AND|OR|XOR|IMUL)(SX|ZX)?(32|64)rm[0-9]*$");
  const Shape shape = shapeOf(instruction);
  llvm::MCInst copy = placed(instruction, shape, 0);
  const bool hasResult = shape.description.getNumDefs() > 0;
  const auto readsResult = [&](unsigned at) {
    return hasResult &&
           target.registers->regsOverlap(copy.getOperand(at).getReg(), copy.getOperand(0).getReg());
  };
  Snippet snippet;
  if (shape.memory) {
    // The model's latency starts at the address, so the result has to be the next index.
    if (!keepsZero.match(shape.name))
      return {};
    copy.getOperand(*shape.memory + Index).setReg(registers_.lookup(generalSlots[0][0]));
    snippet.registerValue = 0;
  } else if (!shape.chainsByItself && llvm::none_of(shape.sources, readsResult)) {
    const auto canRead = [&](unsigned at) {
      return hasResult && target.registers->regsOverlap(inSlot(copy.getOperand(at).getReg(), 0),
                                                        copy.getOperand(0).getReg());
    };
    const auto source = llvm::find_if(shape.sources, canRead);
    // A move to the same register is the one that is never eliminated.
    if (source == shape.sources.end() || shape.description.isMoveReg())
      return {};
    copy.getOperand(*source).setReg(inSlot(copy.getOperand(*source).getReg(), 0));
  }
  while (snippet.copies < copies)
    append(copy, snippet);
  return snippet;
}

Snippet SnippetMaker::independent(const llvm::MCInst &instruction) const {
  constexpr int64_t lineBytes = 64;
  const Shape shape = shapeOf(instruction);
  Snippet snippet;
  while (snippet.copies < copies && !shape.chainsByItself) {
    llvm::MCInst copy = placed(instruction, shape, snippet.copies % sourceSlot);
    // An update of memory would wait for the last one of that place.
    if (shape.memory && shape.description.mayStore() && shape.description.mayLoad())
      copy.getOperand(*shape.memory + Displacement)
          .setImm(lineBytes * int64_t(snippet.copies % 30));
    append(copy, snippet);
  }
  return snippet;
}

} // namespace heatlens
