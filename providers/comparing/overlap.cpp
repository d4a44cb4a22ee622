#include "providers/comparing/overlap.h"

#include <llvm/ADT/Hashing.h>

namespace heatlens {
namespace {

uint64_t keyOf(uint64_t parent, Location location, uint64_t guid) {
  return llvm::hash_combine(parent, location.packed(), guid);
}

/// One profile's records, by hashes of their contexts that are the same in any profile.
struct Contexts {
  explicit Contexts(const ProfileIndex &index) : index(index), keys(1) {
    Record record;
    for (NodeId id = 1; id < index.nodeCount(); ++id) {
      const ProfileIndex::Node &node = index.node(id);
      keys.push_back(keyOf(keys[node.parent], node.callSite, index.guid(node.function)));
      if (!node.record)
        continue;
      nodes[keys.back()] = id;
      forEachCount(id, record, [&](uint64_t, uint64_t count) { sum += double(count); });
    }
  }

  void forEachCount(NodeId node, Record &record,
                    llvm::function_ref<void(uint64_t key, uint64_t count)> visit) const {
    index.read(node, record);
    llvm::SmallVector<uint64_t> paths;
    for (const Instance &instance : record.instances()) {
      paths.push_back(paths.empty() ? 0
                                    : keyOf(paths[instance.parent], instance.callSite,
                                            index.guid(instance.function)));
      for (const Sample &sample : instance.samples)
        visit(keyOf(paths.back(), sample.location, 0), sample.count);
    }
  }

  const ProfileIndex &index;
  std::vector<uint64_t> keys;
  boost::unordered_flat_map<uint64_t, NodeId> nodes;
  double sum = 0;
};

} // namespace

Overlap overlapOf(const ProfileIndex &base, const ProfileIndex &current, const Progress &progress) {
  const Contexts before(base);
  const Contexts after(current);
  Overlap overlap;
  double common = 0;
  Record record;
  for (const auto &[key, node] : before.nodes) {
    progress.stopIfCancelled();
    const auto match = after.nodes.find(key);
    if (match == after.nodes.end())
      continue;
    boost::unordered_flat_map<uint64_t, std::array<double, 2>> counts;
    std::array<double, 2> sums = {};
    for (const size_t side : {0, 1})
      (side ? after : before)
          .forEachCount(side ? match->second : node, record, [&](uint64_t place, uint64_t count) {
            counts[place][side] += double(count);
            sums[side] += double(count);
          });
    if (sums[0] == 0 || sums[1] == 0)
      continue;
    double distance = 0;
    for (const auto &[place, pair] : counts) {
      common += std::min(pair[0], pair[1]);
      distance += std::abs(pair[0] / sums[0] - pair[1] / sums[1]);
    }
    const double oldShare = sums[0] / before.sum;
    const double newShare = sums[1] / after.sum;
    overlap.similarity +=
        (1 - distance / 2) * (1 - std::abs(oldShare - newShare)) * (oldShare + newShare) / 2;
  }
  overlap.samples = common > 0 ? common / (before.sum + after.sum - common) : 0;
  return overlap;
}

} // namespace heatlens
