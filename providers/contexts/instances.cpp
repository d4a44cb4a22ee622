#include "providers/contexts/instances.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ProfileData/SampleProf.h>

namespace heatlens {
namespace {

template <typename Nodes>
void visitRecords(const Snapshot &snapshot, const Nodes &nodes,
                  llvm::function_ref<bool(FunctionId)> isWanted, const Progress &progress,
                  InstanceVisitor visit) {
  const ProfileIndex &index = *snapshot.index;
  Record record;
  std::vector<Frame> frames;
  std::vector<uint32_t> path;
  size_t done = 0;
  for (const NodeId node : nodes) {
    if (++done % 4096 == 0)
      progress.report("Reading contexts", done, nodes.size());
    index.read(node, record);
    index.frames(node, frames);
    path.assign(1, 0);
    for (uint32_t position = 0; position < record.size(); ++position) {
      const Instance &instance = record[position];
      if (position > 0) {
        for (; path.back() != instance.parent; path.pop_back())
          frames.pop_back();
        frames.back().callSite = instance.callSite;
        frames.push_back({instance.function});
        path.push_back(position);
      }
      if (instance.duplicate || !isWanted(instance.function))
        continue;
      if (const auto first = snapshot.pin.firstAllowed(frames))
        visit({index, node, record, position, frames,
               llvm::ArrayRef(frames).drop_back().drop_front(*first)});
    }
  }
}

void sortAndDeduplicate(std::vector<NodeId> &nodes) {
  std::ranges::sort(nodes);
  nodes.erase(llvm::unique(nodes), nodes.end());
}

/// The contexts whose records may hold an instance that the pin allows.
std::vector<NodeId> nodesUnderPin(const ProfileIndex &index, const Pin &pin) {
  std::vector<NodeId> nodes;
  std::vector<NodeId> pending;
  std::vector<Frame> frames;
  for (const NodeId place : index.places(pin.steps.back().function)) {
    index.frames(place, frames);
    (pin.firstAllowed(frames) == frames.size() - 1 ? pending : nodes).push_back(place);
  }
  while (!pending.empty()) {
    nodes.push_back(pending.back());
    pending.pop_back();
    index.forEachChild(nodes.back(), [&](NodeId child, const auto &) { pending.push_back(child); });
  }
  sortAndDeduplicate(nodes);
  return nodes;
}

} // namespace

void InstanceInContext::addTo(FunctionTotals &totals,
                              llvm::function_ref<bool(FunctionId)> isSummed) const {
  const auto isSame = [&](const Frame &frame) { return isSummed(frame.function); };
  size_t inlineDepth = 0;
  for (uint32_t at = position; at != 0; at = record[at].parent)
    ++inlineDepth;
  addCount(totals.self, instance().self);
  if (llvm::none_of(countedCallers.take_back(inlineDepth), isSame))
    addCount(totals.total, instance().total);
  if (llvm::none_of(countedCallers, isSame))
    addCount(totals.inclusive, inclusive());
}

void InstanceInContext::forEachCall(llvm::function_ref<void(const Call &)> visit) const {
  for (const Target &target : instance().targets)
    visit({.site = target.location, .callee = target.function, .calls = target.count});
  // In pre-order, the instance's subtree ends at the first instance with an earlier parent.
  for (const Instance &below : record.instances().drop_front(position + 1)) {
    if (below.parent < position)
      break;
    if (below.parent == position)
      visit({below.callSite, below.function, below.total, 0, none, true});
  }
  if (position == 0)
    index.forEachChild(node, [&](NodeId id, const ProfileIndex::Node &child) {
      visit({child.callSite, child.function, child.inclusive, 0, id});
    });
}

void forEachInstance(const Snapshot &snapshot, llvm::ArrayRef<FunctionId> functions,
                     const Progress &progress, InstanceVisitor visit) {
  std::vector<NodeId> nodes;
  for (const FunctionId function : functions)
    llvm::append_range(nodes, snapshot.index->places(function));
  sortAndDeduplicate(nodes);
  const llvm::DenseSet<FunctionId> wanted(functions.begin(), functions.end());
  visitRecords(
      snapshot, nodes, [&](FunctionId function) { return wanted.contains(function); }, progress,
      visit);
}

void forEachInstance(const Snapshot &snapshot, const Progress &progress, InstanceVisitor visit) {
  const auto all = [](FunctionId) { return true; };
  if (snapshot.pin.steps.empty())
    visitRecords(snapshot, llvm::seq<NodeId>(1, std::max(1U, snapshot.index->nodeCount())), all,
                 progress, visit);
  else
    visitRecords(snapshot, nodesUnderPin(*snapshot.index, snapshot.pin), all, progress, visit);
}

bool wasInlined(const ProfileIndex &index, NodeId context) {
  Record record;
  index.read(context, record);
  return record[0].attributes & llvm::sampleprof::ContextWasInlined;
}

} // namespace heatlens
