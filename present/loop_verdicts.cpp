#include "present/loop_verdicts.h"

#include "indexer/support/units.h"
#include "present/cause_words.h"

namespace heatlens {
namespace {

std::string measuredVerdictOf(const LoopModel &loop) {
  // Beyond this, the other parts are not worth their room.
  constexpr double nearlyAll = 0.85;
  const LoopMeasurement &measured = *loop.measured;
  if (!measured.causes)
    return measured.isCounted
               ? text("{0} iterations · cycles not measured", shortCount(measured.iterations))
               : "too few samples to tell why it is slow";
  const Breakdown &breakdown = measured.causes->breakdown;
  if (measured.cycles == 0)
    return partsOf(breakdown, 0);
  const bool hasBound =
      breakdown[Cause::Core] > nearlyAll && (measured.bound || measured.isBoundByDivider);
  return text("{0} {1}cycles {2}: {3}", cyclesLabel(measured.cycles),
              measured.isCounted ? "" : "simulated ",
              loop.isOutsideLoops ? "a call" : "an iteration",
              hasBound ? text("core, bound by {0}", plainLimit(loop))
                       : partsOf(breakdown, measured.cycles));
}

std::string tallyOf(const LoopModel &loop) {
  const LoopMeasurement &measured = *loop.measured;
  if (!measured.isCounted)
    return "Its iterations were not counted, so only its time and its share are measured.";
  const double trips =
      double(measured.iterations) / double(std::max<uint64_t>(1, measured.entries));
  return text(
      "{0}{1}.",
      loop.isOutsideLoops ? text("{0}, without its loops", plural(measured.iterations, "call"))
                          : text("{0}, {1} each time it starts",
                                 plural(measured.iterations, "iteration"), cyclesLabel(trips)),
      measured.cycles > 0 ? text(", in {0}; the cycles are good to about {1:F0}%",
                                 duration(measured.nanoseconds), std::ceil(100 * measured.error))
                          : "");
}

} // namespace

bool hasVerdict(const LoopModel &loop) {
  return loop.measured || loop.pileUp != none || loop.isStale;
}

std::string verdictOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.isStale)
    return staleVerdict;
  const std::string modelled = cyclesLabel(loop.cyclesPerIteration);
  if (loop.pileUp != none)
    return text("samples pile up behind a load · model: {0} cycles if cached", modelled);
  if (!loop.measured)
    return loop.limit.is(LoopLimit::Kind::Unknown)
               ? text("the {0} model lacks these instructions", table.cpu.name)
               : text("{0} model: {1} cycles/iteration{2}", table.cpu.name, modelled,
                      loop.hasCall ? ", plus its calls" : text(", from {0}", plainLimit(loop)));
  return measuredVerdictOf(loop);
}

std::vector<Words> explanationOf(const LoopModel &loop, const InstructionTable &table) {
  if (loop.pileUp != none)
    return {words("Most of its samples lie behind {0}, so it may wait for memory or for a store, "
                  "which the model leaves out. {1} tells.",
                  instructionAt(table, loop.pileUp), Words::code("heatlens record --counts"))};
  if (!loop.measured)
    return {};
  const LoopMeasurement &measured = *loop.measured;
  std::vector<Words> sentences;
  if (const std::optional<Causes> &causes = measured.causes) {
    const Breakdown &breakdown = causes->breakdown;
    for (const Cause cause : notableCauses(breakdown))
      sentences.push_back(evidenceOf(cause, *causes, loop, table));
    if (breakdown.modelExcess > 0 &&
        breakdown[Cause::Calls] + breakdown[Cause::Kernel] + breakdown[Cause::Atomics] < 0.5)
      sentences.emplace_back(text("The model is wrong here: it takes {0:F1} times as long as was "
                                  "measured, so the parts are rough.",
                                  breakdown.modelExcess));
    if (const Cause cause = breakdown.largest(); cause != Cause::Unknown && !measured.isInherited)
      sentences.emplace_back(text("A fix could save at most {0} of the program's time. Try to {1}.",
                                  percent(measured.share * breakdown[cause]),
                                  adviceFor(cause, *causes, loop)));
  }
  if (!loop.remark.empty() && !measured.hasVectorCode && measured.cause() == Cause::Core)
    sentences.emplace_back(text("It was not vectorised: {0}.", loop.remark));
  sentences.emplace_back(tallyOf(loop));
  return sentences;
}

} // namespace heatlens
