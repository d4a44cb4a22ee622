#include "indexer/source/map_module.h"

#include "indexer/source/stray_spots.h"
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PseudoProbe.h>
#include <llvm/Transforms/IPO/SampleProfileProbe.h>

namespace heatlens {
namespace {

class FunctionMapper {
public:
  explicit FunctionMapper(UnitMap &unit) : unit_(unit) {}

  Definition map(llvm::Function &function, bool probes) {
    const llvm::DISubprogram &program = *function.getSubprogram();
    Definition definition = {.name = function.getName().ltrim('\1').str(),
                             .file = fileIndex(program.getFile()),
                             .line = program.getLine(),
                             .endLine = program.getLine(),
                             .isLocal = function.hasLocalLinkage()};
    if (probes) {
      llvm::SampleProfileProber(function).instrumentOneFunc(function, nullptr);
      definition.checksum = lastChecksum(*function.getParent());
    }
    constexpr uint32_t entryProbe = 1;
    for (const uint32_t line : {program.getLine(), program.getScopeLine()})
      definition.addSpot(probes ? entryProbe : lineOffset(line, definition.line), definition.file,
                         line);
    for (const llvm::BasicBlock &block : function)
      probes ? addProbes(block, definition) : addLines(block, definition);
    return definition;
  }

private:
  static uint64_t lastChecksum(const llvm::Module &module) {
    const llvm::NamedMDNode &descriptors =
        *module.getNamedMetadata(llvm::PseudoProbeDescMetadataName);
    const llvm::MDNode &last = *descriptors.getOperand(descriptors.getNumOperands() - 1);
    return llvm::mdconst::extract<llvm::ConstantInt>(last.getOperand(1))->getZExtValue();
  }

  /// In the function itself, for the few things that Clang marks as inlined.
  static const llvm::DILocation *locationOf(const llvm::Instruction &instruction) {
    const llvm::DILocation *location = instruction.getDebugLoc().get();
    while (location && location->getInlinedAt())
      location = location->getInlinedAt();
    return location;
  }

  void addLines(const llvm::BasicBlock &block, Definition &definition) {
    for (const llvm::Instruction &instruction : block)
      if (const llvm::DILocation *location = locationOf(instruction))
        definition.addSpot(lineOffset(location->getLine(), definition.line),
                           fileIndex(location->getFile()), location->getLine());
  }

  void addProbes(const llvm::BasicBlock &block, Definition &definition) {
    std::optional<uint32_t> blockProbe;
    for (const llvm::Instruction &instruction : block)
      if (const auto *probe = llvm::dyn_cast<llvm::PseudoProbeInst>(&instruction))
        blockProbe = probe->getIndex()->getZExtValue();
    for (const llvm::Instruction &instruction : block) {
      const llvm::DILocation *location = locationOf(instruction);
      // A phi has the line of a whole expression, whichever part of it ran.
      if (!location || llvm::isa<llvm::PseudoProbeInst, llvm::PHINode>(instruction) ||
          instruction.isLifetimeStartOrEnd())
        continue;
      const uint32_t file = fileIndex(location->getFile());
      if (blockProbe)
        definition.addSpot(*blockProbe, file, location->getLine());
      if (const auto call = llvm::extractProbe(instruction))
        definition.addSpot(call->Id, file, location->getLine());
    }
  }

  uint32_t fileIndex(const llvm::DIFile *file) {
    const auto [entry, isNew] = files_.try_emplace(file);
    if (isNew)
      entry->second =
          unit_.internFile(absolutePath(joinPath(file->getDirectory(), file->getFilename())));
    return entry->second;
  }

  UnitMap &unit_;
  llvm::DenseMap<const llvm::DIFile *, uint32_t> files_;
};

} // namespace

void mapModule(llvm::Module &module, const ProfileIndex &index, UnitMap &unit) {
  module.getOrInsertNamedMetadata(llvm::PseudoProbeDescMetadataName);
  FunctionMapper mapper(unit);
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && function.getSubprogram() &&
        !index.findVariants(function.getName().ltrim('\1')).empty())
      unit.definitions.push_back(mapper.map(function, index.info().has(ProfileInfo::ProbeBased)));
  if (!index.info().has(ProfileInfo::ProbeBased))
    addStraySpots(index, unit);
}

} // namespace heatlens
