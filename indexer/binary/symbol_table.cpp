#include "indexer/binary/symbol_table.h"

#include "indexer/binary/mc_target.h"
#include "indexer/support/error.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/StringSaver.h>

namespace heatlens {

SymbolTable::SymbolTable(const BinaryFile &file) {
  const auto sort = [&] { std::ranges::stable_sort(symbols_, {}, &Symbol::address); };
  file.forEachFunction([&](llvm::StringRef name, uint64_t address, uint64_t size) {
    symbols_.push_back({address, size, name});
  });
  sort();
  // In an object file, each section starts at 0.
  if (file.object().isRelocatableObject())
    return;
  std::vector<Symbol> labels;
  file.forEachLabel([&](llvm::StringRef name, uint64_t address, uint64_t size) {
    if (around(address).empty() && startingAt(address).empty())
      labels.push_back({address, size, name});
  });
  llvm::append_range(symbols_, labels);
  sort();
  for (Symbol &symbol : symbols_) {
    if (symbol.size != 0)
      continue;
    const llvm::ArrayRef<Symbol> aliases = startingAt(symbol.address);
    const uint64_t next = aliases.end() == all().end() ? UINT64_MAX : aliases.end()->address;
    const uint64_t known = std::ranges::max(aliases, {}, &Symbol::size).size;
    symbol.size = known ? known : std::min(next, file.codeEnd(symbol.address)) - symbol.address;
  }
}

void SymbolTable::addStubs(const BinaryFile &program) {
  constexpr uint64_t stubBytes = 16;
  const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&program.object());
  if (!elf || !program.hasCode())
    return;
  const llvm::Triple triple = elf->makeTriple();
  if (!triple.isX86() && !triple.isAArch64() && !triple.isARM() && !triple.isRISCV())
    return;
  for (const llvm::object::ELFPltEntry &stub :
       elf->getPltEntries(*McTarget(triple.str()).subtarget))
    if (stub.Symbol)
      symbols_.push_back({stub.Address, stubBytes,
                          llvm::StringSaver(*stubNames_)
                              .save(orFail(llvm::object::SymbolRef(*stub.Symbol, elf).getName(),
                                           elf->getFileName()) +
                                    "@plt")});
  std::ranges::stable_sort(symbols_, {}, &Symbol::address);
}

llvm::ArrayRef<SymbolTable::Symbol> SymbolTable::startingAt(uint64_t address) const {
  const auto found = std::ranges::equal_range(symbols_, address, {}, &Symbol::address);
  return {std::to_address(found.begin()), found.size()};
}

llvm::ArrayRef<SymbolTable::Symbol> SymbolTable::around(uint64_t address) const {
  const auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (next == symbols_.begin())
    return {};
  const llvm::ArrayRef<Symbol> aliases = startingAt(next[-1].address);
  const auto holds = [&](const Symbol &symbol) { return address - symbol.address < symbol.size; };
  return llvm::any_of(aliases, holds) ? aliases : llvm::ArrayRef<Symbol>();
}

const SymbolTable::Symbol &SymbolTable::best(llvm::ArrayRef<Symbol> aliases,
                                             llvm::StringRef debugName) {
  return *std::ranges::min_element(aliases, {}, [&](const Symbol &symbol) {
    return std::tuple(symbol.name != debugName || symbol.name.starts_with("__GI_"),
                      symbol.name.find_first_not_of('_'), symbol.name.size());
  });
}

} // namespace heatlens
