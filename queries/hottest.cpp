#include "queries/hottest.h"

#include "indexer/recording/stacks/stacks.h"
#include "providers/project/recording_notes.h"

#include <llvm/ADT/StringSet.h>

namespace heatlens {
namespace {

using Ranking = HottestQuestion::Ranking;

llvm::StringSet<> kernelFunctionsOf(const Recording &recording) {
  llvm::StringSet<> names;
  for (const RecordedSymbol &symbol : recording.symbols)
    if (recording.modules[symbol.module].path == StackSet::kernel &&
        symbol.name != StackSet::kernel)
      names.insert(symbol.name);
  return names;
}

std::vector<HotFunction> rank(const HottestQuestion &question, const Progress &progress) {
  const Snapshot &snapshot = question.snapshot;
  const ProfileIndex &index = *snapshot.index;
  const bool isAdditive = index.metric().isAdditive();
  std::vector<HotFunction> ranked;
  if (question.ranking == Ranking::Cost && question.scope == Scope::Project && isAdditive &&
      snapshot.pin.steps.empty()) {
    for (const auto &[function, cost] : costliestFunctions(snapshot, question.limit, progress))
      ranked.push_back({{function, index.totals(function)}, cost});
    return ranked;
  }
  const auto measure = question.ranking == Ranking::Total       ? &FunctionTotals::total
                       : question.ranking == Ranking::Inclusive ? &FunctionTotals::inclusive
                                                                : &FunctionTotals::self;
  const std::vector<FunctionCost> costs =
      !isAdditive || !question.goesBySymbols
          ? hottestFunctions(snapshot, measure, question.limit, progress)
      : question.ranking == Ranking::Inclusive
          ? hottestWithCalls(snapshot, question.limit, progress)
          : hottestSymbols(index, question.limit);
  for (const FunctionCost &cost : costs)
    ranked.push_back({cost, cost.totals.*measure});
  return ranked;
}

} // namespace

std::vector<HotFunction> askHottestFunctions(const HottestQuestion &question,
                                             const Progress &progress) {
  const ProfileIndex &index = *question.snapshot.index;
  const llvm::StringSet<> kernel = kernelFunctionsOf(index.recording());
  std::vector<HotFunction> functions = rank(question, progress);
  for (HotFunction &hot : functions) {
    hot.isInKernel = kernel.contains(index.storedName(hot.function));
    if (question.comparison)
      hot.change = question.comparison->ofFunctions(hot.function);
    if (!question.wantsPlaces)
      continue;
    if (const auto place = question.snapshot.sources->locate(hot.function, std::nullopt, progress))
      hot.place = question.edits->follow(*place);
  }
  return functions;
}

std::vector<FollowedHotLine> askHottestLines(const HottestQuestion &question,
                                             const Progress &progress) {
  std::vector<FollowedHotLine> lines;
  std::map<std::string, std::map<uint32_t, Change>> changesByFile;
  for (const HotLine &hot :
       costliestLines(question.snapshot, question.scope, question.limit, progress)) {
    lines.push_back({hot, question.edits->follow(hot.place)});
    if (!question.comparison)
      continue;
    const auto [entry, isNew] = changesByFile.try_emplace(hot.place.file->path);
    auto &[path, changes] = *entry;
    if (isNew)
      changes = question.comparison->ofLines(
          fileHeat(question.snapshot, path, Namesakes::Search, progress), progress);
    if (changes.contains(hot.place.line))
      lines.back().change = changes[hot.place.line];
  }
  return lines;
}

std::vector<Group> askHottestGroups(const ProfileIndex &index, Grouping grouping, size_t limit) {
  std::vector<Group> groups =
      grouping == Grouping::Thread ? hottestThreads(index) : hottestLibraries(index);
  groups.resize(std::min(limit, groups.size()));
  return groups;
}

std::vector<Problem> doubtsAboutLists(const ProfileIndex &index) {
  std::vector<Problem> doubts = index.recording().problems;
  std::erase_if(doubts,
                [](const Problem &doubt) { return doubt.severity == Problem::Severity::Info; });
  llvm::append_range(doubts, notesOnRecording(index));
  return doubts;
}

} // namespace heatlens
