#include "providers/cpu/repeated_body.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {

void RepeatedBody::updateNext() {
  CircularSourceMgr::updateNext();
  if (++fed_ % size() != 0)
    return;
  isCancelled_ = progress_.cancelled();
  ends_.push_back({cycle_, fed_ - retired_});
  const size_t left = iterations_ - ends_.size();
  for (size_t period = 1; period <= left && skippedCycles_ == 0; ++period)
    if (left % period == 0 && repeatsEvery(period))
      skippedCycles_ = left / period * (cycle_ - ends_[ends_.size() - 1 - period].cycle);
}

void RepeatedBody::onEvent(const llvm::mca::HWInstructionEvent &event) {
  retired_ += event.Type == llvm::mca::HWInstructionEvent::Retired;
}

bool RepeatedBody::repeatsEvery(size_t period) const {
  // A short body may look steady for many iterations while a buffer fills.
  constexpr size_t leastInstructions = 1000;
  const size_t checked = std::max({2 * period, size_t(8), leastInstructions / size()});
  if (ends_.size() < checked + period)
    return false;
  const auto cyclesBefore = [&](size_t at) { return ends_[at].cycle - ends_[at - period].cycle; };
  return llvm::all_of(llvm::seq(ends_.size() - checked, ends_.size()), [&](size_t at) {
    return ends_[at].inFlight == ends_[at - period].inFlight &&
           cyclesBefore(at) == cyclesBefore(ends_.size() - 1);
  });
}

} // namespace heatlens
