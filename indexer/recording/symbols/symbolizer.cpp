#include "indexer/recording/symbols/symbolizer.h"

#include "indexer/binary/code_map.h"
#include "indexer/names/names.h"
#include "indexer/recording/symbols/address_placement.h"
#include "indexer/recording/symbols/skid.h"

namespace heatlens {
namespace {

struct UnitLines {
  UnitLines(const DebugInfo &debug, uint32_t id) : code(debug, id, unit) { code.addLineSpots(); }
  UnitMap unit;
  CodeMap code;
};

std::vector<SourceFrame> framesAt(const UnitLines &lines, uint64_t place, UnitMap &files) {
  std::vector<SourceFrame> frames;
  const CodeMap::Row *row = lines.code.rowAt(place);
  if (!row)
    return frames;
  const auto fileAt = [&](uint32_t file) {
    return files.internFile(lines.unit.files[file].path, lines.unit.files[file].md5);
  };
  uint32_t file = row->file;
  uint32_t line = row->line;
  for (uint32_t id = row->scope; id != none; id = lines.code.scopes[id].parent) {
    const CodeMap::Scope &scope = lines.code.scopes[id];
    const Definition &definition = lines.unit.definitions[scope.definition];
    frames.push_back({definition.name, fileAt(definition.file), definition.line, definition.endLine,
                      fileAt(file), line});
    file = scope.callFile;
    line = scope.callLine;
  }
  return frames;
}

/// The names that are other functions of the source. Those of one function are left out: variants
/// of a constructor, clones, the internal names of a library, and the weak aliases of C.
std::vector<std::string> twinsOf(llvm::StringRef name, llvm::ArrayRef<SymbolTable::Symbol> aliases,
                                 const DebugInfo &debug) {
  if (aliases.size() == 1)
    return {};
  // A worker serves one build.
  static const llvm::DenseSet<llvm::StringRef> weak = debug.debugFile.weakNames();
  const auto isOtherName = [](llvm::StringRef symbol) {
    const bool isMangled = symbol.starts_with("_Z") || symbol.starts_with("_R");
    return !isMangled && (symbol.starts_with("_") || weak.contains(symbol));
  };
  std::vector<std::string> twins;
  std::set<std::string> signatures = {signatureOf(name)};
  for (const SymbolTable::Symbol &alias : aliases) {
    const llvm::StringRef other = stemOf(alias.name.split('@').first);
    if (!isOtherName(other) && signatures.insert(signatureOf(other)).second)
      twins.push_back(other.str());
  }
  return twins.size() == 1 && weak.contains(name) && isOtherName(name) ? std::vector<std::string>()
                                                                       : twins;
}

void addSymbol(const DebugInfo &debug, const SymbolTable &symbols, uint64_t place,
               StackAddress &address) {
  const llvm::ArrayRef<SymbolTable::Symbol> aliases = symbols.around(place);
  if (aliases.empty())
    return;
  address.frames.resize(std::max<size_t>(1, address.frames.size()));
  std::string &function = address.frames.back().function;
  if (!address.hint.empty() && address.hintOffset == StackAddress::noOffset)
    address.fitsHint |= lastWordOf(function) == lastWordOf(address.hint);
  const SymbolTable::Symbol &symbol = SymbolTable::best(aliases, function);
  function = symbol.name;
  address.twins = twinsOf(symbol.name, aliases, debug);
  address.symbolSize = symbol.size;
  address.symbolOffset = place - symbol.address;
}

/// What a worker keeps from one job to the next.
struct OpenProgram {
  explicit OpenProgram(const DebugInfo &debug)
      : debug(debug), symbols(debug.symbols), layout(debug.binary.codeLayout()) {
    symbols.addStubs(debug.binary);
  }

  static OpenProgram &of(const Build &build) {
    static OpenProgram program(openedBuild(build));
    return program;
  }

  const DebugInfo &debug;
  SymbolTable symbols;
  const CodeLayout layout;
  std::map<uint32_t, UnitLines> units;
  Predecessors predecessors{debug.binary, symbols};
};

} // namespace

bool ReadAhead::run(JobTrace &) const {
  constexpr size_t mostUnits = 16;
  auto &[debug, symbols, layout, units, predecessors] = OpenProgram::of(build);
  for (const auto &[address, place] : llvm::zip(likely, placeAddresses(symbols, layout, likely))) {
    const uint32_t id = place ? debug.unitAt(*place) : none;
    if (id == none || units.size() == mostUnits)
      continue;
    units.try_emplace(id, debug, id);
    if (!address.isReturn)
      predecessors.of(*place);
  }
  return true;
}

Symbolized Symbolize::run(JobTrace &) {
  auto &[debug, symbols, layout, units, predecessors] = OpenProgram::of(build);
  std::map<uint32_t, std::vector<std::pair<uint64_t, StackAddress *>>> byUnit;
  for (auto [address, place] : llvm::zip(addresses, placeAddresses(symbols, layout, addresses)))
    if (place) {
      address.fitsHint = fitsHint(symbols, address, *place);
      byUnit[debug.unitAt(*place - address.isReturn)].emplace_back(*place - address.isReturn,
                                                                   &address);
    }

  Symbolized result;
  UnitMap files;
  for (const auto &[id, members] : byUnit) {
    const UnitLines *lines = id == none ? nullptr : &units.try_emplace(id, debug, id).first->second;
    for (const auto &[place, address] : members) {
      if (lines)
        address->frames = framesAt(*lines, place, files);
      if (!address->frames.empty() && areOfTimer && !address->isReturn)
        address->previousFrames = framesAt(*lines, predecessors.of(place), files);
      if (address->previousFrames == address->frames)
        address->previousFrames.clear();
      addSymbol(debug, symbols, place, *address);
    }
    if (lines && !lines->unit.error.empty()) {
      result.error = lines->unit.error;
      result.missingFiles.push_back(lines->code.missingFile);
    }
    // Freeing the last one would only keep the user waiting.
    if (id != byUnit.rbegin()->first && units.size() > 1)
      units.erase(id);
  }
  result.files = std::move(files.files);
  result.addresses = std::move(addresses);
  return result;
}

} // namespace heatlens
