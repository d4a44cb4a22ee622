#include "providers/evictions/replay.h"

#include "indexer/formats/writers.h"
#include "indexer/jobs/cache.h"
#include "indexer/names/names.h"
#include "providers/evictions/causes.h"

#include "indexer/open/compiler_profile.h"
#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

constexpr size_t mostValues = 5;

/// The costliest spill of each of the costliest values.
std::vector<uint32_t> spillsToRemove(const FunctionEvictions &function) {
  const FunctionAllocation &allocation = *function.allocation;
  auto spills = llvm::to_vector(llvm::seq<uint32_t>(allocation.spills.size()));
  std::ranges::stable_sort(spills, std::greater(), [&](uint32_t spill) {
    const double weight = allocation.spills[spill].isReload ? Score::loadWeight : 1;
    return std::pair(weight * function.countOf(spill), weight * allocation.spills[spill].frequency);
  });
  // The parts of one variable count as one.
  const auto nameOf = [&](uint32_t value) {
    const std::string &variable = allocation.values[value].variable;
    return variable.empty() ? function.names.nameOf(value)
                            : ValueName{ValueName::Kind::Variable, variable};
  };
  std::vector<uint32_t> chosen;
  std::set<ValueName> seen;
  for (const uint32_t spill : spills)
    if (chosen.size() < mostValues && seen.insert(nameOf(allocation.spills[spill].value)).second)
      chosen.push_back(spill);
  return chosen;
}

/// Whether another compile of the function still has such spill code on that line.
bool remains(const FunctionEvictions &before, uint32_t index, const FunctionAllocation &after,
             const ValueNames &names) {
  const Spill &spill = before.allocation->spills[index];
  return llvm::any_of(after.spills, [&](const Spill &other) {
    return other.isReload == spill.isReload &&
           names.nameOf(other.value).isSame(before.names.nameOf(spill.value)) &&
           names.spotOf(other.place) == before.names.spotOf(spill.place);
  });
}

Attempt tryProfile(const FileEvictions &file, const FunctionEvictions &function,
                   llvm::ArrayRef<uint32_t> spills, const Progress &progress) {
  const ProfileIndex &index = *file.code->snapshot.index;
  OutputFile profile = cache::scratchFile();
  writeForCompiler(index, profile, progress);
  const std::string &name = function.allocation->name;
  const CodePointer unit = file.code->snapshot.sources->code().compile(
      function.unit->compiled->files.front(), progress,
      {name, profile.temporaryPath(), index.info().has(ProfileInfo::ProbeBased)});
  const auto allocation =
      std::ranges::find(unit->compiled->functions, name, &FunctionAllocation::name);
  if (allocation == unit->compiled->functions.end())
    return {Attempt::Kind::InlinedByProfile};
  const ValueNames names(*file.code, *unit, *allocation);
  Attempt attempt = {Attempt::Kind::OtherWithProfile};
  for (const uint32_t spill : spills)
    if (!remains(function, spill, *allocation, names))
      attempt.gone.push_back(spill);
  const FunctionEvictions after =
      weigh(*file.code, *unit, *allocation, progress, CountedCode::Source::Lines);
  if (after.code && function.code && after.code->bytes == function.code->bytes)
    return {Attempt::Kind::SameWithProfile};
  // The other build never ran, so both are weighed by the counts of their lines.
  const FunctionEvictions before =
      weigh(*file.code, *function.unit, *function.allocation, progress, CountedCode::Source::Lines);
  const auto shareOf = [](const FunctionEvictions &build) { return llvm::sum_of(build.shares); };
  // A cold block may share a hot line.
  const bool linesTell =
      shareOf(before) < 2 * shareOf(function) && shareOf(function) < 2 * shareOf(before);
  if (linesTell && function.hasFigures())
    attempt.shares = {shareOf(before), shareOf(after)};
  attempt.helps = linesTell && !attempt.gone.empty() && shareOf(after) < shareOf(before);
  return attempt;
}

Attempt judge(const FunctionEvictions &function, uint32_t spill, const Trial &trial,
              const FunctionAllocation &result, const ValueNames &names) {
  using enum Attempt::Kind;
  // A smaller gain is the rounding of the compiler's estimates.
  constexpr double leastGain = 0.001;
  Attempt attempt = {.kind = NoBetterChoice, .spill = spill, .score = result.score.total()};
  attempt.helps = result.score.total() <= function.allocation->score.total() * (1 - leastGain);
  if (!attempt.helps)
    return attempt;
  attempt.kind = trial.kind == Trial::Kind::FreeCalls ? CallsPreserveAll
                 : trial.kind == Trial::Kind::Refuse  ? WinnerEvictsNothing
                                                      : WinnerTakesOtherRegister;
  attempt.eviction = trial.eviction;
  attempt.calls = trial.calls;
  if (!remains(function, spill, result, names))
    attempt.gone = {spill};
  return attempt;
}

} // namespace

std::vector<Attempt> replay(const FileEvictions &file, const FunctionEvictions &function,
                            const Progress &progress) {
  const FunctionAllocation &allocation = *function.allocation;
  const std::vector<uint32_t> spills = spillsToRemove(function);
  if (spills.empty())
    return {{Attempt::Kind::Needless}};
  std::vector<Attempt> attempts;
  if (!function.counts.empty())
    attempts.push_back(tryProfile(file, function, spills, progress));

  Replay request = {allocation.name};
  std::vector<uint32_t> subjects;
  for (const uint32_t spill : spills) {
    if (const Loss loss = lossBehind(allocation, allocation.spills[spill]); loss.eviction)
      for (const Trial::Kind kind : {Trial::Kind::ProtectVictims, Trial::Kind::Refuse})
        request.trials.push_back({kind, uint32_t(loss.eviction - allocation.evictions.data())});
    if (std::vector<uint32_t> calls = coldCallsBehind(file, function, spill); !calls.empty())
      request.trials.push_back({Trial::Kind::FreeCalls, none, std::move(calls)});
    subjects.resize(request.trials.size(), spill);
  }
  const CodePointer unit = request.trials.empty()
                               ? nullptr
                               : file.code->snapshot.sources->code().compile(
                                     function.unit->compiled->files.front(), progress, request);
  if (unit && llvm::none_of(unit->compiled->functions, [&](const FunctionAllocation &again) {
        return again.name == allocation.name &&
               again.evictions.size() == allocation.evictions.size() &&
               again.spills.size() == allocation.spills.size();
      }))
    fail("{0}: {1} did not compile to the same code again, so its decisions cannot be replayed",
         file.code->path, displayNameOf(allocation.name));
  for (const uint32_t spill : spills) {
    std::optional<size_t> best;
    for (size_t at = 0; at < subjects.size(); ++at)
      if (const auto &results = unit->compiled->trials;
          subjects[at] == spill && !results[at].name.empty() &&
          (!best || results[at].score.total() < results[*best].score.total()))
        best = at;
    if (!best) {
      attempts.push_back({Attempt::Kind::NoOtherChoice, spill});
      continue;
    }
    const ValueNames names(*file.code, *unit, unit->compiled->trials[*best]);
    attempts.push_back(
        judge(function, spill, request.trials[*best], unit->compiled->trials[*best], names));
  }
  return attempts;
}

} // namespace heatlens
