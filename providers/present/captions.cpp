#include "providers/present/captions.h"

#include "providers/present/wording.h"

namespace heatlens {

std::string sharesOf(const FunctionTotals &totals, const ProfileInfo &info) {
  std::string shares = percent(info.shareOf(totals.self)) + " self";
  if (totals.inclusive > totals.self)
    shares += text(" · {0} with {1}", percent(info.shareOf(totals.inclusive)),
                   info.has(ProfileInfo::ContextSensitive) ? "calls" : "inlined code");
  return shares;
}

std::string captionOf(const FunctionHeat &function, const Snapshot &snapshot) {
  std::string caption = sharesOf(function.totals, snapshot.index->info());
  if (function.contexts.maxDepth() > 1)
    caption += " · " + describe(function.contexts);
  if (!snapshot.pin.steps.empty())
    caption += " · pinned";
  return caption + doubtsOf(function);
}

const char *doubtsOf(const FunctionHeat &function) {
  return std::array{"", " · stale: the source differs from the profile",
                    " · ambiguous: summed with functions of the same name"}[size_t(function.state)];
}

} // namespace heatlens
