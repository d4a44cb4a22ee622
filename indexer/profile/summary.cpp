#include "indexer/profile/summary.h"

#include "indexer/profile/limits.h"
#include "indexer/support/parallel.h"

#include <llvm/ProfileData/ProfileCommon.h>

namespace heatlens {

Summary Summary::read(ByteReader &bytes) {
  Summary summary;
  for (uint64_t *field : {&summary.totalCount, &summary.maxCount, &summary.maxHead, &summary.counts,
                          &summary.functions})
    *field = bytes.number();
  summary.cutoffs.resize(bytes.numberUpTo(limits::summaryEntries, "the summary's length"));
  for (Cutoff &cutoff : summary.cutoffs)
    cutoff = {bytes.number(), bytes.number(), bytes.number()};
  return summary;
}

void Summary::write(ByteWriter &bytes) const {
  for (const uint64_t field : {totalCount, maxCount, maxHead, counts, functions, cutoffs.size()})
    bytes.number(field);
  for (const Cutoff &cutoff : cutoffs)
    for (const uint64_t field : {cutoff.perMillion, cutoff.minCount, cutoff.countsAbove})
      bytes.number(field);
}

uint64_t Summary::countAt(uint64_t perMillion) const {
  for (const Cutoff &cutoff : cutoffs)
    if (cutoff.perMillion >= perMillion)
      return cutoff.minCount;
  return 0;
}

void SummaryBuilder::add(const Record &record) {
  ++functions_;
  maxHead_ = std::max(maxHead_, record.head);
  for (const Instance &instance : record.instances())
    if (!instance.duplicate)
      for (const Sample &sample : instance.samples)
        ++(sample.count < smallCounts_.size() ? smallCounts_[sample.count]
                                              : largeCounts_[sample.count]);
}

void SummaryBuilder::add(const SummaryBuilder &other) {
  functions_ += other.functions_;
  maxHead_ = std::max(maxHead_, other.maxHead_);
  for (size_t count = 0; count < smallCounts_.size(); ++count)
    smallCounts_[count] += other.smallCounts_[count];
  for (const auto &[count, times] : other.largeCounts_)
    largeCounts_[count] += times;
}

Summary SummaryBuilder::finish() const {
  std::vector<std::pair<uint64_t, uint64_t>> descending(largeCounts_.rbegin(), largeCounts_.rend());
  for (size_t count = smallCounts_.size(); count-- > 0;)
    if (smallCounts_[count])
      descending.emplace_back(count, smallCounts_[count]);

  Summary summary;
  summary.maxHead = maxHead_;
  summary.functions = functions_;
  summary.maxCount = descending.empty() ? 0 : descending.front().first;
  for (const auto &[count, times] : descending) {
    addCount(summary.totalCount, llvm::SaturatingMultiply(count, times));
    summary.counts += times;
  }
  Summary::Cutoff cutoff;
  uint64_t covered = 0;
  auto next = descending.begin();
  for (const uint32_t perMillion : llvm::ProfileSummaryBuilder::DefaultCutoffs) {
    const uint64_t wanted = __uint128_t(summary.totalCount) * perMillion / 1'000'000;
    for (; covered < wanted && next != descending.end(); ++next) {
      cutoff.minCount = next->first;
      cutoff.countsAbove += next->second;
      addCount(covered, llvm::SaturatingMultiply(next->first, next->second));
    }
    cutoff.perMillion = perMillion;
    summary.cutoffs.push_back(cutoff);
  }
  return summary;
}

Summary summarizeByFunction(uint32_t functionCount,
                            llvm::function_ref<void(FunctionId, RecordSum &)> addRecords) {
  constexpr uint32_t batch = 1024;
  std::vector<SummaryBuilder> builders(threadCount());
  forEachInParallel(llvm::divideCeil(functionCount, batch), [&](size_t item, unsigned thread) {
    RecordSum sum;
    for (FunctionId id = item * batch; id < std::min<size_t>(functionCount, (item + 1) * batch);
         ++id) {
      sum.clear();
      addRecords(id, sum);
      if (!sum.empty())
        builders[thread].add(sum.result());
    }
  });
  for (size_t thread = 1; thread < builders.size(); ++thread)
    builders[0].add(builders[thread]);
  return builders[0].finish();
}

} // namespace heatlens
