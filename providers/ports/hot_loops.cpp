#include "providers/ports/hot_loops.h"

#include "indexer/names/names.h"
#include "indexer/support/own_code.h"
#include "indexer/support/units.h"
#include "providers/project/sources.h"

namespace heatlens {
namespace {

using FoundCode = std::pair<std::shared_ptr<const FileCode>, const FunctionCode *>;

/// Loading a large unit again for each of its functions would take most of the time.
FoundCode codeAmong(llvm::ArrayRef<FoundCode> known, const Snapshot &snapshot, llvm::StringRef name,
                    const Progress &progress) {
  std::set<const FileCode *> searched;
  for (const auto &[code, other] : known) {
    const std::vector<FunctionCode> &functions = code->units.front()->code.functions;
    if (!searched.insert(code.get()).second)
      continue;
    if (const auto found = std::ranges::find(functions, name, &FunctionCode::name);
        found != functions.end())
      return {code, &*found};
  }
  return codeNamed(snapshot, name, progress);
}

} // namespace

std::vector<FilePorts::Loop> hotLoops(const Snapshot &snapshot, const Progress &progress) {
  constexpr size_t mostFunctions = 100;
  constexpr double leastShare = 0.001;
  const Recording &recording = snapshot.index->recording();
  const auto isNotable = [&](uint64_t time) {
    return snapshot.index->info().shareOf(time) >= leastShare;
  };
  std::map<std::pair<llvm::StringRef, uint32_t>, uint64_t> times;
  for (const RecordedSymbol &symbol : recording.symbols)
    if (const RecordedModule &module = recording.modules[symbol.module];
        module.hasLines && !isSystemFile(module.path))
      times[{symbol.name, symbol.module}] += symbol.weight;
  for (const SymbolEvidence &symbol : recording.evidence)
    if (const auto known = times.find({symbol.name, symbol.module}); known != times.end())
      for (const InstructionWeight &under : symbol.inKernel)
        known->second += under.weight;
  std::vector<std::pair<uint64_t, llvm::StringRef>> ranked;
  for (const auto &[symbol, time] : times)
    if (isNotable(time))
      ranked.emplace_back(time, symbol.first);
  std::ranges::sort(ranked, std::greater());

  std::vector<FilePorts::Loop> loops;
  std::vector<FoundCode> functions;
  for (const auto &[time, name] : llvm::ArrayRef(ranked).take_front(mostFunctions))
    if (const auto found = codeAmong(functions, snapshot, foldedNames(name).front(), progress);
        found.first && !llvm::is_contained(functions, found))
      functions.push_back(found);
  for (const auto &[code, function] : functions) {
    const auto table = std::make_shared<const InstructionTable>(
        makeTable(*code, *code->units.front(), *function, {}, progress));
    for (const auto &[index, loop] : llvm::enumerate(table->loops))
      if (isNotable(loop.selfCount) ||
          (isNotable(loop.count) && loop.measured && !loop.measured->isInherited))
        loops.push_back({table, index});
    if (table->outsideLoops && isNotable(table->outsideLoops->selfCount))
      loops.push_back({table});
  }
  std::ranges::stable_sort(loops, std::greater(),
                           [](const FilePorts::Loop &loop) { return loop.model().selfCount; });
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
