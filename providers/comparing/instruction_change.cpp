#include "providers/comparing/instruction_change.h"

#include "indexer/names/names.h"

namespace heatlens {
namespace {

bool isOfInstructions(const ProfileIndex &index) {
  return index.metric().kind == Metric::Kind::Instructions;
}

} // namespace

std::optional<InstructionChange> InstructionChange::between(const ProfileIndex &base,
                                                            const ProfileIndex &current) {
  const ExactCounts &before = base.recording().counted;
  const ExactCounts &after = current.recording().counted;
  const bool areCallgrindFiles = isOfInstructions(base) && isOfInstructions(current);
  if (!areCallgrindFiles && (before.empty() || after.empty()))
    return std::nullopt;

  InstructionChange change;
  if (!areCallgrindFiles)
    change = {.baseEngine = before.engine, .engine = after.engine};
  change.hasLibraries = areCallgrindFiles || (before.otherInstructions && after.otherInstructions);
  for (const auto &[index, side] :
       {std::pair(&base, &Counts::before), {&current, &Counts::after}}) {
    const auto add = [&](llvm::StringRef name, uint64_t count) {
      addCount(change.functions[stemOf(name).str()].*side, count);
      addCount(change.program.*side, count);
    };
    const Recording &recording = index->recording();
    if (areCallgrindFiles) {
      for (const RecordedSymbol &symbol : recording.symbols)
        add(symbol.name, symbol.weight);
      continue;
    }
    for (const CountedModule &module : recording.counted.modules)
      for (const CountedFunction &function : module.functions)
        add(function.name, function.instructions);
    addCount(change.program.*side, change.hasLibraries ? recording.counted.otherInstructions : 0);
  }
  return change;
}

} // namespace heatlens
