#include "present/page.h"

namespace heatlens {

std::array<double, Waiting::StateCount> Timeline::Row::statesIn(size_t part, size_t count) const {
  const size_t each = Waiting::timelineSteps / count;
  std::array<double, Waiting::StateCount> means = {};
  for (size_t step = std::max<size_t>(firstStep, part * each); step < (part + 1) * each; ++step) {
    const llvm::StringRef percents =
        llvm::StringRef(steps).substr((step - firstStep) * means.size(), means.size());
    for (auto [mean, percent] : llvm::zip(means, percents.bytes()))
      mean += double(percent) / double(each);
  }
  return means;
}

} // namespace heatlens
