#include "providers/project/pin.h"

namespace heatlens {

std::optional<size_t> Pin::firstAllowed(llvm::ArrayRef<Frame> context) const {
  if (steps.empty())
    return 0;
  const auto fits = [&](const Frame &frame, const Step &step) {
    return frame.function == step.function &&
           (!step.callSite || &step == &steps.back() || frame.callSite == *step.callSite);
  };
  if (isWhole)
    context = context.take_front(steps.size());
  const auto *start = std::search(context.begin(), context.end(), steps.begin(), steps.end(), fits);
  if (start == context.end())
    return std::nullopt;
  return start - context.begin() + steps.size() - 1;
}

} // namespace heatlens
