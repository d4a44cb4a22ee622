#include "providers/hotness/cost.h"

#include "indexer/names/names.h"
#include "providers/hotness/placement.h"

namespace heatlens {
namespace {

/// Returns false if the index has no such table, and the records are to be taken.
bool forEachSpent(const ProfileIndex &index, NodeId node, Ownership::Visitor visit) {
  const Recording &recording = index.recording();
  for (const Spending &spent : std::ranges::equal_range(recording.spent, node, {}, &Spending::node))
    visit(spent.offset, spent.weight, recording.runs > 1 ? spent.run : none);
  return !recording.spent.empty();
}

} // namespace

void Cost::add(uint64_t weight, uint32_t run) {
  constexpr uint32_t mostRuns = 1 << 16;
  addCount(total, weight);
  if (run >= mostRuns)
    return;
  byRun.resize(std::max<size_t>(byRun.size(), run + 1));
  addCount(byRun[run], weight);
}

void Cost::add(const Cost &other) {
  addCount(total, other.total);
  byRun.resize(std::max(byRun.size(), other.byRun.size()));
  for (auto [sum, weight] : llvm::zip(byRun, other.byRun))
    addCount(sum, weight);
}

Ownership::Ownership(const Snapshot &snapshot, std::shared_ptr<SourceMap> map)
    : index_(*snapshot.index), inputs_(snapshot.sources->inputs()), map_(std::move(map)) {}

Ownership::Owner Ownership::of(FunctionId function) {
  if (const auto known = functions_.find(function); known != functions_.end())
    return known->second;
  return functions_[function] = find(function);
}

std::vector<FunctionId> Ownership::libraryFunctions() const {
  std::vector<FunctionId> found;
  for (const auto &[function, owner] : functions_)
    if (owner == Owner::Library)
      found.push_back(function);
  return found;
}

Ownership::Owner Ownership::find(FunctionId function) {
  const SiteTable sites = map_->sitesOf(function);
  if (sites.empty() && index_.metric().isAdditive())
    return Owner::NoSource;
  // A sample profile's units are mapped as they are needed, and this one's is not yet.
  if (sites.empty())
    return displayName(index_, function).starts_with("std::") ? Owner::Library : Owner::Project;
  const uint32_t file = sites.begin()->second.front().file;
  const auto [known, isNew] = files_.try_emplace(file);
  if (isNew) {
    const std::string path = map_->localPath(file);
    known->second = path.empty()                  ? Owner::NoSource
                    : inputs_.isProjectFile(path) ? Owner::Project
                                                  : Owner::Library;
  }
  return known->second;
}

bool Ownership::absorbs(Owner caller, FunctionId callee) { return caller < of(callee); }

void Ownership::forEachOwn(const InstanceInContext &found, Visitor visit) {
  if (!forEachSpent(found.index, found.node, visit))
    for (const auto &[offset, count] : countsByOffset(found.instance(), found.index.info()))
      visit(offset, count, none);
}

void Ownership::forEachAbsorbed(const InstanceInContext &found, Visitor visit) {
  const Owner owner = of(found.instance().function);
  const Record &record = found.record;
  for (uint32_t at = found.position + 1; at < record.size() && record[at].parent >= found.position;
       ++at)
    if (record[at].parent == found.position && absorbs(owner, record[at].function))
      addInlinees(record, at, owner, record[at].callSite.offset, visit);
  if (found.position == 0)
    index_.forEachChild(found.node, [&](NodeId id, const ProfileIndex::Node &child) {
      if (absorbs(owner, child.function))
        addContexts(id, owner, child.callSite.offset, visit);
    });
}

void Ownership::addInlinees(const Record &record, uint32_t top, Owner caller, uint32_t offset,
                            Visitor visit) {
  llvm::SmallVector<bool> isAbsorbed;
  for (uint32_t at = top; at < record.size() && (at == top || record[at].parent >= top); ++at) {
    const Instance &instance = record[at];
    isAbsorbed.push_back(at == top ||
                         (isAbsorbed[instance.parent - top] && absorbs(caller, instance.function)));
    if (isAbsorbed.back())
      for (const OffsetCount &own : countsByOffset(instance, index_.info()))
        visit(offset, own.count, none);
  }
}

void Ownership::addContexts(NodeId top, Owner caller, uint32_t offset, Visitor visit) {
  const auto atCall = [&](uint32_t, uint64_t weight, uint32_t run) { visit(offset, weight, run); };
  Record record;
  for (llvm::SmallVector<NodeId> pending = {top}; !pending.empty();) {
    const NodeId node = pending.pop_back_val();
    if (!forEachSpent(index_, node, atCall)) {
      index_.read(node, record);
      addInlinees(record, 0, caller, offset, visit);
    }
    index_.forEachChild(node, [&](NodeId id, const ProfileIndex::Node &child) {
      if (absorbs(caller, child.function))
        pending.push_back(id);
    });
  }
}

CostTable costsOfRecording(const Snapshot &snapshot, Ownership &ownership, bool isPartition,
                           const Progress &progress) {
  const auto isOwn = [&](const Frame &frame) {
    return ownership.of(frame.function) == Ownership::Owner::Project;
  };
  CostTable table;
  forEachInstance(snapshot, progress, [&](const InstanceInContext &found) {
    const auto add = [&](uint32_t offset, uint64_t weight, uint32_t run) {
      table[found.instance().function][offset].add(weight, run);
    };
    const bool isWhole = !isPartition || isOwn(found.frames.back());
    if (isWhole)
      ownership.forEachAbsorbed(found, add);
    if (isWhole || llvm::none_of(found.frames, isOwn))
      Ownership::forEachOwn(found, add);
  });
  return table;
}

} // namespace heatlens
