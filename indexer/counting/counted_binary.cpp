#include "indexer/counting/counted_binary.h"

#include "indexer/profile/record.h"

namespace heatlens {

std::vector<Instruction> CountedBinary::decode(const SymbolTable::Symbol &symbol) const {
  return decodeFlow(
      {file.object().makeTriple().str()},
      {.address = symbol.address, .bytes = file.bytesAt(symbol.address, symbol.size).str()});
}

void CountedBinary::addFunction(const SymbolTable::Symbol &symbol, llvm::ArrayRef<Instruction> code,
                                llvm::ArrayRef<uint64_t> counts) {
  CountedFunction function = {symbol.name.str(), symbol.address, symbol.size};
  uint64_t before = 0;
  for (const auto &[instruction, count] : llvm::zip_equal(code, counts)) {
    if (std::exchange(before, count) != count && count > 0)
      function.runs.push_back({instruction.address, instruction.address, count});
    if (count > 0)
      function.runs.back().to = instruction.address;
    // It comes and goes with the code's alignment.
    addCount(function.instructions, instruction.isPadding ? 0 : count);
  }
  if (!function.runs.empty())
    functions_[symbol.address] = std::move(function);
}

void CountedBinary::addJump(const CountedSpan &jump) {
  const auto names = symbols.around(jump.from ? jump.from : jump.to);
  if (const auto found = names.empty() ? functions_.end() : functions_.find(names.front().address);
      found != functions_.end() && jump.count > 0)
    found->second.jumps.push_back(jump);
}

CountedModule CountedBinary::finish() {
  CountedModule module = {path_, file.buildId()};
  for (auto &[address, function] : functions_)
    module.functions.push_back(std::move(function));
  return module;
}

} // namespace heatlens
