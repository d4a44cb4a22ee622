#include "providers/loops/breakdown.h"

#include <numeric>

namespace heatlens {
namespace {

/// Within this factor of the measurement, the simulation is taken to be right. It leaves out the
/// fetching of instructions, and a core's speed varies about this much with its neighbour's load.
constexpr double tolerance = 1.35;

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
  // Stalls can hide behind each other, or wait for each other. So each gets the mean of what it
  // adds alone and what it adds beside the other.
  const auto meanCost = [&](double alone, double withoutIt) {
    return std::max(0.0, (alone - in[WithStores] + all - withoutIt) / 2);
  };
  Parts parts;
  parts[Cause::Core] = std::min(in[CoreAlone], all);
  parts[Cause::StoreToLoad] = std::max(0.0, in[WithStores] - in[CoreAlone]);
  parts[Cause::Branches] = meanCost(in[WithBranches], withMemory);
  parts[Cause::Memory] = meanCost(withMemory, in[WithBranches]);
  if (const double stalls = parts.total() - parts[Cause::Core]; stalls > 0)
    parts.scale({Cause::StoreToLoad, Cause::Branches, Cause::Memory},
                (all - parts[Cause::Core]) / stalls);
  return parts;
}

Parts simulatedParts(const TimeEvidence &evidence) {
  if (!evidence.simulated)
    return {{evidence.modelledCore}};
  const auto &in = *evidence.simulated;
  const double range = in[AllWithFarMemory] - in[AllWithNearMemory];
  const double extra = std::min(evidence.own - in[AllWithNearMemory], evidence.seenOfFarMemory);
  return partsOf(in, range > 0 ? std::clamp(extra / range, 0.0, farthestMemory) : 0);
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
    parts.scale({StoreToLoad, Branches, Memory}, stalls > 0 ? (evidence.own - core) / stalls : 0);
    parts[Core] = core;
    result.modelExcess = evidence.own > 0 ? simulated / evidence.own : 0;
  } else if (simulated > 0) {
    parts.scale({Core, StoreToLoad, Branches, Memory},
                std::min(evidence.own / simulated, tolerance));
  }
  parts[Unknown] = std::max(0.0, evidence.own - parts.total());
  parts[Atomics] = evidence.atomics;
  parts[Calls] = evidence.calls;
  parts[Kernel] = evidence.kernel;

  const double total = parts.total();
  for (size_t cause = 0; cause < causeCount; ++cause)
    result.shares[cause] = total > 0 ? parts.time[cause] / total : double(Cause(cause) == Unknown);
  return result;
}

} // namespace heatlens
