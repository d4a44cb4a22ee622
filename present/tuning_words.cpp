#include "present/tuning_words.h"

#include "indexer/names/names.h"
#include "indexer/support/shell.h"
#include "indexer/support/units.h"
#include "indexer/support/version.h"
#include "present/value_words.h"

namespace heatlens {
namespace {

constexpr std::array<std::pair<const char *, double Work::*>, 5> kinds = {
    {{"instructions", &Work::instructions},
     {"loads", &Work::loads},
     {"stores", &Work::stores},
     {"reloads", &Work::reloads},
     {"spills", &Work::spills}}};

void addOutcome(const TuningOutcome &outcome, Page &page) {
  const TunedFunction &function = outcome.function;
  const Work &after = outcome.after;
  constexpr size_t mostValues = 5;
  const ExecutedWork &executed = *function.executed;
  const Words name = nameAsCode(executed.function.allocation->name);
  if (function.best.empty()) {
    page.paragraph(words("{0}: none of {1:N} policies beats the default.", name, function.tried));
    return;
  }
  page.heading(words("{0} executes {1} fewer instructions, with the best of {2:N} policies", name,
                     percent(1 - after.instructions / executed.before.instructions),
                     function.tried));
  // Without exact counts, only ratios mean something.
  const auto label = [&](double count) {
    return executed.isExact ? shortCount(std::llround(count))
                            : text("{0:F1}", 100 * count / executed.before.instructions);
  };
  if (!executed.isExact)
    page.detail(
        "Estimated from samples, for each 100 instructions; 'heatlens record --counts' is exact.",
        2);
  for (const auto &[kind, member] : kinds)
    page.row(
        text("  {0,-13}{1,8} → {2}", kind, label(executed.before.*member), label(after.*member)));
  for (const bool isGain : {true, false}) {
    std::vector<Words> values;
    for (const ValueChange &change : outcome.changes)
      if ((change.after < change.before) == isGain && values.size() < mostValues)
        values.push_back(words("{0} ({1} → {2})", Words::code(change.label), label(change.before),
                               label(change.after)));
    if (!values.empty())
      page.item(words("{0}, by their executed spill code: {1}",
                      isGain ? "These now keep their registers more" : "These lose theirs more",
                      Words::join(values, ", ")),
                "  ");
  }
}

Json jsonOf(const TuningOutcome &outcome) {
  const TunedFunction &function = outcome.function;
  const ExecutedWork &executed = *function.executed;
  const std::string &name = executed.function.allocation->name;
  Json json = {{"name", name},
               {"displayName", displayNameOf(name)},
               {"exact", executed.isExact},
               {"candidates", function.tried},
               {"rejected", function.rejected},
               {"tuned", !function.best.empty()},
               {"variables", Json::array()}};
  for (const auto &[kind, member] : kinds) {
    json["before"][kind] = std::llround(executed.before.*member);
    json["after"][kind] = std::llround(outcome.after.*member);
  }
  for (const auto &[label, before, now] : outcome.changes)
    json["variables"].push_back(
        {{"variable", label}, {"before", std::llround(before)}, {"after", std::llround(now)}});
  return json;
}

std::string describe(const LayoutVerdict &verdict) {
  return text("{0}: {1:F3} times the time (95%: {2:F3} to {3:F3}, over {4} code layouts){5}",
              verdict.high < 1  ? "The program is " + speedChange(verdict.ratio)
              : verdict.low > 1 ? "fewer instructions, but " + speedChange(verdict.ratio) +
                                      "; do not use this policy"
                                : "fewer instructions, no measurable gain",
              verdict.ratio, verdict.low, verdict.high, verdict.layouts,
              verdict.hasSameOutput ? "" : ". Its output varies by itself, so it was not compared");
}

Json jsonOf(const LayoutVerdict &verdict) {
  return {{"verdict", verdict.high < 1  ? "faster"
                      : verdict.low > 1 ? "slower"
                                        : "no measurable gain"},
          {"ratio", verdict.ratio},
          {"low", verdict.low},
          {"high", verdict.high},
          {"layouts", verdict.layouts},
          {"sameOutput", verdict.hasSameOutput ? Json(*verdict.hasSameOutput) : Json()}};
}

Page outcomesOf(const TuningAnswer &answer) {
  Page page;
  for (const TuningOutcome &outcome : answer.outcomes)
    addOutcome(outcome, page);
  return page;
}

} // namespace

Page pageOf(const TuningAnswer &answer, const std::string &policyFile) {
  Page page = outcomesOf(answer);
  if (answer.outcomes.empty())
    page.paragraph("No hot function of this file has both evictions and spill code, so there is "
                   "nothing to tune.");
  else if (answer.timing)
    page.paragraph({describe(*answer.timing), answer.timing->high < 1 ? Tone::Good : Tone::Strong});
  else if (!answer.policies.empty())
    page.paragraph(
        "Nothing was timed, and fewer instructions need not be faster; --link and --run tell.");
  return page.paragraph(
      answer.policies.empty()
          ? text("The policy in {0} is empty.", policyFile)
          : text("To build with it: heatlens cc --policy {0} -- clang-" HEATLENS_LLVM " …",
                 forShell(policyFile)));
}

Page draftPageOf(const TuningAnswer &answer, const std::string &policyFile) {
  Page page = outcomesOf(answer);
  if (!answer.policies.empty())
    page.paragraph(
        words("To use it, copy {0} into your project, and compile with {1}. Nothing was timed, and "
              "fewer instructions need not be faster: {2} with {3} and {4} tells.",
              Words::code(policyFile),
              Words::code("heatlens cc --policy FILE -- clang-" HEATLENS_LLVM " …"),
              Words::code("heatlens tune"), Words::code("--link"), Words::code("--run")));
  return page;
}

Json jsonOf(const TuningAnswer &answer) {
  Json functions = Json::array();
  for (const TuningOutcome &outcome : answer.outcomes)
    functions.push_back(jsonOf(outcome));
  return {{"functions", std::move(functions)},
          {"timing", answer.timing ? jsonOf(*answer.timing) : Json()}};
}

} // namespace heatlens
