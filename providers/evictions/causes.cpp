#include "providers/evictions/causes.h"

#include "indexer/profile/names.h"

namespace heatlens {

namespace {

bool isNeverSampled(const FileEvictions &file, const std::string &callee) {
  return !callee.empty() && file.code->snapshot.index->findVariants(callee).empty();
}

} // namespace

Loss lossBehind(const FunctionAllocation &function, const Spill &spill) {
  Loss loss;
  for (const Eviction &eviction : function.evictions)
    for (const LiveRange &victim : eviction.victims)
      if (function.values[victim.value].origin == function.values[spill.value].origin &&
          (victim.fate == RangeFate::Spilled || victim.fate == RangeFate::PartlySpilled) &&
          (!loss.victim ||
           victim.features.hottestFrequency >= loss.victim->features.hottestFrequency))
        loss = {&eviction, &victim};
  return loss;
}

std::string describePressure(const Pressure &pressure) {
  return text("{0} values are live and {1} {2} registers exist", pressure.live, pressure.available,
              pressure.kind);
}

std::vector<uint32_t> coldCallsBehind(const FileEvictions &file, const FunctionEvictions &function,
                                      uint32_t index) {
  const FunctionAllocation &allocation = *function.allocation;
  const Spill &spill = allocation.spills[index];
  const auto isCold = [&](uint32_t call) {
    constexpr int rarer = 20;
    const uint32_t line = function.wording.ownLine(allocation.calls[call].place);
    if (function.counts.empty())
      return allocation.calls[call].frequency * rarer < spill.frequency;
    const LineHeat *heat = file.code->heatAt(line);
    // Time says little of how often a call is made.
    if (heat && file.code->snapshot.index->info().isRecording())
      return double(heat->callSamples) * rarer <= function.total &&
             (heat->count.value_or(0) == 0 || isNeverSampled(file, allocation.calls[call].callee));
    return line && (!heat || heat->count.value_or(0) < function.counts[index] / rarer);
  };
  const std::vector<uint32_t> &calls = allocation.values[spill.value].calls;
  return spill.pressure.live <= spill.pressure.available && llvm::all_of(calls, isCold)
             ? calls
             : std::vector<uint32_t>();
}

std::string describeCalls(const FunctionEvictions &function, llvm::ArrayRef<uint32_t> calls) {
  const CallSite &call = function.allocation->calls[std::ranges::max(
      calls, {}, [&](uint32_t index) { return function.allocation->calls[index].frequency; })];
  return text("the {0} ({1}){2}",
              call.callee.empty()
                  ? "indirect call"
                  : "call to `" + shortName(printable(displayNameOf(call.callee)), 40) + "`",
              function.wording.where(call.place),
              calls.size() > 1 ? text(" and {0:N} more", calls.size() - 1) : "");
}

} // namespace heatlens
