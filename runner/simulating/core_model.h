// Times a trace as an out-of-order core would run it, under all Scenarios at once.
//
// Instructions enter in order, a few each cycle, while there is room among those in flight. Each
// starts when its operands and its port are ready, and they leave in order. A mispredicted branch
// holds up all that follow until it is resolved. Misses that do not depend on each other therefore
// overlap, up to the rate that was measured for their level of memory.
//
// An instruction is charged the time for which it is the oldest in flight, as a sample is.
#pragma once

#include "indexer/profile/simulated.h"
#include "runner/lookahead/look_ahead.h"
#include "runner/simulating/branch_predictor.h"
#include "runner/simulating/cache_model.h"

namespace heatlens {

/// Cycles, for each Scenario.
struct Cycles {
  std::array<float, ScenarioCount> in = {};

  static Cycles all(float value) {
    Cycles result;
    result.in.fill(value);
    return result;
  }
  template <typename Combine> Cycles with(const Cycles &other, const Combine &combine) const {
    Cycles result;
    for (size_t scenario = 0; scenario < ScenarioCount; ++scenario)
      result.in[scenario] = combine(in[scenario], other.in[scenario]);
    return result;
  }
  Cycles operator+(const Cycles &other) const { return with(other, std::plus()); }
  Cycles operator-(const Cycles &other) const { return with(other, std::minus()); }
  Cycles operator+(float value) const { return *this + all(value); }
  Cycles &operator+=(const Cycles &other) { return *this = *this + other; }
  void raiseTo(const Cycles &other) {
    *this = with(other, [](float own, float others) { return own > others ? own : others; });
  }
};

class CoreModel {
public:
  struct Outcome {
    Cycles cycles;
    CacheModel::Access access;
    bool isMispredicted = false;
    bool isWiderThanStore = false;
    float storeDelay = 0;
  };

  CoreModel(const MachineCosts &costs, unsigned instructionsInFlight);

  /// Empties the pipeline. The caches and the predictor keep what they have learnt.
  void startTrace();
  Outcome take(const Step &step);

private:
  struct LevelCosts {
    Cycles latency;
    Cycles streamed;
    Cycles scattered;
  };
  struct Fill {
    uint64_t line = 0;
    Cycles done;
  };
  struct Store {
    uint64_t address = 0;
    uint8_t width = 0;
    /// Empty for one that no load can be renamed from.
    std::optional<uint64_t> spelling;
    Cycles value;
    Cycles retired;
  };

  /// Returns when the data is there.
  Cycles accessMemory(const Step &step, Outcome &outcome);
  void waitForStores(const Step &step, Cycles &loaded, Outcome &outcome) const;
  void noteStore(const Step &step, const Cycles &value);
  void steer(const Step &step, const Cycles &resolved, Outcome &outcome);
  void moveOrigin(const Cycles &origin);

  const MachineCosts costs_;
  /// By CacheModel::Level.
  std::array<LevelCosts, 4> levels_;
  Cycles refill_;
  CacheModel caches_;
  BranchPredictor predictor_;
  /// By Step::id.
  std::vector<CacheModel::Stride> strides_;

  // All of these are moments.
  Cycles entered_;
  Cycles retired_;
  Cycles lastTaken_;
  /// When the way to the second cache is free again, and the way beyond it.
  std::array<Cycles, 2> channels_;
  std::array<Cycles, Demands::SlotCount> registers_;
  std::array<Cycles, 256> ports_;
  std::vector<Cycles> inFlight_;
  std::array<Fill, 256> fills_;
  /// By each four bytes that they cover.
  std::array<Store, 512> stores_;
  size_t oldest_ = 0;
  uint32_t sinceOrigin_ = 0;
};

} // namespace heatlens
