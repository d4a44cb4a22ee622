#include "indexer/recording/symbolizer.h"

#include "indexer/binary/code_map.h"
#include "indexer/binary/debug_info.h"
#include "indexer/binary/mc_target.h"
#include "indexer/profile/names.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/StringSaver.h>

namespace heatlens {
namespace {

struct Symbol {
  llvm::StringRef name;
  uint64_t size = 0;
};
using Symbols = std::multimap<uint64_t, Symbol>;

/// Each section has its own distance from file offset to address, under lld above all.
std::optional<uint64_t> addressOfOffset(const BinaryFile &binary, uint64_t offset) {
  if (llvm::isa<llvm::object::ELFObjectFileBase>(binary.object()))
    for (const llvm::object::ELFSectionRef section : binary.object().sections())
      if (section.isText() && offset - section.getOffset() < section.getSize())
        return section.getAddress() + offset - section.getOffset();
  return std::nullopt;
}

/// Loading moves code by whole pages.
std::optional<uint64_t> addressOfHint(const Symbols &symbols, const StackAddress &address) {
  constexpr uint64_t page = 4096;
  for (const auto &[start, symbol] : symbols)
    if ((start + address.hintOffset - address.value) % page == 0 &&
        address.hintOffset <= symbol.size &&
        (isCalled(symbol.name, address.hint) ||
         isCalled(symbol.name, llvm::StringRef(address.hint).split('<').first.rsplit("::").second)))
      return start + address.hintOffset;
  return std::nullopt;
}

void addFrames(const CodeMap &code, const UnitMap &unit, uint64_t place, StackAddress &address,
               UnitMap &files) {
  const auto next =
      std::ranges::upper_bound(code.rows, CodeMap::Address(0, place), {}, &CodeMap::Row::address);
  if (next == code.rows.begin())
    return;
  const auto fileAt = [&](uint32_t file) {
    return files.internFile(unit.files[file].path, unit.files[file].md5);
  };
  uint32_t file = next[-1].file;
  uint32_t line = next[-1].line;
  for (uint32_t id = next[-1].scope; id != none; id = code.scopes[id].parent) {
    const CodeMap::Scope &scope = code.scopes[id];
    if (scope.definition != none) {
      const Definition &definition = unit.definitions[scope.definition];
      address.frames.push_back({definition.name, fileAt(definition.file), definition.line,
                                definition.endLine, fileAt(file), line});
    }
    file = scope.callFile;
    line = scope.callLine;
  }
}

struct UnitLines {
  UnitLines(const DebugInfo &debug, uint32_t id) : code(*debug.units[id], debug.symbols, unit) {
    code.addLineSpots();
  }
  UnitMap unit;
  CodeMap code;
};

void addSymbol(const Symbols &symbols, uint64_t place, StackAddress &address) {
  const auto next = symbols.upper_bound(place);
  if (next == symbols.begin())
    return;
  const auto [first, last] = symbols.equal_range(std::prev(next)->first);
  // Of the aliases, the one that the debug information has is best, and then the plainest.
  const auto &[start, symbol] = *std::ranges::min_element(first, last, {}, [&](const auto &entry) {
    const llvm::StringRef name = entry.second.name;
    return std::tuple(address.frames.empty() || name != address.frames.back().function ||
                          name.starts_with("__GI_"),
                      name.find_first_not_of('_'), name.size());
  });
  if (place - start >= symbol.size)
    return;
  address.frames.resize(std::max<size_t>(1, address.frames.size()));
  address.frames.back().function = symbol.name;
  address.symbolSize = symbol.size;
  address.symbolOffset = place - start;
}

} // namespace

Symbolized symbolize(const std::string &binaryPath, const std::vector<StackAddress> &likely,
                     llvm::function_ref<std::vector<StackAddress>()> awaitAddresses) {
  const DebugInfo debug(binaryPath);
  Symbols symbols;
  debug.debugFile.forEachFunction([&](llvm::StringRef name, uint64_t start, uint64_t size) {
    symbols.emplace(start, Symbol{name, size});
  });
  llvm::BumpPtrAllocator memory;
  if (const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&debug.binary.object());
      elf && (elf->makeTriple().isX86() || elf->makeTriple().isAArch64()))
    for (const llvm::object::ELFPltEntry &stub :
         elf->getPltEntries(*McTarget(elf->makeTriple().str()).subtarget))
      if (stub.Symbol)
        symbols.emplace(
            stub.Address,
            Symbol{llvm::StringSaver(memory).save(
                       orFail(llvm::object::SymbolRef(*stub.Symbol, elf).getName(), binaryPath) +
                       "@plt"),
                   16});
  const auto placeOf = [&](const StackAddress &address) {
    const auto place = address.kind == StackAddress::Kind::FileOffset
                           ? addressOfOffset(debug.binary, address.value)
                           : addressOfHint(symbols, address);
    return place ? std::optional(*place - address.isReturn) : std::nullopt;
  };
  constexpr size_t mostUnitsAhead = 16;
  std::map<uint32_t, UnitLines> units;
  for (const StackAddress &address : likely)
    if (const auto place = placeOf(address); place && units.size() < mostUnitsAhead)
      if (const uint32_t id = debug.unitAt(*place); id != none)
        units.try_emplace(id, debug, id);

  std::vector<StackAddress> addresses = awaitAddresses();
  std::map<uint32_t, std::vector<std::pair<uint64_t, StackAddress *>>> byUnit;
  for (StackAddress &address : addresses)
    if (const auto place = placeOf(address))
      byUnit[debug.unitAt(*place)].emplace_back(*place, &address);

  Symbolized result;
  UnitMap files;
  for (const auto &[id, members] : byUnit) {
    const UnitLines *lines = id == none ? nullptr : &units.try_emplace(id, debug, id).first->second;
    for (const auto &[place, address] : members) {
      if (lines)
        addFrames(lines->code, lines->unit, place, *address, files);
      addSymbol(symbols, place, *address);
    }
    if (lines && !lines->unit.error.empty())
      result.error = lines->unit.error;
    units.erase(id);
  }
  result.hasLines = !files.files.empty();
  result.files = std::move(files.files);
  result.addresses = std::move(addresses);
  return result;
}

} // namespace heatlens
