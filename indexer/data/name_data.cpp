#include "indexer/data/name_data.h"

#include "indexer/data/access_namer.h"
#include "indexer/data/touches.h"
#include "indexer/names/names.h"

namespace heatlens {
namespace {

using Flow = Instruction::Flow;

/// Gives a function's samples to the instructions that caused them.
class Blame {
public:
  Blame(llvm::ArrayRef<Instruction> code, llvm::ArrayRef<InstructionWeight> samples, bool hasSkid)
      : code_(code), hasSkid_(hasSkid), samples_(code.size() + 1), waysIn_(samples_.size()),
        blockOf_(code.size()) {
    for (const auto &[offset, weight] : samples)
      samples_[std::ranges::lower_bound(code, code.front().address + offset, {},
                                        &Instruction::address) -
               code.begin()] += weight;
    for (const auto &[at, instruction] : llvm::enumerate(code)) {
      waysIn_[at + 1] += instruction.flow == Flow::Next || instruction.flow == Flow::Call ||
                         instruction.flow == Flow::Branch;
      if (instruction.target != none)
        ++waysIn_[instruction.target];
    }
    for (uint32_t at = 0; at < code.size(); ++at) {
      const bool goesOn = at > 0 && waysIn_[at] == 1 &&
                          (code[at - 1].flow == Flow::Next || code[at - 1].flow == Flow::Call);
      if (!goesOn)
        blockSamples_.push_back(0);
      blockOf_[at] = blockSamples_.size() - 1;
      blockSamples_.back() += samples_[at];
    }
  }

  /// A sample lies just after its cause. A comparison and its branch are one to the CPU, so theirs
  /// lies at either end of that branch.
  uint64_t costOf(uint32_t at, bool isComparison) const {
    if (!hasSkid_)
      return samples_[at];
    const bool isFused =
        isComparison && at + 1 < code_.size() && code_[at + 1].flow == Flow::Branch;
    uint64_t cost = code_[at].flow == Flow::Next ? shareOf(at + 1) : 0;
    if (isFused)
      cost += shareOf(at + 2) + (code_[at + 1].target == none ? 0 : shareOf(code_[at + 1].target));
    return cost;
  }

  uint64_t costOfBlock(uint32_t at) const { return blockSamples_[blockOf_[at]]; }

private:
  uint64_t shareOf(uint32_t at) const { return samples_[at] / std::max(1U, waysIn_[at]); }

  const llvm::ArrayRef<Instruction> code_;
  const bool hasSkid_;
  std::vector<uint64_t> samples_;
  std::vector<uint32_t> waysIn_;
  std::vector<uint32_t> blockOf_;
  std::vector<uint64_t> blockSamples_;
};

/// 0 unless exactly one function fits.
uint64_t addressOf(const NameData::Function &function,
                   const llvm::StringMap<std::vector<SymbolTable::Symbol>> &symbols) {
  std::set<uint64_t> addresses;
  if (const auto found = symbols.find(stemOf(foldedNames(function.name).front()));
      found != symbols.end())
    for (const SymbolTable::Symbol &symbol : found->second)
      if (symbol.size == function.size)
        addresses.insert(symbol.address);
  return addresses.size() == 1 ? *addresses.begin() : 0;
}

std::vector<BuildLine> linesAt(const DebugInfo &debug, uint64_t address) {
  using Specifier = llvm::DILineInfoSpecifier;
  const llvm::DIInliningInfo frames = debug.context->getInliningInfoForAddress(
      {address},
      {Specifier::FileLineInfoKind::AbsoluteFilePath, Specifier::FunctionNameKind::None});
  std::vector<BuildLine> lines;
  for (uint32_t depth = 0; depth < frames.getNumberOfFrames(); ++depth)
    if (const llvm::DILineInfo &frame = frames.getFrame(depth); frame.Line != 0)
      lines.push_back({frame.FileName, frame.Line});
  return lines;
}

} // namespace

NamedData NameData::run(JobTrace &trace) const {
  const DebugInfo &debug = openedBuild(build);
  trace.isKept = debug.entries.missingFile.empty();
  const llvm::Triple triple = debug.binary.object().makeTriple();
  if (triple.getArch() != llvm::Triple::x86_64)
    return {};
  static AccessNamer namer(debug);
  static const McTarget target(triple.str());
  llvm::StringMap<std::vector<SymbolTable::Symbol>> symbols;
  if (llvm::any_of(functions, [](const Function &function) { return function.address == 0; }))
    for (const SymbolTable::Symbol &symbol : debug.symbols.all())
      symbols[stemOf(symbol.name)].push_back(symbol);

  NamedData data = {.isFromClang = debug.binary.section(".comment").contains("clang version")};
  std::map<uint32_t, uint32_t> layouts;
  for (const Function &function : functions) {
    const uint64_t address = function.address ? function.address : addressOf(function, symbols);
    const std::vector<Instruction> code =
        decodeFlow({triple.str()}, {.address = address,
                                    .bytes = debug.binary.bytesAt(address, function.size).str()});
    if (address == 0 || code.empty())
      continue;
    const Blame blame(code, function.samples, hasSkid);
    for (auto &[at, access] :
         namer.accessesIn(code, llvm::StringRef(function.name).contains(".cold"))) {
      const llvm::StringRef opcode = target.instructions->getName(code[at].code.getOpcode());
      access.cost = blame.costOf(at, opcode.starts_with("CMP") || opcode.starts_with("TEST"));
      access.blockCost = std::max(access.cost, blame.costOfBlock(at));
      if (isOnlyWhatRan && access.blockCost == 0)
        continue;
      if (!access.isOnStack)
        access.touches = touchesOf(target, code, at, function.registers);
      if (access.cost > 0 || !access.touches.empty())
        access.lines = linesAt(debug, access.address);
      if (access.layout != none) {
        const auto [known, isNew] = layouts.try_emplace(access.layout, data.structs.size());
        if (isNew)
          data.structs.push_back(namer.structs[access.layout]);
        access.layout = known->second;
      }
      data.accesses.push_back(std::move(access));
    }
  }
  return data;
}

} // namespace heatlens
