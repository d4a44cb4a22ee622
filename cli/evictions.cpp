#include "cli/commands.h"
#include "cli/outputs.h"
#include "indexer/profile/names.h"
#include "providers/evictions/replay.h"
#include "providers/present/eviction_stories.h"
#include "providers/present/evictions_json.h"
#include "providers/present/json.h"
#include "providers/present/tuning_words.h"

namespace heatlens {
namespace {

std::vector<const FunctionEvictions *> choose(const FileEvictions &file, const std::string &name) {
  std::vector<const FunctionEvictions *> chosen;
  for (const FunctionEvictions &function : file.functions)
    if (name.empty() || isCalled(function.allocation->name, name))
      chosen.push_back(&function);
  if (chosen.empty() && !name.empty() && file.code->units.front()->compiled->isOptimized)
    fail("{0}: no function '{1}' is compiled here; it may be inlined everywhere", file.code->path,
         name);
  return chosen;
}

std::vector<Remark> remarksOn(const FileEvictions &file,
                              llvm::ArrayRef<const FunctionEvictions *> functions) {
  std::vector<Remark> remarks = file.remarks;
  if (functions.size() < file.functions.size())
    std::erase_if(remarks, [&](const Remark &remark) {
      return llvm::none_of(file.functionsAt(remark.line), [&](const auto *function) {
        return llvm::is_contained(functions, function);
      });
    });
  return remarks;
}

TextPage pageOf(const FileEvictions &file, llvm::ArrayRef<const FunctionEvictions *> functions,
                const EvictionsOptions &options) {
  constexpr size_t mostFunctions = 10;
  constexpr size_t mostRemarks = 20;
  TextPage page;
  size_t shown = 0;
  for (const FunctionEvictions *function : functions)
    if (const bool hasNews = file.hasProfile() ? !function->hotSpills.empty()
                                               : !function->allocation->spills.empty();
        !options.function.empty() || (hasNews && ++shown <= mostFunctions))
      addReport(file, *function, !options.function.empty() || !file.hasProfile(), page);
  if (shown > mostFunctions)
    page.add(text("{0:N} more functions have such spill code. Name one with --function.",
                  shown - mostFunctions),
             TextPage::Tone::Quiet);
  if (page.lines.empty())
    page.add(file.hasProfile() ? "No spill or reload in this file is hot."
                               : "This file has no spill or reload.",
             TextPage::Tone::Good);
  std::vector<Remark> remarks = remarksOn(file, functions);
  std::ranges::stable_sort(remarks, std::greater(), [&](const Remark &remark) {
    const LineHeat *line = file.code->heatAt(remark.line);
    return line ? line->count : std::nullopt;
  });
  shown = 0;
  for (const Remark &remark : remarks)
    if (file.hasProfile() && shown < mostRemarks) {
      if (shown++ == 0)
        page.add("Missed optimisations on the hottest lines", TextPage::Tone::Heading);
      page.add(text("{0,10}  {1}", text("line {0}", remark.line), remark.message));
    }
  return page;
}

} // namespace

void showEvictions(Session &session, const EvictionsOptions &options) {
  checkOutput(session, {options.object, OutputKind::Object, {options.file}});
  session.snapshotForCode();
  const FileEvictions file(session.heatOf(options.file), session.progress);
  const std::vector<const FunctionEvictions *> functions = choose(file, options.function);
  if (!options.object.empty())
    saveFile(options.object, file.code->units.front()->compiled->object);
  const std::vector<Advice> advice = options.replays && !functions.empty()
                                         ? adviceOn(file, *functions.front(), session.progress)
                                         : std::vector<Advice>();
  if (session.wantsJson) {
    session.out.jsonText(evictionsJson(file, functions, remarksOn(file, functions), advice));
  } else if (!OutputFile::isStandardOutput(options.object)) {
    TextPage page = pageOf(file, functions, options);
    addAdvice(advice, page);
    session.out.page(page);
  }
  session.out.warn(file.problems);
}

} // namespace heatlens
