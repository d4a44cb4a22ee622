#include "providers/contexts/preview.h"

#include "indexer/support/parallel.h"
#include "providers/contexts/size_estimate.h"

namespace heatlens {
namespace {

struct Tally {
  uint64_t contexts = 0;
  double bytes = 0;
  std::vector<uint64_t> depthHistogram;
  double samples = 0;
  double movedSamples = 0;
  double sampleFrames = 0;

  void addDepth(size_t depth, uint64_t count) {
    depthHistogram.resize(std::max(depthHistogram.size(), depth));
    depthHistogram[depth - 1] += count;
  }

  void add(const MergedContext &merged, double estimatedBytes) {
    ++contexts;
    bytes += estimatedBytes;
    addDepth(merged.frames.size(), 1);
    samples += merged.total;
    sampleFrames += double(merged.total) * merged.frames.size();
    for (const auto &[leaf, fate] : merged.members)
      if (leaf->frames.size() > merged.frames.size())
        movedSamples += leaf->size.total;
  }

  void add(const Tally &other) {
    contexts += other.contexts;
    bytes += other.bytes;
    for (size_t depth = 1; depth <= other.depthHistogram.size(); ++depth)
      addDepth(depth, other.depthHistogram[depth - 1]);
    samples += other.samples;
    movedSamples += other.movedSamples;
    sampleFrames += other.sampleFrames;
  }
};

} // namespace

std::vector<MergePlan> plansToCompare(const MergePlan &base) {
  std::vector<MergePlan> plans(1);
  for (uint32_t depth = 1; depth <= previewedDepths; ++depth)
    plans.push_back({base.threshold, depth, true, base.trim});
  return plans;
}

std::vector<Outcome> preview(const ProfileIndex &index, llvm::ArrayRef<MergePlan> plans,
                             OutputFormat format, const Progress &progress) {
  const SizeEstimate sizes(index, format);
  std::vector<std::vector<Tally>> tallies(threadCount(), std::vector<Tally>(plans.size()));
  forEachInParallel(batchCount(index), [&](size_t batch, unsigned thread) {
    progress.report("Comparing depths", batch, batchCount(index));
    Record scratch;
    forEachFunctionOf(batch, index, [&](FunctionContexts &contexts) {
      const double scale = sizes.scaleOf(contexts.leaves(), scratch);
      for (const auto &[plan, tally] : llvm::zip(plans, tallies[thread]))
        plan.apply(contexts, [&, &tally = tally](const MergedContext &merged) {
          tally.add(merged, sizes.bytesOf(merged, scale));
        });
    });
  });

  const double allSamples = std::max<double>(1, index.node(ProfileIndex::root).inclusive);
  std::vector<Outcome> outcomes;
  for (size_t plan = 0; plan < plans.size(); ++plan) {
    Tally sum;
    for (const std::vector<Tally> &ofThread : tallies)
      sum.add(ofThread[plan]);
    const bool drops = plans[plan].trim && sum.samples < index.node(ProfileIndex::root).inclusive;
    outcomes.push_back({sum.contexts, uint64_t(sum.bytes) + sizes.fixedBytes(), sum.depthHistogram,
                        sum.movedSamples / allSamples, drops ? 1 - sum.samples / allSamples : 0,
                        sum.sampleFrames / std::max(1.0, sum.samples)});
  }
  return outcomes;
}

} // namespace heatlens
