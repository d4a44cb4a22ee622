#include "present/value_words.h"

#include "indexer/names/names.h"

namespace heatlens {

Words where(const SourceSpot &spot) {
  if (!spot.file.empty())
    return text("{0}:{1}", spot.file, spot.line);
  return spot.line ? Words::line(spot.line) : "an unknown line";
}

Words where(const FunctionEvictions &function, uint32_t place) {
  return where(function.names.spotOf(place));
}

std::string shortLabel(const ValueName &name) {
  if (name.kind != ValueName::Kind::Temporary)
    return name.text;
  return name.computedAt ? "a temporary of " + where(*name.computedAt).str() : "a temporary";
}

Words labelOf(const FunctionEvictions &function, uint32_t value) {
  const ValueName name = function.names.nameOf(value);
  switch (name.kind) {
  case ValueName::Kind::Variable:
    return words("{0}{1}{2}", name.isDerived ? "the stand-in for " : "", Words::code(name.text),
                 name.inlinedFrom.empty()
                     ? ""
                     : " of " + shortName(printable(displayNameOf(name.inlinedFrom)), 30));
  case ValueName::Kind::Expression:
    return words("a temporary for {0} ({1})", Words::code(name.text), where(*name.computedAt));
  case ValueName::Kind::Temporary:
    return name.computedAt ? "a temporary of " + where(*name.computedAt) : "a temporary";
  case ValueName::Kind::Constant:
    break;
  }
  return name.text;
}

std::string roughPercent(double share, llvm::StringRef hedge) {
  const std::string figure = percent(share);
  return figure.starts_with('<') || share == 0 ? figure : hedge.str() + figure;
}

Words nameAsCode(const std::string &linkageName) {
  return Words::code(shortName(printable(displayNameOf(linkageName)), 40));
}

Words describeCalls(const FunctionEvictions &function, llvm::ArrayRef<uint32_t> calls) {
  const CallSite &call = function.allocation->calls[std::ranges::max(
      calls, {}, [&](uint32_t index) { return function.allocation->calls[index].frequency; })];
  return words("the {0} ({1}){2}",
               call.callee.empty() ? "indirect call" : "call to " + nameAsCode(call.callee),
               where(function, call.place),
               calls.size() > 1 ? text(" and {0:N} more", calls.size() - 1) : "");
}

std::string describePressure(const Pressure &pressure) {
  return text("{0} values are live and {1} {2} registers exist", pressure.live, pressure.available,
              pressure.kind);
}

} // namespace heatlens
