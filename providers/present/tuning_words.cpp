#include "providers/present/tuning_words.h"

#include "indexer/profile/names.h"
#include "indexer/support/units.h"
#include <llvm/ADT/SmallVectorExtras.h>

namespace heatlens {
namespace {

constexpr std::array<std::pair<const char *, double Work::*>, 5> kinds = {
    {{"instructions", &Work::instructions},
     {"loads", &Work::loads},
     {"stores", &Work::stores},
     {"reloads", &Work::reloads},
     {"spills", &Work::spills}}};

std::string quoted(const std::string &linkageName) {
  return "`" + shortName(printable(displayNameOf(linkageName)), 40) + "`";
}

} // namespace

std::string describe(const SourceEdit &edit) {
  const auto fewer = [&](double Work::*kind) { return 1 - edit.after.*kind / edit.before.*kind; };
  std::vector<std::string> gains;
  for (const auto &[name, kind] : {kinds[0], kinds[3], kinds[4]})
    if (edit.after.*kind < edit.before.*kind && gains.size() < 2)
      gains.push_back(text("{0} fewer {1}", percent(fewer(kind)), name));
  return text("Mark {0} as {1}: {2} then executes {3}",
              llvm::join(llvm::map_to_vector(edit.callees, quoted), " and "), edit.attribute,
              quoted(edit.function->allocation->name),
              gains.empty() ? "fewer loads and stores" : llvm::join(gains, " and "));
}

std::vector<Advice> adviceOn(const FileEvictions &file, const FunctionEvictions &function,
                             const Progress &progress) {
  std::vector<Advice> advice = replay(file, function, progress);
  if (const std::optional<SourceEdit> edit = findSourceEdit(file, function, progress))
    advice.insert(advice.begin(),
                  {"edit", text("{0} (line {1}).", describe(*edit), edit->insertions.front().line),
                   std::nullopt, true});
  return advice;
}

TuningOutcome::TuningOutcome(const TunedFunction &tuned, size_t rank, const Progress &progress)
    : function(tuned), after(tuned.executed->before) {
  if (tuned.best.empty())
    return;
  after = tuned.candidate(rank).work;
  changes = tuned.changes(rank, progress);
}

void TuningOutcome::addTo(TextPage &page) const {
  constexpr size_t mostValues = 5;
  const ExecutedWork &executed = *function.executed;
  const std::string name = quoted(executed.function.allocation->name);
  if (function.best.empty())
    return page.add(text("{0}: none of {1:N} policies beats the default.", name, function.tried));
  page.add(text("{0} executes {1} fewer instructions, with the best of {2:N} policies", name,
                percent(1 - after.instructions / executed.before.instructions), function.tried),
           TextPage::Tone::Heading);
  // Without exact counts, only ratios mean something.
  const auto label = [&](double count) {
    return executed.isExact ? shortCount(std::llround(count))
                            : text("{0:F1}", 100 * count / executed.before.instructions);
  };
  if (!executed.isExact)
    page.add(
        "  Estimated from samples, for each 100 instructions; 'heatlens record --counts' is exact.",
        TextPage::Tone::Quiet);
  for (const auto &[kind, member] : kinds)
    page.add(
        text("  {0,-13}{1,8} → {2}", kind, label(executed.before.*member), label(after.*member)));
  for (const bool isGain : {true, false}) {
    std::vector<std::string> values;
    for (const ValueChange &change : changes)
      if ((change.after < change.before) == isGain && values.size() < mostValues)
        values.push_back(
            text("`{0}` ({1} → {2})", change.label, label(change.before), label(change.after)));
    if (!values.empty())
      page.add(text("  {0}, by their executed spill code: {1}",
                    isGain ? "These now keep their registers more" : "These lose theirs more",
                    llvm::join(values, ", ")));
  }
}

Json TuningOutcome::json() const {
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
    json["after"][kind] = std::llround(after.*member);
  }
  for (const auto &[label, before, now] : changes)
    json["variables"].push_back(
        {{"variable", label}, {"before", std::llround(before)}, {"after", std::llround(now)}});
  return json;
}

} // namespace heatlens
