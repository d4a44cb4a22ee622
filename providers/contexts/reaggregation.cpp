#include "providers/contexts/reaggregation.h"

#include "indexer/jobs/cache.h"
#include "indexer/support/units.h"
#include "providers/contexts/size_budget.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

/// Probe ids of different control flows do not mean the same blocks.
void requireSameChecksum(const ProfileIndex &index, uint64_t &known, const Instance &instance) {
  if (known && instance.checksum && known != instance.checksum)
    fail("{0}: contexts of {1} have different checksums ({2} and {3}), so their counts cannot be "
         "added. The profile mixes builds of different source; make one for each build.",
         index.file().name(), index.name(instance.function), known, instance.checksum);
  known = std::max(known, instance.checksum);
}

void addMerged(const ProfileIndex &index, const MergedContext &merged, RecordSum &sum,
               RecordBatch &batch) {
  sum.clear();
  uint64_t checksum = 0;
  for (const auto &member : merged.members)
    sum.add([&](Record &part) {
      index.read(member.first->node, part);
      requireSameChecksum(index, checksum, part[0]);
      // They describe the call that the context no longer has.
      if (member.second.isCold)
        part[0].attributes = 0;
    });
  const llvm::SmallVector<Frame, 32> callers(llvm::reverse(merged.frames.drop_front()));
  batch.add(callers, sum.result());
}

/// The compiler's cold threshold. In a recording nothing is below that, since the least total is a
/// whole sample. There, the contexts with the coldest 1% of the samples are.
uint64_t usualThreshold(const ProfileIndex &index) {
  const uint64_t cold = index.info().summary.coldThreshold();
  std::vector<uint64_t> totals;
  for (NodeId id = 1; id < index.nodeCount() && index.metric().isAdditive(); ++id)
    if (index.node(id).record && index.node(id).parent != ProfileIndex::root)
      totals.push_back(index.sizeOfRecord(id).total);
  std::erase(totals, 0);
  std::ranges::sort(totals);
  uint64_t threshold = cold;
  uint64_t sum = 0;
  for (const uint64_t total : totals) {
    addCount(sum, total);
    if (threshold > cold && sum > index.info().totalSamples / 100)
      break;
    threshold = llvm::SaturatingAdd(total, uint64_t(1));
  }
  return threshold;
}

/// The size of merged records is only known by writing them, so this searches with real writes.
MergePlan planForBytes(const ProfileIndex &index, SizeBudget &budget, uint64_t mostContexts,
                       const ReaggregationRequest &request, const Progress &progress) {
  struct Trial {
    uint64_t contexts;
    uint64_t bytes;
  };
  const auto attempt = [&](uint64_t contexts) -> Trial {
    OutputFile out = cache::scratchFile();
    writeProfile(*reaggregate(index, budget.planFor(contexts), progress), request.format, out,
                 progress);
    return {contexts, out.size()};
  };
  const uint64_t limit = *request.maxBytes;
  Trial tooLarge = attempt(mostContexts);
  if (tooLarge.bytes <= limit)
    return budget.planFor(mostContexts);
  Trial fits = attempt(budget.fewestContexts());
  if (fits.bytes > limit)
    fail("{0}: with one context for each function it still takes {1:N} bytes, so {2:N} cannot be "
         "met without losing samples",
         index.file().name(), fits.bytes, limit);
  constexpr int mostRounds = 8;
  for (int round = 0; round < mostRounds && tooLarge.contexts > fits.contexts + 1 &&
                      fits.bytes < limit - limit / 100;
       ++round) {
    const double way = (limit * 0.995 - fits.bytes) / double(tooLarge.bytes - fits.bytes);
    const Trial trial = attempt(
        fits.contexts + std::max<uint64_t>(1, way * double(tooLarge.contexts - fits.contexts)));
    (trial.bytes <= limit ? fits : tooLarge) = trial;
  }
  return budget.planFor(fits.contexts);
}

} // namespace

MergePlan planReaggregation(const ProfileIndex &index, const ReaggregationRequest &request,
                            const Progress &progress) {
  requireFullContexts(index);
  if (request.depth == 0)
    throw Error("the depth must be at least 1, which keeps only the function itself");
  if (!request.hasBudget())
    return {request.threshold ? *request.threshold : usualThreshold(index), request.depth,
            request.merge, request.trim};

  SizeBudget budget(index, progress);
  const uint64_t mostContexts =
      std::min(index.info().records, request.maxContexts.value_or(UINT64_MAX));
  if (mostContexts < budget.fewestContexts())
    fail("{0}: it has {1:N} functions and each needs a context, so {2:N} cannot be met without "
         "losing samples",
         index.file().name(), budget.fewestContexts(), mostContexts);
  return request.maxBytes ? planForBytes(index, budget, mostContexts, request, progress)
                          : budget.planFor(mostContexts);
}

IndexPointer reaggregate(const ProfileIndex &index, const MergePlan &plan,
                         const Progress &progress) {
  return buildTemporaryIndex(index.file().name(), progress, [&](IndexBuilder &builder) {
    builder.activity = "Merging contexts";
    builder.info.format = index.info().format;
    builder.info.version = index.info().version;
    builder.info.traits = index.info().traits;
    // It is taken over each function's merged contexts, so only dropping some changes it.
    if (!plan.trim && plan.merge)
      builder.info.summary = index.info().summary;
    builder.symbolList = index.symbolList();
    builder.info.metric = index.metric();
    builder.info.recordedSamples = index.info().recordedSamples;
    builder.recording = index.recording();
    // It goes by the contexts before they were merged.
    builder.recording.spent.clear();
    builder.expectFunctions(index.functionCount());
    std::vector<FunctionTable::Name> names(index.functionCount());
    for (FunctionId function = 0; function < names.size(); ++function)
      names[function] = {index.storedName(function), index.guid(function)};
    std::vector<FunctionId> ids;
    builder.addFunctions(names, ids);
    if (!ids.empty() && !llvm::equal(ids, llvm::seq<FunctionId>(ids.size())))
      fail("{0}: the index is damaged: two functions have one GUID", index.file().name());
    builder.addChunks(batchCount(index), [&](size_t chunk, unsigned, RecordBatch &batch) {
      RecordSum sum;
      forEachFunctionOf(chunk, index, [&](FunctionContexts &contexts) {
        plan.apply(contexts,
                   [&](const MergedContext &merged) { addMerged(index, merged, sum, batch); });
      });
    });
    if (builder.info.records == 0)
      fail("{0}: no context reaches the threshold of {1:N}, so nothing would remain",
           index.file().name(), plan.threshold);
  });
}

} // namespace heatlens
