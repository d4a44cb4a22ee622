// What colours and ranks a line is its cost: its own, and all under it in code that is not the
// project's, down to where the project's code is called again. So each sample costs exactly one of
// the project's lines. A library's line costs its own and that of code without source under it.
#pragma once

#include "providers/contexts/instances.h"

namespace heatlens {

/// In the unit of the profile's total.
struct Cost {
  uint64_t total = 0;
  /// Empty unless a recording has several runs. It ends after the last that has any.
  std::vector<uint64_t> byRun;

  /// `run` is none if runs are not told apart.
  void add(uint64_t weight, uint32_t run);
  void add(const Cost &other);
};

/// Whether an inlined function with code on these lines is so tiny that only its caller's line
/// tells a reader anything, as with `operator[]`.
constexpr bool isAccessor(uint32_t firstLine, uint32_t lastLine) {
  return lastLine <= firstLine + 1;
}

/// Tells whose a function is, by the file that defines it. For one thread.
class Ownership {
public:
  /// From what absorbs the cost of all others to what absorbs none.
  enum class Owner { Project, Library, NoSource };

  Ownership(const Snapshot &snapshot, std::shared_ptr<SourceMap> map);

  Owner of(FunctionId function);
  /// Those that of() has found to be a library's.
  std::vector<FunctionId> libraryFunctions() const;

  using Visitor = llvm::function_ref<void(uint32_t offset, uint64_t weight, uint32_t run)>;
  /// What an instance spends itself.
  static void forEachOwn(const InstanceInContext &found, Visitor visit);
  /// What it spends in calls to code whose cost it takes, under the offset of each call.
  void forEachAbsorbed(const InstanceInContext &found, Visitor visit);

private:
  Owner find(FunctionId function);
  bool absorbs(Owner caller, FunctionId callee);
  void addInlinees(const Record &record, uint32_t top, Owner caller, uint32_t offset,
                   Visitor visit);
  void addContexts(NodeId top, Owner caller, uint32_t offset, Visitor visit);

  const ProfileIndex &index_;
  const Inputs &inputs_;
  const std::shared_ptr<SourceMap> map_;
  llvm::DenseMap<FunctionId, Owner> functions_;
  llvm::DenseMap<uint32_t, Owner> files_;
};

/// For a recording: each function's cost by its offsets. With `isPartition`, code that is not the
/// project's only has what none of the project's lines has, so that all adds up to the total.
using CostTable = std::map<FunctionId, std::map<uint32_t, Cost>>;
CostTable costsOfRecording(const Snapshot &snapshot, Ownership &ownership, bool isPartition,
                           const Progress &progress);

} // namespace heatlens
