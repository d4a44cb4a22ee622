#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace heatlens {

/// What a profile's counts measure. Code asks this, and not the format of the file. An index stores
/// it; docs/architecture.md shows how to add one.
struct Metric {
  enum class Kind : uint32_t {
    /// A sample profile's estimate of how often each line ran.
    Executions,
    CpuTime,
    Bytes,
    /// An event of the CPU or the kernel, such as cycles.
    SampledEvent,
    /// Executed ones, counted exactly.
    Instructions,
    /// Another event of Valgrind's.
    SimulatedEvent,
    /// Some other value of a pprof file, such as objects.
    Tally,
    /// The weights of folded stacks, which may be of anything.
    Weight,
    /// All of each thread's life: running, queued and waiting.
    WallTime,
    /// Calls of `malloc`, `new` and their kin.
    Allocations
  };
  enum class Unit { Executions, Nanoseconds, Bytes, Events };

  Kind kind = Kind::Executions;
  /// As the recording has it, such as "cycles:u". Empty for executions.
  std::string name;
  /// The name without perf's modifiers.
  std::string event;
  bool leavesOutKernel = false;

  /// For an event as perf names it.
  static Metric ofPerfEvent(llvm::StringRef name, bool isTime);
  static Metric named(Kind kind, const std::string &name) { return {kind, name, name}; }

  static Metric wallTime() { return named(Kind::WallTime, "wall"); }
  static Metric allocations() { return named(Kind::Allocations, "allocations"); }
  static Metric allocatedBytes() { return named(Kind::Bytes, "allocated-bytes"); }

  Unit unit() const;
  bool isTime() const { return unit() == Unit::Nanoseconds; }
  /// Each count belongs to one line and one whole stack. So counts add up to the total, and a
  /// caller has all that is under it. Executions do neither.
  bool isAdditive() const { return kind != Kind::Executions; }
  /// A sample often lands just after the instruction that caused it.
  bool hasSkid() const { return kind != Kind::Instructions && kind != Kind::SimulatedEvent; }
  /// It is counted at calls, so it says nothing about instructions or their data.
  bool isOfHeap() const { return kind == Kind::Allocations || kind == Kind::Bytes; }
  /// Whether amounts can be compared, and not only shares.
  bool hasSameScaleAs(const Metric &other) const;
  /// Whether the user means this one by `--event`.
  bool isCalled(llvm::StringRef wanted) const;
};

} // namespace heatlens
