#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What a simulation of the CPU found on traces of a program. Recordings and indexes store this with
// tags, so fields go at the end of their structs. Addresses are those that the linker gave.

namespace heatlens {

/// Each trace is timed under all of these at once. Their differences say what a cause costs.
enum Scenario : unsigned {
  /// All loads hit the cache and wait for no store, and all branches are predicted.
  CoreAlone,
  /// This and all that follow have the waits for stores.
  WithStores,
  WithBranches,
  /// What misses the second cache is found in the last one.
  WithNearMemory,
  /// It comes from main memory.
  WithFarMemory,
  AllWithNearMemory,
  AllWithFarMemory,
  /// It is in the last cache if its page was used lately.
  AllWithLikelyMemory,
  ScenarioCount
};

/// For one execution of some code.
struct SimulatedCosts {
  /// By Scenario.
  std::vector<double> cycles;
  double instructions = 0;
  double mispredictions = 0;
  double firstCacheMisses = 0;
  double secondCacheMisses = 0;
  double tlbMisses = 0;
};

struct SimulatedInstruction {
  uint64_t address = 0;
  /// How often the traces had it.
  uint64_t seen = 0;
  /// Its executions for each cycle of the whole program.
  double rate = 0;
  SimulatedCosts own;
  /// Of a call: all that it runs, if that ended within the traces nearly every time.
  SimulatedCosts callee;
  /// The callee is in the same file.
  bool callsOwnCode = false;
  /// The part of its misses that a prefetcher foresaw.
  double foreseen = 0;
  /// About how many bytes its misses range over.
  uint64_t footprint = 0;
  /// By how many cycles a recent store delayed it.
  double storeDelay = 0;
  /// How often it needed more than such a store wrote.
  double widerThanStore = 0;
};

struct SimulatedModule {
  std::string path;
  std::string buildId;
  /// In order.
  std::vector<SimulatedInstruction> instructions;
};

} // namespace heatlens
