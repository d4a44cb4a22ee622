#include "queries/tuning.h"

#include "indexer/names/names.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

std::string objectWith(const FileEvictions &file, std::vector<FunctionPolicy> policies,
                       const Progress &progress) {
  const CompiledUnit &unit = *file.code->units.front()->compiled;
  return file.code->snapshot.sources->code()
      .compile(unit.files.front(), progress, {.policies = std::move(policies)})
      ->compiled->object;
}

struct Timing {
  size_t rank = 0;
  LayoutVerdict verdict;
};

/// The best of several in one race is flattered by luck, so it runs a race of its own.
Timing timeFinalists(const FileEvictions &file, llvm::ArrayRef<TunedFunction> tuned,
                     LayoutRace &race, const Progress &progress) {
  constexpr size_t mostFinalists = 3;
  size_t finalists = 0;
  for (const TunedFunction &function : tuned)
    finalists = std::max(finalists, std::min(mostFinalists, function.best.size()));
  std::vector<std::string> objects(finalists);
  forEachInParallel(finalists, [&](size_t rank, unsigned) {
    objects[rank] = objectWith(file, policiesOf(tuned, rank), progress);
  });
  const auto time = [&](size_t rank, size_t layouts, size_t rounds, bool isFresh) {
    const LayoutVerdict verdict = race.against(objects[rank], layouts, rounds, isFresh);
    if (verdict.hasSameOutput == false)
      fail("{0}: with a policy, the program's output, files or exit status differ, so none is "
           "written. It may print its own path or addresses, or have undefined behaviour",
           file.code->path);
    return verdict;
  };
  std::vector<double> ratios;
  for (size_t rank = 0; rank < finalists; ++rank)
    ratios.push_back(finalists == 1 ? 1 : time(rank, 3, 2, false).ratio);
  const size_t rank = llvm::min_element(ratios) - ratios.begin();
  return {rank, time(rank, 8, 3, true)};
}

TuningOutcome outcomeOf(const TunedFunction &tuned, size_t rank, const Progress &progress) {
  if (tuned.best.empty())
    return {tuned, tuned.executed->before};
  return {tuned, tuned.candidate(rank).work, tuned.changes(rank, progress)};
}

} // namespace

FunctionChoice functionsToTune(const FileEvictions &file, const std::string &name) {
  if (name.empty())
    return worthTuning(file);
  for (const FunctionEvictions &function : file.functions)
    if (isCalled(function.allocation->name, name))
      return {&function};
  fail("{0}: no function '{1}' is compiled here; it may be inlined everywhere", file.code->path,
       name);
}

TuningAnswer askTuning(const FileEvictions &file, const TuningQuestion &question,
                       const Notify &notify, const Progress &progress) {
  for (const FunctionEvictions *function : question.functions)
    if (function->counts.empty())
      fail("{0}: the profile has no counts in '{1}', so there is nothing to tune for",
           file.code->path, displayNameOf(function->allocation->name));
  std::optional<Input> input;
  std::optional<LayoutRace> race;
  if (!question.commands.link.empty()) {
    notify(Problem::note(Problem::Code::TuningRepeats, input.emplace().isTerminal()));
    race.emplace(question.commands, file.code->units.front()->compiled->object, *input, progress);
    if (race->status() != 0)
      notify(Problem::warning(Problem::Code::TimedCommandFailed, race->status()));
  }

  const std::vector<TunedFunction> tuned =
      searchPolicies(file, question.functions, question.search, progress);
  TuningAnswer answer;
  size_t rank = 0;
  if (race && !policiesOf(tuned, 0).empty()) {
    const Timing timing = timeFinalists(file, tuned, *race, progress);
    rank = timing.rank;
    answer.timing = timing.verdict;
  }
  answer.policies = policiesOf(tuned, rank);
  for (const TunedFunction &function : tuned)
    answer.outcomes.push_back(outcomeOf(function, rank, progress));
  if (question.wantsObject)
    answer.object = objectWith(file, answer.policies, progress);
  return answer;
}

} // namespace heatlens
