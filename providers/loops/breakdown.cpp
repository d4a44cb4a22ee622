#include "providers/loops/breakdown.h"

#include <numeric>

namespace heatlens {
namespace {

/// Within this factor of the measurement, the simulation is taken to be right. It leaves out the
/// fetching of instructions, and a core's speed varies about this much with its neighbour's load.
constexpr double tolerance = 1.35;
/// By how much the core and its branches are mostly slower than the simulation.
constexpr double usualError = 0.2;

struct Parts {
  double &operator[](Cause cause) { return time[size_t(cause)]; }
  double total() const { return std::reduce(time.begin(), time.end()); }
  void scale(std::initializer_list<Cause> causes, double factor) {
    for (const Cause cause : causes)
      (*this)[cause] *= factor;
  }

  std::array<double, causeCount> time = {};
};

/// `far` is from 0 to 1, and says how much of what misses the second cache comes from main memory.
Parts partsOf(const std::array<double, ScenarioCount> &in, double far) {
  const double withMemory = std::lerp(in[WithNearMemory], in[WithFarMemory], far);
  const double all = std::max(0.0, std::lerp(in[AllWithNearMemory], in[AllWithFarMemory], far));
  Parts parts;
  parts[Cause::Core] = std::min(in[CoreAlone], all);
  parts[Cause::StoreToLoad] = std::max(0.0, std::min(all, in[WithStores]) - parts[Cause::Core]);
  const double stalls = all - parts.total();
  // Each gets what its removal would save. Where a branch waits for a miss, either would save the
  // same time, and they share it. Where one hides behind the other, some time is saved by neither.
  parts[Cause::Branches] = std::max(0.0, all - withMemory);
  parts[Cause::Memory] = std::max(0.0, all - in[WithBranches]);
  const double savings = parts[Cause::Branches] + parts[Cause::Memory];
  if (savings > stalls)
    parts.scale({Cause::Branches, Cause::Memory},
                savings > 0 ? std::max(0.0, stalls) / savings : 0);
  else
    parts[Cause::Unknown] = stalls - savings;
  return parts;
}

Parts simulatedParts(const TimeEvidence &evidence) {
  if (!evidence.simulated)
    return {{evidence.modelledCore}};
  const auto &in = *evidence.simulated;
  const double range = in[AllWithFarMemory] - in[AllWithNearMemory];
  // Samples lie behind a miss even where it is hidden, so the rest of the model errs first.
  const double gap = evidence.own - in[AllWithNearMemory] - usualError * in[WithBranches];
  const double extra =
      std::max(0.0, std::min({gap, evidence.seenOfFarMemory, farthestMemory * range}));
  Parts parts = partsOf(in, extra > 0 ? std::min(1.0, extra / range) : 0);
  parts[Cause::Memory] += std::max(0.0, extra - std::max(0.0, range));
  return parts;
}

} // namespace

Cause Breakdown::largest() const { return inOrder().front(); }

std::array<Cause, causeCount> Breakdown::inOrder() const {
  std::array<Cause, causeCount> causes = {};
  for (size_t cause = 0; cause < causeCount; ++cause)
    causes[cause] = Cause(cause);
  std::ranges::stable_sort(causes, std::greater(), [&](Cause cause) { return (*this)[cause]; });
  return causes;
}

Breakdown breakDown(const TimeEvidence &evidence) {
  using enum Cause;
  Breakdown result;
  Parts parts = simulatedParts(evidence);
  const double simulated = parts.total();
  if (simulated > evidence.own * tolerance) {
    // A real core may foresee more than the model, but has to run the instructions all the same.
    const double core = std::min(evidence.own, parts[Core] / tolerance);
    const double stalls = simulated - parts[Core];
    parts.scale({StoreToLoad, Branches, Memory, Unknown},
                stalls > 0 ? (evidence.own - core) / stalls : 0);
    parts[Core] = core;
    result.modelExcess = evidence.own > 0 ? simulated / evidence.own : 0;
  } else if (simulated > 0) {
    parts.scale({Core, StoreToLoad, Branches, Memory, Unknown},
                std::min(evidence.own / simulated, tolerance));
  }
  const double overlap = parts[Unknown];
  parts[Unknown] += std::max(0.0, evidence.own - parts.total());
  parts[Atomics] = evidence.atomics;
  parts[Calls] = evidence.calls;
  parts[Kernel] = evidence.kernel;

  const double total = parts.total();
  for (size_t cause = 0; cause < causeCount; ++cause)
    result.shares[cause] = total > 0 ? parts.time[cause] / total : double(Cause(cause) == Unknown);
  result.overlap = total > 0 ? overlap / total : 0;
  return result;
}

} // namespace heatlens
