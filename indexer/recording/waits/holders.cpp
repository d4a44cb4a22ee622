#include "indexer/recording/waits/holders.h"

#include "indexer/recording/waits/accounts.h"

namespace heatlens {

void HolderTally::add(const SeenWait &wait, double time) {
  // A short wait seldom has a sample, so one that has stands for many. This keeps a single lucky
  // sample from deciding all.
  constexpr double mostPerSample = 50;
  if (wait.holder == none)
    return;
  if (wait.isHolderWaiting) {
    if (wait.holderStack != none)
      waiting_[wait.holderStack] += time;
    return;
  }
  running_ += time;
  const TimeSpan held = {wait.heldFrom, wait.sure.end};
  const llvm::ArrayRef<LoggedSample> samples = samplesIn(log_.threads[wait.holder], held);
  for (const LoggedSample &sample : samples)
    sampled_[sample.stack] +=
        double(sample.weight) * std::min(mostPerSample, time / double(held.length()));
  samples_ += samples.size();
  covered_ += samples.empty() ? 0 : time;
}

std::vector<RecordedHolder> HolderTally::holders() const {
  constexpr size_t enoughSamples = 10;
  std::vector<RecordedHolder> holders;
  for (const auto &[stack, time] : waiting_)
    holders.push_back({stack, uint64_t(time), /*isWaiting=*/true});
  double total = 0;
  for (const auto &[stack, weight] : sampled_)
    total += weight;
  const double known = samples_ >= enoughSamples ? running_ : covered_;
  for (const auto &[stack, weight] : sampled_)
    holders.push_back({stack, uint64_t(known * weight / std::max(1.0, total))});
  return holders;
}

} // namespace heatlens
