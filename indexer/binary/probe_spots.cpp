#include "indexer/binary/probe_spots.h"

#include "indexer/profile/names.h"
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

} // namespace

ProbeSpots::ProbeSpots(const BinaryFile &binary) {
  llvm::MCPseudoProbeDecoder::Uint64Map starts;
  binary.forEachFunction(
      [&](llvm::StringRef name, uint64_t address, uint64_t) { starts[guidOf(name)] = address; });
  const llvm::StringRef descriptors = binary.section(".pseudo_probe_desc");
  const llvm::StringRef probes = binary.section(".pseudo_probe");
  if (!decoder_.buildGUID2FuncDescMap(descriptors.bytes_begin(), descriptors.size()) ||
      !decoder_.buildAddress2ProbeMap(probes.bytes_begin(), probes.size(), {}, starts))
    throw Error("its pseudo-probe sections are damaged");
}

void ProbeSpots::add(const CodeMap &code, UnitMap &unit) const {
  std::vector<uint64_t> guids;
  const auto &descriptors = decoder_.getGUID2FuncDescMap();
  for (Definition &definition : unit.definitions) {
    const uint64_t guid = guids.emplace_back(guidOf(definition.name));
    const auto found =
        std::ranges::lower_bound(descriptors, guid, {}, &llvm::MCPseudoProbeFuncDesc::FuncGUID);
    if (found != descriptors.end() && found->FuncGUID == guid)
      definition.checksum = found->FuncHash;
    definition.addSpot(1, definition.file, definition.line);
  }
  const auto addSpot = [&](uint32_t scope, uint32_t probe, uint32_t file, uint32_t line) {
    if (code.scopes[scope].definition != none)
      unit.definitions[code.scopes[scope].definition].addSpot(probe, file, line);
  };

  CopyNames names;
  std::vector<uint32_t> copies;
  for (const CodeMap::Scope &scope : code.scopes) {
    const uint32_t callProbe = probeIdIn(scope.callDiscriminator);
    copies.push_back(names.of(scope.parent == none ? none : copies[scope.parent], callProbe,
                              scope.definition == none ? 0 : guids[scope.definition]));
    if (scope.parent != none && callProbe != 0)
      addSpot(scope.parent, callProbe, scope.callFile, scope.callLine);
  }

  // For each copy, the block that the walk is in.
  llvm::DenseMap<uint32_t, uint32_t> blocks;
  const auto addRow = [&](const CodeMap::Row &row) {
    uint32_t file = row.file;
    uint32_t line = row.isStray ? 0 : row.line;
    for (uint32_t scope = row.scope; scope != none; scope = code.scopes[scope].parent) {
      if (const auto block = blocks.find(copies[scope]); block != blocks.end())
        addSpot(scope, block->second, file, line);
      file = code.scopes[scope].callFile;
      line = code.scopes[scope].callLine;
    }
  };
  for (size_t index = 0; index + 1 < code.rows.size(); ++index) {
    const CodeMap::Row &row = code.rows[index];
    if (row.scope == none)
      continue;
    uint64_t address = row.address.second;
    for (const llvm::MCDecodedPseudoProbe &probe :
         decoder_.getAddress2ProbesMap().find(address, code.rows[index + 1].address.second)) {
      if (std::exchange(address, probe.getAddress()) != probe.getAddress())
        addRow(row);
      const uint32_t copy = names.of(*probe.getInlineTreeNode());
      if (probe.isBlock())
        blocks[copy] = probe.getIndex();
      else if (copy == copies[row.scope])
        addSpot(row.scope, probe.getIndex(), row.file, row.line);
    }
    addRow(row);
  }
}

} // namespace heatlens
