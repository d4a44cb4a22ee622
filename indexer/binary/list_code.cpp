#include "indexer/binary/list_code.h"

#include "indexer/binary/code_map.h"
#include "indexer/binary/debug_info.h"
#include "indexer/support/error.h"

#include <llvm/Object/ELFObjectFile.h>

namespace heatlens {
namespace {

namespace object = llvm::object;

/// Cuts a unit's rows and scopes into those of each function.
class CodeLister {
public:
  CodeLister(const DebugInfo &debug, uint32_t unit)
      : debug_(debug), isRelocatable_(debug.binary.object().isRelocatableObject()) {
    if (unit < debug.units.size())
      map_.emplace(debug, unit, lines);
    if (isRelocatable_)
      readRelocations();
  }

  void add(const object::ELFSymbolRef &symbol, bool needsLines) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    const auto section = llvm::expectedToOptional(symbol.getSection());
    if (!name || !address || !section || *section == symbol.getObject()->section_end())
      return;
    const CodeMap::Address begin = {isRelocatable_ ? (*section)->getIndex() : 0, *address};
    const uint64_t size = sizeOf(symbol, *name, *address);
    const CodeMap::Address end = {begin.first, *address + size};
    if (name->starts_with(spillLabelPrefix))
      labels_.emplace(begin, CodeSymbol{*address, name->str()});
    if (size == 0)
      return;
    FunctionCode function = {name->str(), *address};
    if (map_)
      addRows(function, begin, end);
    // Aliases, such as a constructor's variants, share their code.
    if ((needsLines && function.rows.empty()) || !starts_.insert(begin).second)
      return;
    function.bytes = isRelocatable_ ? orFail((*section)->getContents(), "").substr(*address, size)
                                    : debug_.binary.bytesAt(*address, size);
    // A file of only debug information has none.
    if (!function.bytes.empty())
      functions_.emplace_back(begin, std::move(function));
  }

  std::vector<FunctionCode> finish() {
    std::ranges::sort(functions_, llvm::less_first());
    std::vector<FunctionCode> functions;
    for (auto &[begin, function] : functions_) {
      const CodeMap::Address end = {begin.first, begin.second + function.bytes.size()};
      const auto within = [&](const Symbols &symbols) {
        return llvm::make_second_range(
            llvm::make_range(symbols.lower_bound(begin), symbols.lower_bound(end)));
      };
      llvm::append_range(function.relocations, within(relocations_));
      llvm::append_range(function.labels, within(labels_));
      functions.push_back(std::move(function));
    }
    return functions;
  }

  UnitMap lines;

private:
  using Symbols = std::multimap<CodeMap::Address, CodeSymbol>;

  /// 0 unless it is a function. Assembly may leave out a function's type and size.
  uint64_t sizeOf(const object::ELFSymbolRef &symbol, llvm::StringRef name,
                  uint64_t address) const {
    if (isRelocatable_)
      return symbol.getELFType() == llvm::ELF::STT_FUNC ? symbol.getSize() : 0;
    const auto aliases = debug_.symbols.startingAt(address);
    const auto *found = std::ranges::find(aliases, name, &SymbolTable::Symbol::name);
    return found == aliases.end() ? 0 : found->size;
  }

  void addRows(FunctionCode &function, CodeMap::Address begin, CodeMap::Address end) const {
    llvm::DenseMap<uint32_t, uint32_t> scopes;
    for (auto row = std::ranges::lower_bound(map_->rows, begin, {}, &CodeMap::Row::address);
         row != map_->rows.end() && row->address < end; ++row)
      if (row->scope != none || row->line != 0)
        function.rows.push_back({row->address.second, row->file, row->isStray ? 0 : row->line,
                                 row->discriminator, addScope(function, row->scope, scopes),
                                 row->column});
  }

  uint32_t addScope(FunctionCode &function, uint32_t id,
                    llvm::DenseMap<uint32_t, uint32_t> &added) const {
    if (id == none)
      return none;
    if (const auto known = added.find(id); known != added.end())
      return known->second;
    const CodeMap::Scope &scope = map_->scopes[id];
    const uint32_t parent = addScope(function, scope.parent, added);
    function.scopes.push_back({lines.definitions[scope.definition].name,
                               map_->baseLine(scope.definition), parent, scope.callFile,
                               scope.callLine, scope.callDiscriminator});
    return added[id] = function.scopes.size() - 1;
  }

  void readRelocations() {
    const object::ObjectFile &file = debug_.binary.object();
    for (const object::SectionRef &table : file.sections()) {
      const object::section_iterator code = orFail(table.getRelocatedSection(), "");
      if (code == file.section_end() || !code->isText())
        continue;
      for (const object::RelocationRef &relocation : table.relocations()) {
        const object::symbol_iterator symbol = relocation.getSymbol();
        if (symbol == file.symbol_end())
          continue;
        CodeSymbol entry = {relocation.getOffset(), orFail(symbol->getName(), "").str()};
        // RISC-V leaves even local branches to the linker.
        if (entry.name.starts_with(".L") && orFail(symbol->getSection(), "") == code)
          entry.target = orFail(symbol->getAddress(), "");
        if (llvm::StringRef name = entry.name; name.consume_front(".text."))
          entry.name = name.str();
        relocations_.emplace(CodeMap::Address(code->getIndex(), entry.address), entry);
      }
    }
  }

  const DebugInfo &debug_;
  const bool isRelocatable_;
  std::optional<CodeMap> map_;
  Symbols relocations_;
  Symbols labels_;
  std::set<CodeMap::Address> starts_;
  std::vector<std::pair<CodeMap::Address, FunctionCode>> functions_;
};

const object::ELFObjectFileBase &elfOf(const BinaryFile &file) {
  const auto *elf = llvm::dyn_cast<object::ELFObjectFileBase>(&file.object());
  if (!elf)
    throw Error("only the code of ELF files can be read");
  return *elf;
}

} // namespace

std::vector<FunctionSymbol> listFunctionSymbols(const DebugInfo &debug) {
  const bool isRelocatable = elfOf(debug.binary).isRelocatableObject();
  SymbolTable table = debug.symbols;
  table.addStubs(debug.binary);
  std::vector<FunctionSymbol> symbols;
  for (const SymbolTable::Symbol &symbol : table.all())
    symbols.push_back(
        {symbol.address, symbol.name.str(), isRelocatable ? 0 : debug.unitAt(symbol.address)});
  return symbols;
}

UnitCode listCode(const DebugInfo &debug, uint32_t unit, uint64_t address) {
  const object::ELFObjectFileBase &elf = elfOf(debug.binary);
  CodeLister lister(debug, unit);
  const auto addAll = [&](const auto &symbols) {
    for (const object::ELFSymbolRef &symbol : symbols)
      if (unit != none || llvm::expectedToOptional(symbol.getAddress()) == address)
        lister.add(symbol, unit != none && !elf.isRelocatableObject());
  };
  addAll(elfOf(debug.debugFile).symbols());
  addAll(elf.getDynamicSymbolIterators());
  UnitCode code = {
      elf.makeTriple().str(),
      llvm::expectedToOptional(elf.getFeatures()).value_or(llvm::SubtargetFeatures()).getString()};
  if (unit < debug.units.size())
    code.producer = debug.entries.string(debug.units[unit]->getNonSkeletonUnitDIE(),
                                         llvm::dwarf::DW_AT_producer);
  code.functions = lister.finish();
  code.files = std::move(lister.lines.files);
  return code;
}

} // namespace heatlens
