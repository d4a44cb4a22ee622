#pragma once

#include "providers/project/snapshot.h"

namespace heatlens {

using FunctionTotals = ProfileIndex::FunctionTotals;

/// What one instance has of one call.
struct Call {
  Location site;
  FunctionId callee = none;
  uint64_t samples = 0; ///< Of everything under the call, as far as the profile's contexts go.
  uint64_t calls = 0;
  /// The callee's context, if it has one of its own.
  NodeId context = none;
  bool isNested = false;
};

/// An instance with its whole context. It lasts for one visit.
struct InstanceInContext {
  const ProfileIndex &index;
  NodeId node;
  const Record &record;
  uint32_t position; ///< In the record.
  /// Outermost first, through inlined calls, to the instance itself.
  llvm::ArrayRef<Frame> frames;
  /// The frames above the instance whose counts the pin allows too.
  llvm::ArrayRef<Frame> countedCallers;

  const Instance &instance() const { return record[position]; }
  /// False for a context that is only a caller of others.
  bool hasRecord() const { return index.node(node).record != 0; }
  uint64_t inclusive() const { return position ? instance().total : index.node(node).inclusive; }
  /// Adds what it contributes to its function. A recursive sample counts once.
  void addTo(FunctionTotals &totals) const {
    addTo(totals, [&](FunctionId caller) { return caller == instance().function; });
  }
  /// For a sum over several functions, which `isSummed` tells.
  void addTo(FunctionTotals &totals, llvm::function_ref<bool(FunctionId)> isSummed) const;
  /// A call may be visited twice: for its samples, and for how often it was made.
  void forEachCall(llvm::function_ref<void(const Call &)> visit) const;
};

using InstanceVisitor = llvm::function_ref<void(const InstanceInContext &)>;

/// Visits the instances of `functions` that the pin allows, duplicates left out.
void forEachInstance(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> functions,
                     const Progress &progress, InstanceVisitor visit);
/// The same for all functions. Without a pin, it reads the whole profile.
void forEachInstance(const Snapshot &snapshot, const Progress &progress, InstanceVisitor visit);

/// Whether the profiled build had this context's function inlined into its caller.
bool wasInlined(const ProfileIndex &index, NodeId context);

} // namespace heatlens
