#include "indexer/binary/probe_spots.h"

#include "indexer/binary/disassembly.h"
#include "indexer/names/names.h"
#include "indexer/support/error.h"

#include <llvm/IR/PseudoProbe.h>

namespace heatlens {
namespace {

using InlineTree = llvm::MCDecodedPseudoProbeInlineTree;

uint32_t probeIdIn(uint32_t discriminator) {
  return llvm::PseudoProbeDwarfDiscriminator::extractProbeIndex(discriminator);
}

/// Names each copy of a function by its chain of inlined calls, the same way for DWARF and probes.
class CopyNames {
public:
  uint32_t of(uint32_t caller, uint32_t callProbe, uint64_t guid) {
    return ids_.try_emplace({caller, caller == none ? 0 : callProbe, guid}, ids_.size())
        .first->second;
  }

  uint32_t of(const InlineTree &tree) {
    if (const auto known = trees_.find(&tree); known != trees_.end())
      return known->second;
    const uint32_t caller =
        tree.hasInlineSite() ? of(*static_cast<const InlineTree *>(tree.Parent)) : none;
    return trees_[&tree] = of(caller, std::get<1>(tree.getInlineSite()), tree.Guid);
  }

private:
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, uint32_t> ids_;
  llvm::DenseMap<const InlineTree *, uint32_t> trees_;
};

/// Walks the machine code of a unit. A probe says nothing of the code after a branch or a join,
/// which may be far colder. Nor does a probe that the compiler copied into several blocks say much
/// of any one of them, since its count is their sum: it only covers the lines that all of them
/// have.
class BlockWalker {
public:
  BlockWalker(const llvm::MCPseudoProbeDecoder &decoder, const CodeMap &code, UnitMap &unit)
      : decoder_(decoder), code_(code), unit_(unit) {
    for (const CodeMap::Scope &scope : code.scopes) {
      const uint32_t callProbe = probeIdIn(scope.callDiscriminator);
      copies_.push_back(names_.of(scope.parent == none ? none : copies_[scope.parent], callProbe,
                                  guidOf(unit.definitions[scope.definition].name)));
      if (scope.parent != none && callProbe != 0)
        addSpot(scope.parent, callProbe, scope.callFile, scope.callLine);
    }
  }

  void walk(llvm::ArrayRef<Instruction> instructions, uint64_t end) {
    using Flow = Instruction::Flow;
    std::set<size_t> starts = {0, instructions.size()};
    for (const auto [at, instruction] : llvm::enumerate(instructions)) {
      if (instruction.flow != Flow::Next && instruction.flow != Flow::Call)
        starts.insert(at + 1);
      if (instruction.target != none)
        starts.insert(instruction.target);
    }
    for (const auto [first, last] : llvm::zip(starts, llvm::drop_begin(starts)))
      walkBlock(instructions.slice(first, last - first),
                last < instructions.size() ? instructions[last].address : end);
  }

  void finish() {
    for (const Visit &visit : visits_) {
      const auto covers = [&](uint32_t probe) {
        const uint32_t copy = copies_[visit.scope];
        return blocksWithLine_.lookup({copy, probe, visit.file, visit.line}) ==
               blocks_.lookup({copy, probe});
      };
      if (const auto *probe = llvm::find_if(visit.probes, covers); probe != visit.probes.end())
        addSpot(visit.scope, *probe, visit.file, visit.line);
    }
  }

private:
  /// A line in a block, with the block's probes of that copy: the likeliest first.
  struct Visit {
    uint32_t scope;
    uint32_t file;
    uint32_t line;
    llvm::SmallVector<uint32_t, 4> probes;
  };

  void addSpot(uint32_t scope, uint32_t probe, uint32_t file, uint32_t line) {
    unit_.definitions[code_.scopes[scope].definition].addSpot(probe, file, line);
  }

