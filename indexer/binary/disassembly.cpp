#include "indexer/binary/disassembly.h"

#include "indexer/binary/mc_target.h"
#include "indexer/support/error.h"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCExpr.h>

#include <mutex>

namespace heatlens {
namespace {

using Flow = Instruction::Flow;

/// What decoding needs. Setting it up takes longer than most functions do.
struct Decoder {
  explicit Decoder(const UnitCode &unit)
      : target(unit.triple), features(target.withAllFeatures(unit.features)),
        context(target.triple, target.syntax.get(), target.registers.get(), features.get()),
        disassembler(target.target.createMCDisassembler(*features, context)),
        symbolic(llvm::MCSymbolRefExpr::create(context.getOrCreateSymbol("symbol"), context)) {}

  static const Decoder &of(const UnitCode &unit) {
    static std::mutex mutex;
    static std::map<std::string, Decoder> decoders;
    const std::lock_guard lock(mutex);
    return decoders.try_emplace(unit.triple + unit.features, unit).first->second;
  }

  McTarget target;
  std::unique_ptr<llvm::MCSubtargetInfo> features;
  llvm::MCContext context;
  std::unique_ptr<const llvm::MCDisassembler> disassembler;
  const llvm::MCExpr *symbolic;
};

Flow flowOf(const McTarget &target, const llvm::MCInst &code) {
  const llvm::MCInstrAnalysis &analysis = *target.analysis;
  if (analysis.isCall(code))
    return Flow::Call;
  if (analysis.isReturn(code) || target.instructions->get(code.getOpcode()).isTrap())
    return Flow::End;
  if (analysis.isIndirectBranch(code))
    return Flow::IndirectJump;
  if (analysis.isConditionalBranch(code))
    return Flow::Branch;
  return analysis.isBranch(code) ? Flow::Jump : Flow::Next;
}

std::vector<Instruction> restoreParsed(const Decoder &decoder, const FunctionCode &function) {
  std::vector<Instruction> instructions;
  for (const ParsedInstruction &parsed : function.parsed) {
    Instruction instruction = {
        .address = instructions.size(), .text = parsed.text, .target = parsed.target};
    instruction.code.setOpcode(parsed.opcode);
    instruction.code.setFlags(parsed.flags);
    for (const auto &[kind, value] : parsed.operands)
      instruction.code.addOperand(
          kind == ParsedOperand::Kind::Register    ? llvm::MCOperand::createReg(value)
          : kind == ParsedOperand::Kind::Immediate ? llvm::MCOperand::createImm(value)
                                                   : llvm::MCOperand::createExpr(decoder.symbolic));
    instruction.flow = flowOf(decoder.target, instruction.code);
    instructions.push_back(std::move(instruction));
  }
  return instructions;
}

class FunctionDecoder {
public:
  FunctionDecoder(const Decoder &decoder, const FunctionCode &function,
                  llvm::ArrayRef<FunctionSymbol> symbols,
                  std::unique_ptr<llvm::MCInstPrinter> printer)
      : decoder_(decoder), function_(function), symbols_(symbols), printer_(std::move(printer)) {
    if (printer_)
      printer_->setPrintBranchImmAsAddress(true);
  }

