#include "providers/evictions/replay.h"

#include "indexer/jobs/cache.h"
#include "indexer/profile/names.h"
#include "indexer/profile/writers.h"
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
  const auto nameOf = [&](uint32_t value) {
    return allocation.values[value].variable.empty() ? function.wording.label(value)
                                                     : allocation.values[value].variable;
  };
  std::vector<uint32_t> chosen;
  std::set<std::string> labels;
  for (const uint32_t spill : spills)
    if (chosen.size() < mostValues && labels.insert(nameOf(allocation.spills[spill].value)).second)
      chosen.push_back(spill);
  return chosen;
}

/// Whether another compile of the function still has such spill code on that line.
bool remains(const FunctionEvictions &before, uint32_t index, const FunctionAllocation &after,
             const ValueWording &wording) {
  const Spill &spill = before.allocation->spills[index];
  return llvm::any_of(after.spills, [&](const Spill &other) {
    return other.isReload == spill.isReload &&
           wording.shortLabel(other.value) == before.wording.shortLabel(spill.value) &&
           wording.where(other.place) == before.wording.where(spill.place);
  });
}

std::string nameOfSpill(const FunctionEvictions &function, uint32_t index) {
  const Spill &spill = function.allocation->spills[index];
  return text("the {0} of {1} at {2}", spill.isReload ? "reload" : "spill",
              function.wording.label(spill.value), function.wording.where(spill.place));
}

Advice tryProfile(const FileEvictions &file, const FunctionEvictions &function,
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
    return {"profile", "With this profile (-fprofile-sample-use) the function is inlined into all "
                       "its callers, so there is nothing to compare."};
  const ValueWording wording(*file.code, *unit, *allocation);
  std::vector<std::string> gone;
  for (const uint32_t spill : spills)
    if (!remains(function, spill, *allocation, wording))
      gone.push_back(nameOfSpill(function, spill));
  const FunctionEvictions after =
      weigh(*file.code, *unit, *allocation, progress, CountedCode::Source::Lines);
  if (after.code && function.code && after.code->bytes == function.code->bytes)
    return {"profile", "With this profile (-fprofile-sample-use) the function's code is the same."};
  // The other build never ran, so both are weighed by the counts of their lines.
  const FunctionEvictions before =
      weigh(*file.code, *function.unit, *function.allocation, progress, CountedCode::Source::Lines);
  const auto shareOf = [](const FunctionEvictions &build) { return llvm::sum_of(build.shares); };
  // A cold block may share a hot line.
  const bool linesTell =
      shareOf(before) < 2 * shareOf(function) && shareOf(function) < 2 * shareOf(before);
  return {"profile",
          text("With this profile (-fprofile-sample-use) {0}.{1}",
               gone.empty()
                   ? "the costliest spill code stays"
                   : llvm::join(gone, " and ") + (gone.size() > 1 ? " go away" : " goes away"),
               linesTell ? text(" Going by the counts of its lines, spill code is about {0} of the "
                                "function's executed instructions, in place of {1}.",
                                percent(shareOf(after)), percent(shareOf(before)))
                         : ""),
          std::nullopt, linesTell && !gone.empty() && shareOf(after) < shareOf(before)};
}

Advice judge(const FunctionEvictions &function, uint32_t index, const Trial *trial,
             const FunctionAllocation *result, const ValueWording *wording) {
  const FunctionAllocation &allocation = *function.allocation;
  const Spill &spill = allocation.spills[index];
  const double before = allocation.score.total();
  if (!result || result->score.total() > before * 0.999)
    return {
        "eviction",
        text("For {0}, {1}: {2}.", nameOfSpill(function, index),
             result ? "no other choice that was tried helps" : "there is no other choice to try",
             spill.pressure.live > spill.pressure.available ||
                     allocation.values[spill.value].calls.empty()
                 ? describePressure(spill.pressure)
                 : "it has to outlive " +
                       describeCalls(function, allocation.values[spill.value].calls)),
        result ? std::optional(result->score.total()) : std::nullopt};
  const Eviction *eviction =
      trial->eviction == none ? nullptr : &allocation.evictions[trial->eviction];
  const std::string change =
      eviction ? text("If {0} {1} {2}", function.wording.label(eviction->winner.value),
                      trial->kind == Trial::Kind::Refuse ? "evicts nothing in place of taking"
                                                         : "takes another register than",
                      eviction->registerName)
               : text("If {0} preserved all registers, as with the attribute preserve_all,",
                      describeCalls(function, trial->calls));
  return {eviction ? "eviction" : "call",
          text("{0}{1} {2} {3}, and the modelled score goes from {4:F1} to {5:F1}.", change,
               eviction ? "," : "", nameOfSpill(function, index),
               remains(function, index, *result, *wording) ? "stays" : "goes away", before,
               result->score.total()),
          result->score.total(), true};
}

} // namespace

std::vector<Advice> replay(const FileEvictions &file, const FunctionEvictions &function,
                           const Progress &progress) {
  const FunctionAllocation &allocation = *function.allocation;
  const std::vector<uint32_t> spills = spillsToRemove(function);
  if (spills.empty())
    return {{"eviction", displayNameOf(allocation.name) + " has no spill code to remove."}};
  std::vector<Advice> advice;
  if (!function.counts.empty())
    advice.push_back(tryProfile(file, function, spills, progress));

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
      advice.push_back(judge(function, spill, nullptr, nullptr, nullptr));
      continue;
    }
    const ValueWording wording(*file.code, *unit, unit->compiled->trials[*best]);
    advice.push_back(
        judge(function, spill, &request.trials[*best], &unit->compiled->trials[*best], &wording));
  }
  return advice;
}

} // namespace heatlens
