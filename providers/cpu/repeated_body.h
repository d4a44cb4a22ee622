#pragma once

#include "indexer/support/progress.h"
#include <llvm/MCA/HWEventListener.h>
#include <llvm/MCA/SourceMgr.h>

namespace heatlens {

/// Feeds a loop's body to the pipeline, which it must also listen to. It stops early once the
/// pipeline repeats itself, since the other iterations then take a known time. It also stops if the
/// work is cancelled, since nothing may be thrown through LLVM.
class RepeatedBody final : public llvm::mca::CircularSourceMgr, public llvm::mca::HWEventListener {
public:
  RepeatedBody(llvm::ArrayRef<UniqueInst> body, unsigned iterations, const Progress &progress)
      : CircularSourceMgr(body, iterations), iterations_(iterations), progress_(progress) {}

  bool hasNext() const override {
    return skippedCycles_ == 0 && !isCancelled_ && CircularSourceMgr::hasNext();
  }
  void updateNext() override;
  using HWEventListener::onEvent;
  void onEvent(const llvm::mca::HWInstructionEvent &event) override;
  void onCycleEnd() override { ++cycle_; }

  unsigned iterationsRun() const { return ends_.size(); }
  /// What the iterations that were left out would have added.
  uint64_t skippedCycles() const { return skippedCycles_; }

private:
  /// The pipeline as it takes the last instruction of an iteration.
  struct End {
    uint64_t cycle = 0;
    uint64_t inFlight = 0;
  };
  bool repeatsEvery(size_t period) const;

  const unsigned iterations_;
  const Progress &progress_;
  bool isCancelled_ = false;
  uint64_t cycle_ = 0;
  uint64_t fed_ = 0;
  uint64_t retired_ = 0;
  uint64_t skippedCycles_ = 0;
  std::vector<End> ends_;
};

} // namespace heatlens
