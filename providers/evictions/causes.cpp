#include "providers/evictions/causes.h"

#include "indexer/names/names.h"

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

std::vector<uint32_t> coldCallsBehind(const FileEvictions &file, const FunctionEvictions &function,
                                      uint32_t index) {
  const FunctionAllocation &allocation = *function.allocation;
  const Spill &spill = allocation.spills[index];
  const auto isCold = [&](uint32_t call) {
    constexpr int rarer = 20;
    const uint32_t line = function.names.ownLine(allocation.calls[call].place);
    if (function.counts.empty())
      return allocation.calls[call].frequency * rarer < spill.frequency;
    const LineHeat *heat = file.code->heatAt(line);
    // Time says little of how often a call is made.
    if (heat && file.code->snapshot.index->metric().isAdditive())
      return double(heat->callSamples) * rarer <= function.total &&
             (heat->count.value_or(0) == 0 || isNeverSampled(file, allocation.calls[call].callee));
    return line && (!heat || heat->count.value_or(0) < function.counts[index] / rarer);
  };
  const std::vector<uint32_t> &calls = allocation.values[spill.value].calls;
  return spill.pressure.live <= spill.pressure.available && llvm::all_of(calls, isCold)
             ? calls
             : std::vector<uint32_t>();
}

} // namespace heatlens
