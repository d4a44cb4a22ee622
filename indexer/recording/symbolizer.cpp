#include "indexer/recording/symbolizer.h"

#include "indexer/binary/code_map.h"
#include "indexer/profile/names.h"
#include "indexer/recording/address_placement.h"

namespace heatlens {
namespace {

struct UnitLines {
  UnitLines(const DebugInfo &debug, uint32_t id) : code(debug, id, unit) { code.addLineSpots(); }
  UnitMap unit;
  CodeMap code;
};

void addFrames(const UnitLines &lines, uint64_t place, StackAddress &address, UnitMap &files) {
  const CodeMap::Row *row = lines.code.rowAt(place);
  if (!row)
    return;
  const auto fileAt = [&](uint32_t file) {
    return files.internFile(lines.unit.files[file].path, lines.unit.files[file].md5);
  };
  uint32_t file = row->file;
  uint32_t line = row->line;
  for (uint32_t id = row->scope; id != none; id = lines.code.scopes[id].parent) {
    const CodeMap::Scope &scope = lines.code.scopes[id];
    const Definition &definition = lines.unit.definitions[scope.definition];
    address.frames.push_back({definition.name, fileAt(definition.file), definition.line,
                              definition.endLine, fileAt(file), line});
    file = scope.callFile;
    line = scope.callLine;
  }
}

/// The names that are other functions of the source. Those of one function are left out: variants
/// of a constructor, clones, and the internal names of a library.
std::vector<std::string> twinsOf(llvm::StringRef name,
                                 llvm::ArrayRef<SymbolTable::Symbol> aliases) {
  if (aliases.size() == 1)
    return {};
  std::vector<std::string> twins;
  std::set<std::string> signatures = {signatureOf(name)};
  for (const SymbolTable::Symbol &alias : aliases) {
    const llvm::StringRef other = stemOf(alias.name.split('@').first);
    const bool isInternal =
        other.starts_with("_") && !other.starts_with("_Z") && !other.starts_with("_R");
    if (!isInternal && signatures.insert(signatureOf(other)).second)
      twins.push_back(other.str());
  }
  return twins;
}

void addSymbol(const SymbolTable &symbols, uint64_t place, StackAddress &address) {
  const llvm::ArrayRef<SymbolTable::Symbol> aliases = symbols.around(place);
  if (aliases.empty())
    return;
  address.frames.resize(std::max<size_t>(1, address.frames.size()));
  std::string &function = address.frames.back().function;
  if (!address.hint.empty() && address.hintOffset == StackAddress::noOffset)
    address.fitsHint |= lastWordOf(function) == lastWordOf(address.hint);
  const SymbolTable::Symbol &symbol = SymbolTable::best(aliases, function);
  function = symbol.name;
  address.twins = twinsOf(symbol.name, aliases);
  address.symbolSize = symbol.size;
  address.symbolOffset = place - symbol.address;
}

} // namespace

Symbolized symbolize(const Build &build, const std::vector<StackAddress> &likely,
                     llvm::function_ref<std::vector<StackAddress>()> awaitAddresses) {
  DebugInfo debug(build);
  debug.symbols.addStubs(debug.binary);
  const CodeLayout layout = debug.binary.codeLayout();
  constexpr size_t mostUnitsAhead = 16;
  std::map<uint32_t, UnitLines> units;
  for (const std::optional<uint64_t> &place : placeAddresses(debug.symbols, layout, likely))
    if (const uint32_t id = place ? debug.unitAt(*place) : none;
        id != none && units.size() < mostUnitsAhead)
      units.try_emplace(id, debug, id);

  std::vector<StackAddress> addresses = awaitAddresses();
  std::map<uint32_t, std::vector<std::pair<uint64_t, StackAddress *>>> byUnit;
  for (auto [address, place] :
       llvm::zip(addresses, placeAddresses(debug.symbols, layout, addresses)))
    if (place) {
      address.fitsHint = fitsHint(debug.symbols, address, *place);
      byUnit[debug.unitAt(*place - address.isReturn)].emplace_back(*place - address.isReturn,
                                                                   &address);
    }

  Symbolized result;
  UnitMap files;
  for (const auto &[id, members] : byUnit) {
    const UnitLines *lines = id == none ? nullptr : &units.try_emplace(id, debug, id).first->second;
    for (const auto &[place, address] : members) {
      if (lines)
        addFrames(*lines, place, *address, files);
      addSymbol(debug.symbols, place, *address);
    }
    if (lines && !lines->unit.error.empty())
      result.error = lines->unit.error;
    units.erase(id);
  }
  result.files = std::move(files.files);
  result.addresses = std::move(addresses);
  return result;
}

} // namespace heatlens
