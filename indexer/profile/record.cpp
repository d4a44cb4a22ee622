#include "indexer/profile/record.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ProfileData/SampleProf.h>

#include <algorithm>
#include <llvm/Support/MathExtras.h>
#include <tuple>

namespace heatlens {
namespace {

uint64_t keyOf(const Sample &sample) { return sample.location.packed(); }
auto keyOf(const Target &target) { return std::pair(target.location.packed(), target.function); }

template <typename Entry> void sortAndSum(std::vector<Entry> &entries) {
  const auto key = [](const Entry &entry) { return keyOf(entry); };
  if (std::ranges::adjacent_find(entries, std::greater_equal(), key) == entries.end())
    return;
  std::ranges::sort(entries, {}, key);
  size_t last = 0;
  for (size_t index = 1; index < entries.size(); ++index) {
    if (key(entries[index]) == key(entries[last]))
      addCount(entries[last].count, entries[index].count);
    else
      entries[++last] = entries[index];
  }
  entries.resize(last + 1);
}

void addInstance(Instance &sum, const Instance &other) {
  addCount(sum.total, other.total);
  if (other.checksum)
    sum.checksum = other.checksum;
  if (other.attributes)
    sum.attributes = other.attributes;
  llvm::append_range(sum.samples, other.samples);
  llvm::append_range(sum.targets, other.targets);
  llvm::append_range(sum.vtables, other.vtables);
}

template <typename Entry>
void addSorted(std::vector<Entry> &sums, const std::vector<Entry> &entries) {
  const size_t known = sums.size();
  size_t at = 0;
  for (const Entry &entry : entries) {
    while (at < known && keyOf(sums[at]) < keyOf(entry))
      ++at;
    if (at < known && keyOf(sums[at]) == keyOf(entry))
      addCount(sums[at].count, entry.count);
    else
      sums.push_back(entry);
  }
  if (sums.size() > known)
    sortAndSum(sums);
}

void scale(Instance &instance, uint64_t weight) {
  instance.total = llvm::SaturatingMultiply(instance.total, weight);
  for (Sample &sample : instance.samples)
    sample.count = llvm::SaturatingMultiply(sample.count, weight);
  for (Target &target : llvm::concat<Target>(instance.targets, instance.vtables))
    target.count = llvm::SaturatingMultiply(target.count, weight);
}

} // namespace

Instance &Record::reset(FunctionId function) {
  head = 0;
  flat = false;
  size_ = 0;
  return addInlinee(none, {}, function);
}

Instance &Record::addInlinee(uint32_t parent, Location callSite, FunctionId function) {
  if (size_ == pool_.size())
    pool_.emplace_back();
  Instance &instance = pool_[size_++];
  instance.function = function;
  instance.parent = parent;
  instance.callSite = callSite;
  instance.attributes = 0;
  instance.total = instance.checksum = 0;
  instance.samples.clear();
  instance.targets.clear();
  instance.vtables.clear();
  return instance;
}

void Record::absorb(const Record &other) {
  addCount(head, other.head);
  flat |= other.flat;
  addInstance(pool_[0], other[0]);
  const uint32_t shift = size_ - 1;
  for (const Instance &inlinee : other.instances().drop_front()) {
    const uint32_t parent = inlinee.parent == 0 ? 0 : inlinee.parent + shift;
    addInstance(addInlinee(parent, inlinee.callSite, inlinee.function), inlinee);
  }
}

bool Record::findAll(const Record &other) {
  path_.assign(1, 0);
  uint32_t at = 0;
  for (const Instance &wanted : other.instances().drop_front()) {
    const auto fits = [&](const Instance &own) {
      return own.parent == path_[wanted.parent] && own.callSite == wanted.callSite &&
             own.function == wanted.function;
    };
    for (++at; at < size_ && !fits(pool_[at]);)
      ++at;
    if (at >= size_)
      return false;
    path_.push_back(at);
  }
  return true;
}

bool Record::add(Record &other, uint64_t weight) {
  if (pool_[0].checksum && other[0].checksum && pool_[0].checksum != other[0].checksum)
    return false;
  other.head = llvm::SaturatingMultiply(other.head, weight);
  if (weight != 1)
    for (Instance &instance : other.instances())
      scale(instance, weight);
  if (!findAll(other)) {
    absorb(other);
    normalize();
    return true;
  }
  addCount(head, other.head);
  flat |= other.flat;
  for (const auto &[at, part] : llvm::zip(path_, other.instances())) {
    Instance &sum = pool_[at];
    addCount(sum.total, part.total);
    sum.checksum = sum.checksum ? sum.checksum : part.checksum;
    sum.attributes = sum.attributes ? sum.attributes : part.attributes;
    addSorted(sum.samples, part.samples);
    addSorted(sum.targets, part.targets);
    addSorted(sum.vtables, part.vtables);
  }
  return true;
}

void Record::normalize() {
  if (!hasOrderedInstances())
    mergeInstances();
  for (Instance &instance : instances()) {
    sortAndSum(instance.samples);
    sortAndSum(instance.targets);
    sortAndSum(instance.vtables);
  }
}

void Record::measure() {
  for (Instance &instance : instances()) {
    instance.self = instance.total;
    instance.duplicate = false;
    if (instance.parent == none)
      continue;
    Instance &parent = pool_[instance.parent];
    parent.self -= std::min(parent.self, instance.total);
    instance.duplicate =
        parent.duplicate || (instance.attributes & llvm::sampleprof::ContextDuplicatedIntoBase);
  }
}

std::vector<std::vector<uint32_t>> Record::children() const {
  std::vector<std::vector<uint32_t>> result(size_);
  for (uint32_t index = 1; index < size_; ++index)
    result[pool_[index].parent].push_back(index);
  return result;
}

bool Record::hasOrderedInstances() {
  path_.assign(1, 0);
  for (uint32_t index = 1; index < size_; ++index) {
    const Instance &instance = pool_[index];
    const Instance *sibling = nullptr;
    for (; !path_.empty() && path_.back() != instance.parent; path_.pop_back())
      sibling = &pool_[path_.back()];
    if (path_.empty() || (sibling && std::tie(sibling->callSite, sibling->function) >=
                                         std::tie(instance.callSite, instance.function)))
      return false;
    path_.push_back(index);
  }
  return true;
}

void Record::mergeInstances() {
  const auto inlinees = children();
  const auto key = [&](uint32_t index) {
    return std::pair(pool_[index].callSite, pool_[index].function);
  };
  std::vector<Instance> merged;
  merged.reserve(size_);
  // `copies` are all the instances that stand for one place in the inline tree.
  const auto merge = [&](const auto &merge, llvm::ArrayRef<uint32_t> copies,
                         uint32_t parent) -> void {
    const uint32_t index = merged.size();
    merged.push_back(std::move(pool_[copies.front()]));
    merged.back().parent = parent;
    for (const uint32_t copy : copies.drop_front())
      addInstance(merged.back(), pool_[copy]);
    llvm::SmallVector<uint32_t> below;
    for (const uint32_t copy : copies)
      llvm::append_range(below, inlinees[copy]);
    std::ranges::sort(below, {}, [&](uint32_t child) { return std::pair(key(child), child); });
    for (llvm::ArrayRef<uint32_t> rest = below; !rest.empty();) {
      const auto same = rest.take_while([&](uint32_t child) { return key(child) == key(rest[0]); });
      merge(merge, same, index);
      rest = rest.drop_front(same.size());
    }
  };
  merge(merge, {0}, none);
  size_ = merged.size();
  std::ranges::move(merged, pool_.begin());
}

} // namespace heatlens
