#pragma once

#include "runner/simulating/core_model.h"

#include <random>

namespace heatlens {

/// Adds up what the model says of each instruction, over many traces.
class TraceTally {
public:
  /// A file's index and an offset in it.
  using Place = std::pair<uint32_t, uint64_t>;

  void add(const Step &step, const CoreModel::Outcome &outcome);
  /// Traces start at moments that the clock chose, so each counts for the same time, however many
  /// instructions it had. `placeOf` takes an address of the traced process. `stops` says for how
  /// many it stands.
  void endTrace(float stops, llvm::function_ref<std::optional<Place>(uint64_t)> placeOf);
  /// Forgets the steps since the last trace.
  void dropTrace();

  /// Their addresses are offsets in the file.
  std::vector<SimulatedInstruction> instructionsOf(uint32_t file) const;
  std::set<uint32_t> files() const;

private:
  struct Sums {
    Cycles cycles;
    float instructions = 0;
    float mispredictions = 0;
    float firstCacheMisses = 0;
    float secondCacheMisses = 0;
    float tlbMisses = 0;

    void add(const Sums &other, float weight);
    SimulatedCosts per(double executions) const;
  };
  struct Tally {
    Sums own;
    Sums callee;
    float returns = 0;
    float foreseen = 0;
    float storeDelay = 0;
    float widerThanStore = 0;
  };
  struct InTrace : Tally {
    uint64_t address = 0;
    uint64_t target = 0;
    /// A random few of the addresses that missed.
    llvm::SmallVector<uint64_t, 0> missed;
  };
  struct Total : Tally {
    uint64_t seen = 0;
    bool callsOwnCode = false;
    uint64_t offered = 0;
    std::vector<uint64_t> missed;
  };
  struct OpenCall {
    uint32_t id = 0;
    uint64_t returnAddress = 0;
    Sums before;
  };

  void followCalls(const Step &step);
  void keepSome(llvm::ArrayRef<uint64_t> missed, Total &total);

  /// By Step::id.
  std::vector<InTrace> inTrace_;
  std::vector<uint32_t> touched_;
  Sums soFar_;
  std::vector<OpenCall> calls_;
  std::map<Place, Total> totals_;
  double stops_ = 0;
  std::minstd_rand random_;
};

/// About how many bytes these random picks range over.
uint64_t extentOf(std::vector<uint64_t> addresses);

} // namespace heatlens
