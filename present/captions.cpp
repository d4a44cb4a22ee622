#include "present/captions.h"

#include "present/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

namespace heatlens {
namespace {

std::string selfShareOf(const FunctionTotals &totals, const ProfileInfo &info) {
  return percent(info.shareOf(totals.self)) + " self";
}

/// Empty if it would only repeat the function's own share.
std::string wholeShareOf(const FunctionTotals &totals, const ProfileInfo &info) {
  const std::string share = percent(info.shareOf(totals.inclusive));
  return totals.inclusive <= totals.self || share == percent(info.shareOf(totals.self))
             ? ""
             : text("{0} with {1}", share,
                    info.has(ProfileInfo::ContextSensitive) ? "calls" : "inlined code");
}

std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return llvm::join(parts, " · ");
}

} // namespace

std::string sharesOf(const FunctionTotals &totals, const ProfileInfo &info) {
  const std::string whole = wholeShareOf(totals, info);
  return joined({totals.self == 0 && !whole.empty() ? "" : selfShareOf(totals, info), whole});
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

bool deservesLens(const FunctionHeat &function, const Snapshot &snapshot) {
  constexpr double smallestShare = 0.005;
  const uint64_t samples = function.totals.inclusive;
  return snapshot.pin.steps.empty() ? snapshot.index->info().shareOf(samples) >= smallestShare
                                    : samples > 0;
}

std::string lensOf(const FunctionHeat &function, const Snapshot &snapshot, llvm::StringRef change) {
  constexpr int mostColumns = 60;
  const ProfileInfo &info = snapshot.index->info();
  const FunctionTotals &totals = function.totals;
  const std::string whole =
      totals.inclusive - totals.inclusive / 20 > totals.self ? wholeShareOf(totals, info) : "";
  // What is inlined from a library is not "self", so a tiny share would read as "not this one".
  const std::string self =
      !whole.empty() && totals.self < totals.inclusive / 20 ? "" : selfShareOf(totals, info);
  const std::string oneShare = whole.empty() ? self : whole;
  const bool hasCallers = function.contexts.size() > 1;
  const std::string contexts = hasCallers ? plural(function.contexts.size(), "context") : "";

  std::string lens;
  for (const std::string &figures :
       {joined({self, whole, hasCallers ? describe(function.contexts) : ""}),
        joined({self, whole, contexts}), joined({oneShare, contexts}), oneShare, std::string()}) {
    lens = joined({change.str(), figures, snapshot.pin.steps.empty() ? "" : "pinned",
                   function.state == FunctionHeat::State::Ok ? "" : nameOf(function.state)});
    if (llvm::sys::unicode::columnWidthUTF8(lens) <= mostColumns)
      break;
  }
  return lens;
}

const char *nameOf(FunctionHeat::State state) {
  return std::array{"ok", "stale", "ambiguous"}[size_t(state)];
}

const char *nameOf(Temperature temperature) {
  return std::array{"cold", "warm", "hot"}[size_t(temperature)];
}

} // namespace heatlens
