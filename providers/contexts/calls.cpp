#include "providers/contexts/calls.h"

#include <llvm/ADT/MapVector.h>

namespace heatlens {
namespace {

using Chain = llvm::ArrayRef<FunctionId>;

void addTo(Neighbour &sum, const Neighbour &other) {
  sum.function = other.function;
  addCount(sum.samples, other.samples);
  addCount(sum.calls, other.calls);
  sum.isInlined |= other.isInlined;
  sum.isRecursive |= other.isRecursive;
  sum.offsets.insert(other.offsets.begin(), other.offsets.end());
}

class Neighbours {
public:
  void add(const Neighbour &neighbour) { addTo(sums_[neighbour.function], neighbour); }

  std::vector<Neighbour> sorted() const {
    std::vector<Neighbour> result;
    for (const auto &[function, sum] : sums_)
      if (sum.samples > 0 || sum.calls > 0)
        result.push_back(sum);
    sortHottestFirst(result);
    return result;
  }

private:
  llvm::MapVector<FunctionId, Neighbour> sums_;
};

bool endsWith(llvm::ArrayRef<Frame> frames, Chain chain) {
  return std::ranges::equal(frames.take_back(chain.size()), chain, {}, &Frame::function);
}

/// Whether `chain` ends at one of the last `count` of `frames`. Samples under such a frame have
/// been counted there.
bool endsEarlier(llvm::ArrayRef<Frame> frames, size_t count, Chain chain) {
  for (; count > 0; --count, frames = frames.drop_back())
    if (endsWith(frames, chain))
      return true;
  return false;
}

/// Returns whether any instance ends in the chain.
bool forEachEnding(const Snapshot &snapshot, Chain chain, const Progress &progress,
                   InstanceVisitor visit) {
  bool any = false;
  forEachInstance(snapshot, chain.back(), progress, [&](const InstanceInContext &found) {
    if (endsWith(found.frames, chain)) {
      any = true;
      visit(found);
    }
  });
  return any;
}

uint64_t callsFromParent(const InstanceInContext &found) {
  const ProfileIndex::Node &node = found.index.node(found.node);
  Record caller;
  found.index.read(node.parent, caller);
  for (const Target &target : caller[0].targets)
    if (target.location == node.callSite && target.function == node.function)
      return target.count;
  return 0;
}

bool hasFullContexts(const Snapshot &snapshot) {
  return snapshot.index->info().has(ProfileInfo::ContextSensitive);
}

std::vector<Neighbour> findCallers(const Snapshot &snapshot, Chain chain, const Progress &progress,
                                   bool mayReadAll) {
  Neighbours callers;
  std::vector<FunctionId> longer = {none};
  llvm::append_range(longer, chain);
  bool startsRecord = false;
  const bool any = forEachEnding(snapshot, chain, progress, [&](const InstanceInContext &found) {
    startsRecord |= found.frames.size() == chain.size();
    if (found.frames.size() == chain.size())
      return;
    const Frame &caller = found.frames.drop_back(chain.size()).back();
    longer.front() = caller.function;
    const bool isCounted =
        endsEarlier(found.frames.drop_back(), found.countedCallers.size(), longer);
    NodeId first = found.node;
    for (size_t step = 1; hasFullContexts(snapshot) && !found.position && step < chain.size();
         ++step)
      first = found.index.node(first).parent;
    callers.add(
        {.function = caller.function,
         .samples = isCounted ? 0 : found.inclusive(),
         .calls = hasFullContexts(snapshot) && chain.size() == 1 && !found.position
                      ? callsFromParent(found)
                      : 0,
         .isInlined = !hasFullContexts(snapshot) || wasInlined(found.index, first),
         .offsets = {caller.callSite.offset},
         .isRecursive = endsEarlier(found.frames.drop_back(), found.countedCallers.size(), chain)});
  });
  if (hasFullContexts(snapshot))
    return callers.sorted();
  if (!any && chain.size() > 1)
    return findCallers(snapshot, chain.drop_back(), progress, mayReadAll);
  // Real calls are only recorded in their callers.
  if ((startsRecord || !any) && mayReadAll)
    forEachInstance({snapshot.index}, progress, [&](const InstanceInContext &found) {
      for (const Target &target : found.instance().targets)
        if (target.function == chain.front())
          callers.add({.function = found.instance().function,
                       .calls = target.count,
                       .offsets = {target.location.offset}});
    });
  return callers.sorted();
}

} // namespace

void addNeighbour(std::vector<Neighbour> &neighbours, const Neighbour &other) {
  const auto known = std::ranges::find(neighbours, other.function, &Neighbour::function);
  addTo(known == neighbours.end() ? neighbours.emplace_back() : *known, other);
}

void sortHottestFirst(std::vector<Neighbour> &neighbours) {
  std::ranges::stable_sort(neighbours, std::greater(), [](const Neighbour &neighbour) {
    return std::pair(neighbour.samples, neighbour.calls);
  });
}

std::vector<Neighbour> callersOf(const Snapshot &snapshot, Chain chain, const Progress &progress) {
  return findCallers(snapshot, chain, progress, /*mayReadAll=*/true);
}

std::vector<Neighbour> quickCallersOf(const Snapshot &snapshot, FunctionId function,
                                      const Progress &progress) {
  constexpr uint64_t mostRecords = 20'000;
  return findCallers(snapshot, function, progress, snapshot.index->info().records <= mostRecords);
}

std::vector<Neighbour> calleesOf(const Snapshot &snapshot, Chain chain, const Progress &progress) {
  Neighbours callees;
  std::vector<FunctionId> longer = chain;
  longer.push_back(none);
  const bool any = forEachEnding(snapshot, chain, progress, [&](const InstanceInContext &found) {
    found.forEachCall([&](const Call &call) {
      longer.back() = call.callee;
      const bool isCounted = endsEarlier(found.frames, found.countedCallers.size(), longer);
      callees.add({call.callee,
                   isCounted ? 0 : call.samples,
                   call.calls,
                   call.isNested || (call.context != none && wasInlined(found.index, call.context)),
                   {call.site.offset}});
    });
  });
  if (!any && chain.size() > 1 && !hasFullContexts(snapshot))
    return calleesOf(snapshot, chain.drop_front(), progress);
  return callees.sorted();
}

} // namespace heatlens
