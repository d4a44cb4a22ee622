#include "present/replay_words.h"

#include "indexer/names/names.h"
#include "present/value_words.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace heatlens {
namespace {

using Kind = Attempt::Kind;

Words nameOfSpill(const FunctionEvictions &function, uint32_t index) {
  const Spill &spill = function.allocation->spills[index];
  return words("the {0} of {1} at {2}", spill.isReload ? "reload" : "spill",
               labelOf(function, spill.value), where(function, spill.place));
}

Words effectOfProfile(const FunctionEvictions &function, const Attempt &attempt) {
  if (attempt.kind == Kind::InlinedByProfile)
    return "the function is inlined into all its callers, so there is nothing to compare.";
  if (attempt.kind == Kind::SameWithProfile)
    return "the function's code is the same.";
  const auto gone = llvm::map_to_vector<2>(
      attempt.gone, [&](uint32_t spill) { return nameOfSpill(function, spill); });
  Words effect = gone.empty()
                     ? "the costliest spill code stays."
                     : Words::join(gone, " and ") + (gone.size() > 1 ? " go away." : " goes away.");
  if (attempt.shares)
    effect += text(" Going by the counts of its lines, spill code is about {0} of the function's "
                   "executed instructions, in place of {1}.",
                   percent(attempt.shares->second), percent(attempt.shares->first));
  return effect;
}

Words whyNothingHelps(const FunctionEvictions &function, const Attempt &attempt) {
  const Spill &spill = function.allocation->spills[attempt.spill];
  const std::vector<uint32_t> &calls = function.allocation->values[spill.value].calls;
  return words("For {0}, {1}: {2}.", nameOfSpill(function, attempt.spill),
               attempt.kind == Kind::NoBetterChoice ? "no other choice that was tried helps"
                                                    : "there is no other choice to try",
               spill.pressure.live > spill.pressure.available || calls.empty()
                   ? Words(describePressure(spill.pressure))
                   : "it has to outlive " + describeCalls(function, calls));
}

Words changeOf(const FunctionEvictions &function, const Attempt &attempt) {
  if (attempt.kind == Kind::CallsPreserveAll)
    return words("If {0} preserved all registers, as with the attribute preserve_all",
                 describeCalls(function, attempt.calls));
  const Eviction &eviction = function.allocation->evictions[attempt.eviction];
  return words("If {0} {1} {2}", labelOf(function, eviction.winner.value),
               attempt.kind == Kind::WinnerEvictsNothing ? "evicts nothing in place of taking"
                                                         : "takes another register than",
               eviction.registerName);
}

Advice adviceOf(const FunctionEvictions &function, const Attempt &attempt) {
  const auto advice = [&](const char *kind, Words sentence) {
    return Advice{kind, std::move(sentence), attempt.score, attempt.helps};
  };
  switch (attempt.kind) {
  case Kind::Needless:
    return advice("eviction",
                  displayNameOf(function.allocation->name) + " has no spill code to remove.");
  case Kind::InlinedByProfile:
  case Kind::SameWithProfile:
  case Kind::OtherWithProfile:
    return advice("profile",
                  "With this profile (-fprofile-sample-use) " + effectOfProfile(function, attempt));
  case Kind::NoOtherChoice:
  case Kind::NoBetterChoice:
    return advice("eviction", whyNothingHelps(function, attempt));
  default:
    return advice(attempt.kind == Kind::CallsPreserveAll ? "call" : "eviction",
                  words("{0}, {1} {2}, and the modelled score goes from {3:F1} to {4:F1}.",
                        changeOf(function, attempt), nameOfSpill(function, attempt.spill),
                        attempt.gone.empty() ? "stays" : "goes away",
                        function.allocation->score.total(), attempt.score.value_or(0)));
  }
}

} // namespace

Words describe(const SourceEdit &edit) {
  constexpr size_t mostGains = 2;
  std::vector<std::string> gains;
  for (const auto &[name, kind] : {std::pair("instructions", &Work::instructions),
                                   {"reloads", &Work::reloads},
                                   {"spills", &Work::spills}})
    if (edit.after.*kind < edit.before.*kind && gains.size() < mostGains)
      gains.push_back(
          text("{0} fewer {1}", percent(1 - edit.after.*kind / edit.before.*kind), name));
  return words("Mark {0} as {1}: {2} then executes {3}",
               Words::join(llvm::map_to_vector<2>(edit.callees, nameAsCode), " and "),
               edit.attribute, nameAsCode(edit.function->allocation->name),
               gains.empty() ? "fewer loads and stores" : llvm::join(gains, " and "));
}

std::vector<Advice> adviceOf(const ReplayAnswer &replay) {
  std::vector<Advice> advice;
  if (const std::optional<SourceEdit> &edit = replay.edit)
    advice.push_back(
        {"edit", words("{0} ({1}).", describe(*edit), Words::line(edit->insertions.front().line)),
         std::nullopt, true});
  for (const Attempt &attempt : replay.attempts)
    advice.push_back(adviceOf(*replay.function, attempt));
  return advice;
}

Page pageOf(llvm::ArrayRef<Advice> advice) {
  Page page;
  if (advice.empty())
    return page;
  page.heading("What was tried");
  for (const Advice &tried : advice)
    page.item(tried.words.in(tried.helps ? Tone::Good : Tone::Plain));
  return page.gap();
}

} // namespace heatlens
