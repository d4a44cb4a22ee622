#include "providers/project/pin.h"

namespace heatlens {

std::optional<size_t> Pin::firstAllowed(llvm::ArrayRef<Frame> context) const {
  if (steps.empty())
    return 0;
  const auto fits = [&](const Frame &frame, const Step &step) {
    return frame.function == step.function &&
           (!step.callSite || &step == &steps.back() || frame.callSite == *step.callSite);
  };
  const auto endsInChain = [&](llvm::ArrayRef<Frame> frames) {
    return (!isWhole || frames.size() == steps.size()) &&
           std::ranges::equal(frames.take_back(steps.size()), steps, fits);
  };
  while (!context.empty() && context.back().function != steps.back().function)
    context = context.drop_back();
  if (!endsInChain(context))
    return std::nullopt;
  size_t size = steps.size();
  while (!endsInChain(context.take_front(size)))
    ++size;
  return size - 1;
}

} // namespace heatlens