  std::vector<Instruction> decode() {
    std::vector<Instruction> instructions;
    std::vector<std::pair<size_t, uint64_t>> branches;
    instructions.reserve(function_.bytes.size() / 3);
    for (auto rest = llvm::arrayRefFromStringRef(function_.bytes); !rest.empty();) {
      Instruction &next = instructions.emplace_back();
      next.address = function_.address + function_.bytes.size() - rest.size();
      const uint64_t size = decodeOne(rest, next);
      if (const std::optional<uint64_t> target = nameTarget(next, size))
        branches.emplace_back(instructions.size() - 1, *target);
      rest = rest.drop_front(size);
    }
    for (const auto &[at, target] : branches)
      if (const auto found =
              std::ranges::lower_bound(instructions, target, {}, &Instruction::address);
          found != instructions.end() && found->address == target)
        instructions[at].target = found - instructions.begin();
    return instructions;
  }

private:
  uint64_t decodeOne(llvm::ArrayRef<uint8_t> bytes, Instruction &instruction) const {
    uint64_t size = 0;
    const bool isValid =
        decoder_.disassembler->getInstruction(instruction.code, size, bytes, instruction.address,
                                              llvm::nulls()) != llvm::MCDisassembler::Fail;
    size = std::clamp<uint64_t>(size, 1, bytes.size());
    instruction.flow = isValid ? flowOf(decoder_.target, instruction.code) : Flow::Invalid;
    instruction.size = size;
    instruction.isPadding =
        decoder_.target.instructions->getName(instruction.code.getOpcode()).contains("NOOP");
    if (!printer_)
      return size;
    instruction.text = isValid ? printInstruction(*printer_, instruction.code, instruction.address,
                                                  *decoder_.features)
                               : "(not an instruction)";
    return size;
  }

  /// Puts a name in place of the address that it goes to, and returns one inside the function.
  std::optional<uint64_t> nameTarget(Instruction &instruction, uint64_t size) const {
    uint64_t target = 0;
    if (!llvm::is_contained({Flow::Call, Flow::Branch, Flow::Jump}, instruction.flow) ||
        !decoder_.target.analysis->evaluateBranch(instruction.code, instruction.address, size,
                                                  target))
      return std::nullopt;
    const auto relocation = std::ranges::lower_bound(function_.relocations, instruction.address, {},
                                                     &CodeSymbol::address);
    const auto symbol = std::ranges::lower_bound(symbols_, target, {}, &FunctionSymbol::address);
    if (relocation != function_.relocations.end() &&
        relocation->address < instruction.address + size) {
      target = relocation->target;
      instruction.callee = relocation->name;
    } else if (symbol != symbols_.end() && symbol->address == target) {
      instruction.callee = symbol->name;
    }
    const bool isInside =
        instruction.flow != Flow::Call && target - function_.address < function_.bytes.size();
    if (isInside)
      instruction.callee.clear();
    if (printer_ && (isInside || !instruction.callee.empty()))
      instruction.text.replace(instruction.text.rfind(' ') + 1, std::string::npos,
                               isInside ? ".L" + llvm::utohexstr(target, true)
                                        : instruction.callee);
    return isInside ? std::optional(target) : std::nullopt;
  }

  const Decoder &decoder_;
  const FunctionCode &function_;
  llvm::ArrayRef<FunctionSymbol> symbols_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

} // namespace

std::vector<Instruction> decodeFlow(const UnitCode &unit, const FunctionCode &function) {
  return FunctionDecoder(Decoder::of(unit), function, {}, nullptr).decode();
}

std::vector<Instruction> disassemble(const UnitCode &unit, const FunctionCode &function,
                                     llvm::ArrayRef<FunctionSymbol> symbols, bool isIntel) {
  const Decoder &decoder = Decoder::of(unit);
  std::vector<Instruction> instructions =
      function.parsed.empty()
          ? FunctionDecoder(decoder, function, symbols, decoder.target.printer(isIntel)).decode()
          : restoreParsed(decoder, function);
  auto next = function.rows.begin();
  for (Instruction &instruction : instructions) {
    while (next != function.rows.end() && next->address <= instruction.address)
      ++next;
    instruction.row = next == function.rows.begin() ? nullptr : &next[-1];
  }
  return instructions;
}

std::optional<bool> usesFramePointers(const UnitCode &unit) {
  if (!unit.triple.starts_with("x86_64") || unit.functions.empty())
    return std::nullopt;
  // Without the flag, only the rare function with a frame of varying size starts like this.
  constexpr llvm::StringLiteral pushAndCopy = "\x55\x48\x89\xe5";
  const size_t framed = llvm::count_if(unit.functions, [&](const FunctionCode &function) {
    return llvm::StringRef(function.bytes).contains(pushAndCopy);
  });
  return 2 * framed > unit.functions.size();
}

} // namespace heatlens