  void walkBlock(llvm::ArrayRef<Instruction> block, uint64_t end) {
    const auto probes = decoder_.getAddress2ProbesMap().find(block.front().address, end);
    // Scheduling moves code above its probe, so those still to come are candidates too.
    llvm::SmallDenseMap<uint32_t, llvm::SmallVector<uint32_t, 4>> candidates;
    for (const llvm::MCDecodedPseudoProbe &probe : probes) {
      const uint32_t copy = names_.of(*probe.getInlineTreeNode());
      if (probe.isBlock() && !llvm::is_contained(candidates[copy], probe.getIndex())) {
        candidates[copy].push_back(probe.getIndex());
        ++blocks_[{copy, probe.getIndex()}];
      }
    }
    llvm::SmallDenseSet<std::tuple<uint32_t, uint32_t, uint32_t>> seen;
    auto next = probes.begin();
    for (const Instruction &instruction : block) {
      const CodeMap::Row *row = code_.rowAt(instruction.address);
      if (!row || row->scope == none)
        continue;
      for (; next != probes.end() && next->get().getAddress() <= instruction.address; ++next) {
        const llvm::MCDecodedPseudoProbe &probe = *next;
        const uint32_t copy = names_.of(*probe.getInlineTreeNode());
        auto &own = candidates[copy];
        if (auto *passed = llvm::find(own, probe.getIndex()); passed != own.end())
          std::rotate(own.begin(), passed, passed + 1);
        else if (copy == copies_[row->scope])
          addSpot(row->scope, probe.getIndex(), row->file, row->line);
      }
      uint32_t file = row->file;
      uint32_t line = row->isStray ? 0 : row->line;
      for (uint32_t scope = row->scope; scope != none; scope = code_.scopes[scope].parent) {
        const uint32_t copy = copies_[scope];
        if (line != 0 && seen.insert({copy, file, line}).second) {
          visits_.push_back({scope, file, line, candidates[copy]});
          for (const uint32_t probe : candidates[copy])
            ++blocksWithLine_[{copy, probe, file, line}];
        }
        file = code_.scopes[scope].callFile;
        line = code_.scopes[scope].callLine;
      }
    }
  }

  const llvm::MCPseudoProbeDecoder &decoder_;
  const CodeMap &code_;
  UnitMap &unit_;
  CopyNames names_;
  /// For each scope.
  std::vector<uint32_t> copies_;
  std::vector<Visit> visits_;
  /// How many blocks have a copy's probe, and how many of those have a file's line.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> blocks_;
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> blocksWithLine_;
};

} // namespace

ProbeSpots::ProbeSpots(const DebugInfo &debug) : debug_(debug) {
  const BinaryFile &binary = debug.binary;
  llvm::MCPseudoProbeDecoder::Uint64Map starts;
  for (const SymbolTable::Symbol &symbol : debug.symbols.all())
    starts[guidOf(symbol.name)] = symbol.address;
  const llvm::StringRef descriptors = binary.section(".pseudo_probe_desc");
  const llvm::StringRef probes = binary.section(".pseudo_probe");
  if (!decoder_.buildGUID2FuncDescMap(descriptors.bytes_begin(), descriptors.size()) ||
      !decoder_.buildAddress2ProbeMap(probes.bytes_begin(), probes.size(), {}, starts))
    throw Error("its pseudo-probe sections are damaged");
}

void ProbeSpots::add(uint32_t unitId, const CodeMap &code, UnitMap &unit) const {
  const auto &descriptors = decoder_.getGUID2FuncDescMap();
  for (Definition &definition : unit.definitions) {
    const uint64_t guid = guidOf(definition.name);
    const auto found =
        std::ranges::lower_bound(descriptors, guid, {}, &llvm::MCPseudoProbeFuncDesc::FuncGUID);
    if (found != descriptors.end() && found->FuncGUID == guid)
      definition.checksum = found->FuncHash;
    definition.addSpot(1, definition.file, definition.line);
  }
  if (code.rows.empty())
    return;
  BlockWalker walker(decoder_, code, unit);
  const UnitCode machine = {debug_.binary.object().makeTriple().str()};
  const llvm::ArrayRef<SymbolTable::Symbol> symbols = debug_.symbols.all();
  for (const auto *symbol = std::ranges::lower_bound(symbols, code.rows.front().address.second, {},
                                                     &SymbolTable::Symbol::address);
       symbol != symbols.end() && symbol->address < code.rows.back().address.second;
       symbol = debug_.symbols.startingAt(symbol->address).end())
    if (debug_.unitAt(symbol->address) == unitId) {
      const FunctionCode function = {
          .address = symbol->address,
          .bytes = debug_.binary.bytesAt(symbol->address, symbol->size).str()};
      walker.walk(disassemble(machine, function, {}, false), symbol->address + symbol->size);
    }
  walker.finish();
}

} // namespace heatlens
