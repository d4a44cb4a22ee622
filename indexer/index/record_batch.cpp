#include "indexer/index/record_batch.h"

#include "indexer/names/names.h"
#include "indexer/support/append.h"

#include <llvm/ADT/STLExtras.h>

namespace heatlens {
namespace {

uint64_t fingerprintOf(llvm::ArrayRef<Sample> samples) {
  uint64_t sum = 0;
  for (const Sample &sample : samples) {
    const uint64_t offset = (sample.location.offset & 0xffff) + 1;
    const uint64_t mixed = offset * 0x9e3779b97f4a7c15;
    sum += sample.count * (mixed ^ mixed >> 29);
  }
  return sum;
}

} // namespace

FunctionId RecordBatch::function(llvm::StringRef name) {
  const auto [entry, isNew] = idsByName_.try_emplace(name, names_.size());
  if (isNew)
    names_.push_back({name, guidOf(name)});
  return entry->second;
}

void RecordBatch::add(llvm::ArrayRef<Frame> callers, Record &record) {
  llvm::append_range(callers_, callers);
  encode(none, callers.size(), record);
}

void RecordBatch::addAt(NodeId context, Record &record) { encode(context, 0, record); }

void RecordBatch::encode(NodeId context, uint32_t callers, Record &record) {
  if (divert_)
    return divert_(context, record);
  record.normalize();
  record.measure();
  const size_t position = bytes_.size();
  const size_t tablePosition = encoder_.encode(record, bytes_);
  entries_.push_back(
      {context, callers, uint32_t(encoder_.table().size()), position, tablePosition});
  addShares(record);
  if (summarize_)
    summary_.add(record);
  if (record.size() > 1)
    set(ProfileInfo::HasInlinees);
  if (record.flat)
    set(ProfileInfo::HasFlatRecords);

  // A compressed section is one chunk, however large it is.
  constexpr size_t mostBytes = 4 << 20;
  if (bytes_.size() > mostBytes)
    flush_();
}

void RecordBatch::addShares(const Record &record) {
  const size_t first = shares_.size();
  for (const FunctionId function : encoder_.table())
    append(shares_, {function});
  const llvm::ArrayRef<uint32_t> slots = encoder_.instanceSlots();
  timesOnPath_.assign(encoder_.table().size(), 0);
  path_.clear();
  for (uint32_t index = 0; index < record.size(); ++index) {
    const Instance &instance = record[index];
    for (; !path_.empty() && path_.back() != instance.parent; path_.pop_back())
      --timesOnPath_[slots[path_.back()]];
    path_.push_back(index);
    const uint32_t slot = slots[index];
    const bool isRecursive = timesOnPath_[slot]++ > 0;
    Share &share = shares_[first + slot];
    share.hasInstance = true;
    if (!instance.duplicate) {
      addCount(share.self, instance.self);
      share.fingerprint += fingerprintOf(instance.samples);
      addCount(share.total, isRecursive ? 0 : instance.total);
    }
    if (instance.attributes)
      set(ProfileInfo::HasAttributes);
    if (!instance.vtables.empty())
      set(ProfileInfo::HasVtables);
  }
}

void RecordBatch::clearRecords() {
  bytes_.clear();
  entries_.clear();
  callers_.clear();
  shares_.clear();
}

void RecordBatch::clearNames() {
  idsByName_.clear();
  names_.clear();
  builderIds_.clear();
}

} // namespace heatlens
