#include "queries/calls.h"

#include "providers/hotness/hottest.h"

namespace heatlens {

FunctionAnswer askFunction(const Snapshot &snapshot, const std::string &name, size_t limit,
                           const Progress &progress) {
  const FunctionId function = functionNamed(*snapshot.index, name, progress);
  return {reportFunction(snapshot, function, limit, progress), function,
          listedTotals(*snapshot.index, function)};
}

ContextTally askContexts(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> names, size_t limit,
                         const Progress &progress) {
  return contextsOf(snapshot, names, limit, progress);
}

std::vector<Neighbour> askCalls(const CallsQuestion &question, const Progress &progress) {
  require(!question.chain.empty(), "a chain has a function");
  return question.direction == CallsQuestion::Direction::Callers
             ? callersOf(question.snapshot, question.chain, progress)
             : calleesOf(question.snapshot, question.chain, progress);
}

std::vector<PlacedNeighbour> askPlacedCalls(const CallsQuestion &question, CurrentLines &edits,
                                            const Progress &progress) {
  constexpr size_t mostNeighbours = 100;
  Sources &sources = *question.snapshot.sources;
  std::vector<PlacedNeighbour> placed;
  for (const Neighbour &neighbour : askCalls(question, progress)) {
    const auto definition = sources.locate(neighbour.function, std::nullopt, progress);
    if (!definition)
      continue;
    placed.push_back({neighbour, edits.follow(*definition)});
    const FunctionId caller = question.direction == CallsQuestion::Direction::Callers
                                  ? neighbour.function
                                  : question.chain.back();
    for (const uint32_t offset : neighbour.offsets)
      if (const auto call = sources.locate(caller, offset, progress))
        placed.back().calls.push_back(edits.follow(*call));
    if (placed.size() == mostNeighbours)
      break;
  }
  return placed;
}

std::optional<FollowedLine> askCallSite(const Snapshot &snapshot, FunctionId caller,
                                        const Neighbour &neighbour, CurrentLines &edits,
                                        const Progress &progress) {
  for (const uint32_t offset : neighbour.offsets)
    if (const std::optional<SourceLine> call = snapshot.sources->locate(caller, offset, progress))
      return edits.follow(*call);
  return std::nullopt;
}

FlameNode askFlames(const ProfileIndex &index, const Progress &progress) {
  return flameGraph(index, progress);
}

FollowedLine askPlace(const Snapshot &snapshot, FunctionId function, std::optional<uint32_t> offset,
                      CurrentLines &edits, const Progress &progress) {
  const std::optional<SourceLine> place = snapshot.sources->locate(function, offset, progress);
  if (!place)
    fail("The source of {0} is not here.", displayName(*snapshot.index, function));
  return edits.follow(*place);
}

FollowedLine askPlace(const Snapshot &snapshot, const std::string &path, ProfiledLine line,
                      CurrentLines &edits, const Progress &progress) {
  return edits.follow({snapshot.sources->open(path, progress), uint32_t(line)});
}

bool pinLeavesHeat(const Snapshot &snapshot, const Progress &progress) {
  return snapshot.pin.steps.empty() ||
         contextsOf(snapshot, snapshot.pin.steps.back().function, 0, progress).size() > 0;
}

} // namespace heatlens
