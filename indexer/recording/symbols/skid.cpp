#include "indexer/recording/symbols/skid.h"

#include <llvm/TargetParser/Triple.h>

namespace heatlens {

std::vector<uint32_t> likeliestWays(llvm::ArrayRef<Instruction> code) {
  using enum Instruction::Flow;
  std::vector<uint32_t> before(code.size(), none);
  for (uint32_t at = 0; at < code.size(); ++at) {
    const Instruction &instruction = code[at];
    const bool isReached = before[at] != none || at == 0 || !instruction.isPadding;
    if (at + 1 < code.size() && isReached &&
        llvm::is_contained({Next, Call, Branch}, instruction.flow))
      before[at + 1] = at;
    if (const uint32_t target = instruction.target; target != none && target > at)
      before[target] = at;
  }
  // The nearest way back is that of the innermost loop.
  for (uint32_t at = code.size(); at-- > 0;)
    if (const uint32_t target = code[at].target;
        target <= at && (code[at].flow == Branch || before[target] == none))
      before[target] = at;
  return before;
}

Predecessors::Predecessors(const BinaryFile &program, const SymbolTable &symbols)
    : program_(program), symbols_(symbols) {}

uint64_t Predecessors::of(uint64_t address) {
  const llvm::ArrayRef<SymbolTable::Symbol> names = symbols_.around(address);
  if (names.empty() || !program_.hasCode())
    return address;
  if (!functions_.contains(names.front().address))
    addFunction(names.front());
  const auto &pairs = functions_[names.front().address];
  const auto found = llvm::lower_bound(pairs, std::pair(address, uint64_t(0)));
  return found != pairs.end() && found->first == address ? found->second : address;
}

void Predecessors::addFunction(const SymbolTable::Symbol &symbol) {
  const std::vector<Instruction> code = decodeFlow(
      {program_.object().makeTriple().str()},
      {.address = symbol.address, .bytes = program_.bytesAt(symbol.address, symbol.size).str()});
  auto &pairs = functions_[symbol.address];
  for (const auto &[instruction, before] : llvm::zip(code, likeliestWays(code)))
    if (before != none)
      pairs.emplace_back(instruction.address, code[before].address);
}

} // namespace heatlens
