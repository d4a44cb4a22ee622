#include "providers/ports/hot_loops.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"
#include "providers/project/sources.h"

namespace heatlens {

std::vector<FilePorts::Loop> hotLoops(const Snapshot &snapshot, size_t limit,
                                      const Progress &progress) {
  constexpr size_t mostFunctions = 30;
  constexpr double leastShare = 0.005;
  const Recording &recording = snapshot.index->recording();
  std::vector<const RecordedSymbol *> symbols;
  for (const RecordedSymbol &symbol : recording.symbols)
    if (llvm::is_contained(llvm::map_range(recording.evidence, std::mem_fn(&SymbolEvidence::name)),
                           symbol.name))
      symbols.push_back(&symbol);
  std::ranges::stable_sort(symbols, std::greater(), &RecordedSymbol::weight);

  std::vector<FilePorts::Loop> loops;
  for (const RecordedSymbol *symbol : llvm::ArrayRef(symbols).take_front(mostFunctions)) {
    const auto [code, function] = codeNamed(snapshot, foldedNames(symbol->name).front(), progress);
    if (!code)
      continue;
    const auto table = std::make_shared<const InstructionTable>(
        makeTable(*code, *code->units.front(), *function, {}, progress));
    for (const auto &[index, loop] : llvm::enumerate(table->loops))
      if (loop.measured && loop.measured->cycles > 0 && !loop.measured->isInherited &&
          loop.measured->share >= leastShare)
        loops.push_back({table, index});
  }
  // Those that only call come last, since their time is that of others.
  std::ranges::stable_sort(loops, std::greater(), [](const FilePorts::Loop &loop) {
    const LoopMeasurement &measured = *loop.model().measured;
    return std::pair(measured.cause != LoopMeasurement::Cause::Calls, measured.share);
  });
  loops.resize(std::min(loops.size(), limit));
  return loops;
}

void addRemarks(const LoadedCode &compiled, InstructionTable &table) {
  for (LoopModel &loop : table.loops)
    for (const Remark &remark : compiled.compiled->remarks) {
      llvm::StringRef reason = remark.message;
      const auto isInLoop = [&](uint32_t source) {
        return source != none && table.sources[source].line == remark.line &&
               table.sources[source].path == compiled.compiled->files[remark.file];
      };
      if (loop.remark.empty() && remark.pass == "loop-vectorize" &&
          (reason.consume_front("loop not vectorized: ") || reason.contains("not beneficial")) &&
          (isInLoop(loop.source) || llvm::any_of(loop.instructions, [&](uint32_t row) {
             return isInLoop(table.rows[row].source);
           })))
        loop.remark = printable(reason.split('\n').first.rtrim('.'));
    }
}

} // namespace heatlens
