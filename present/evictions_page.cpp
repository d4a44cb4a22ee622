#include "present/evictions_page.h"

#include "indexer/names/names.h"
#include "present/eviction_stories.h"
#include "present/problems.h"
#include "present/replay_words.h"
#include "present/value_words.h"

#include <llvm/ADT/MapVector.h>

namespace heatlens {
namespace {

constexpr size_t mostFunctions = 10;
constexpr size_t indent = 12;

/// Its share of the function, or without one how often the compiler expects it to run in a call.
std::string weightOf(const FunctionEvictions &function, uint32_t spill) {
  return function.hasFigures() ? roughPercent(function.shares[spill], "≈")
                               : text("×{0:F2}", function.allocation->spills[spill].frequency);
}

/// The costliest comes first.
std::vector<uint32_t> allSpillsOf(const FunctionEvictions &function) {
  const std::vector<Spill> &spills = function.allocation->spills;
  std::vector<uint32_t> all(spills.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::stable_sort(all, std::greater(), [&](uint32_t spill) {
    return std::pair(function.shares.empty() ? 0 : function.shares[spill], spills[spill].frequency);
  });
  return all;
}

/// `spills` are of one value, the costliest first.
void addValue(const FileEvictions &file, const FunctionEvictions &function,
              llvm::ArrayRef<uint32_t> spills, bool showsAll, SaidOnce &once, Page &page) {
  constexpr size_t mostOthers = 3;
  const FunctionAllocation &allocation = *function.allocation;
  const Spill &hottest = allocation.spills[spills.front()];
  page.item(words("{0}: {1}", where(function, hottest.place),
                  explainSpill(file, function, spills.front(), once)),
            text("{0,10}  ", weightOf(function, spills.front())));
  if (const Loss loss = lossBehind(allocation, hottest); loss.victim && showsAll)
    if (const Words reasons = explainLoss(function, loss, once); !reasons.empty())
      page.detail(reasons, indent);
  std::vector<Words> others;
  for (const uint32_t index : spills.drop_front().take_front(mostOthers)) {
    const Spill &spill = allocation.spills[index];
    others.push_back(words("{0} of {1} at {2} ({3})", spill.isReload ? "reload" : "spill",
                           labelOf(function, spill.value), where(function, spill.place),
                           weightOf(function, index)));
  }
  const size_t more = spills.size() - 1 - others.size();
  if (!others.empty())
    page.detail(
        words("also {0}{1}", Words::join(others, ", "), more ? text(" and {0:N} more", more) : ""),
        indent);
}

/// Without `showsAll`, only the hot spills.
void addFunction(const FileEvictions &file, const FunctionEvictions &function, bool showsAll,
                 Page &page) {
  constexpr size_t mostValues = 10;
  const FunctionAllocation &allocation = *function.allocation;
  const size_t reloads = std::ranges::count(allocation.spills, true, &Spill::isReload);
  page.heading(words("{0} ({1}) · {2}, {3}, {4} · modelled score {5:F1}{6}",
                     displayNameOf(allocation.name), where(function, allocation.place),
                     plural(allocation.evictions.size(), "eviction"),
                     plural(allocation.spills.size() - reloads, "spill"), plural(reloads, "reload"),
                     allocation.score.total(),
                     function.matchesBinary == false ? " · differs from the binary"
                     : function.isProfiledCode       ? ""
                                                     : " · edited since it was profiled"));
  if (const Words remedy = whatToDo(file, function); !remedy.empty())
    page.paragraph(remedy.in(Tone::Good));
  llvm::MapVector<uint64_t, std::vector<uint32_t>> byValue;
  for (const uint32_t spill : showsAll ? allSpillsOf(function) : function.hotSpills)
    byValue[function.variableOf(spill)].push_back(spill);
  const size_t shown = showsAll ? byValue.size() : std::min(byValue.size(), mostValues);
  SaidOnce once;
  for (const auto &[value, spills] : byValue.getArrayRef().take_front(shown))
    addValue(file, function, spills, showsAll, once, page);
  if (shown < byValue.size())
    page.detail(text("and {0:N} more values", byValue.size() - shown), indent);
  page.gap();
}

void addRemarks(const FileEvictions &file, std::vector<Remark> remarks, Page &page) {
  constexpr size_t mostRemarks = 20;
  if (remarks.empty() || !file.hasProfile())
    return;
  std::ranges::stable_sort(remarks, std::greater(), [&](const Remark &remark) {
    const LineHeat *line = file.code->heatAt(remark.line);
    return line ? line->count : std::nullopt;
  });
  page.heading("Missed optimisations on the hottest lines");
  for (const Remark &remark : llvm::ArrayRef(remarks).take_front(mostRemarks))
    page.item(llvm::StringRef(remark.message).rtrim(),
              text("{0,10}  ", Words::line(remark.line).str()));
}

} // namespace

Page summaryPageOf(const FileEvictions &file, const FunctionChoice &functions, bool isChosen,
                   llvm::ArrayRef<Remark> remarks) {
  FunctionChoice telling = functions;
  if (!isChosen)
    std::erase_if(telling, [&](const FunctionEvictions *function) {
      return file.hasProfile() ? function->hotSpills.empty() : function->allocation->spills.empty();
    });
  const size_t shown = isChosen ? telling.size() : std::min(telling.size(), mostFunctions);
  Page page;
  for (const FunctionEvictions *function : llvm::ArrayRef(telling).take_front(shown))
    addFunction(file, *function, isChosen || !file.hasProfile(), page);
  if (shown < telling.size())
    page.paragraph(
        quiet(text("{0:N} more functions have such spill code. Name one with --function.",
                   telling.size() - shown)));
  if (page.empty())
    page.paragraph({file.hasProfile() ? "No spill or reload in this file is hot."
                                      : "This file has no spill or reload.",
                    Tone::Good});
  addRemarks(file, remarks, page);
  return page;
}

Page registersPageOf(const EvictionsAnswer &answer, const FunctionChoice &functions,
                     const Page &lead) {
  const FileEvictions &file = *answer.file;
  Page page = lead;
  page.title = text("Registers in {0}", llvm::sys::path::filename(file.code->path));
  for (const SourceEdit &edit : answer.edits)
    if (lead.empty() && edit.function == functions.front())
      page.paragraph(words("{0} ({1}). A code action does that.", describe(edit),
                           Words::line(edit.insertions.front().line)));
  for (const Problem &problem : file.problems)
    page.paragraph("⚠ " + explain(problem).whole());
  for (const FunctionEvictions *function : llvm::ArrayRef(functions).take_front(mostFunctions))
    addFunction(file, *function, true, page);
  return page;
}

} // namespace heatlens
