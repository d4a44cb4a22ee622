#include "cli/commands.h"
#include "indexer/profile/names.h"
#include "providers/evictions/replay.h"
#include "providers/evictions/stories.h"
#include "providers/json.h"

namespace heatlens {
namespace {

/// The lists of `evictions --json`.
class EvictionsJson {
public:
  explicit EvictionsJson(const FileEvictions &file) : file_(file) {
    for (const char *list : {"functions", "evictions", "hintEvictions", "spills", "remarks"})
      json[list] = Json::array();
    json["file"] = file.code->path;
    json["problems"] = file.problems;
  }

  void add(const FunctionEvictions &function) {
    function_ = &function;
    const FunctionAllocation &allocation = *function.allocation;
    addFunction(allocation);
    for (const Eviction &eviction : allocation.evictions)
      for (const LiveRange &victim : eviction.victims) {
        Json &entry = json[eviction.isForHint ? "hintEvictions" : "evictions"].emplace_back(
            placeJson(eviction.winner.hottestUse));
        entry.update({{"function", allocation.name},
                      {"register", eviction.registerName},
                      {"decision", &eviction - allocation.evictions.data()},
                      {"winner", rangeJson(eviction.winner)},
                      {"victim", rangeJson(victim)}});
        entry["victim"]["fate"] = nameOf(victim.fate);
        entry["victim"]["register"] =
            victim.finalRegister.empty() ? Json() : Json(victim.finalRegister);
      }
    for (const auto &[index, spill] : llvm::enumerate(allocation.spills)) {
      Json &entry = json["spills"].emplace_back(valueJson(spill.value));
      entry.update(placeJson(spill.place));
      entry.update({{"function", allocation.name},
                    {"kind", spill.isReload ? "reload" : "spill"},
                    {"folded", spill.isFolded},
                    {"count", file_.hasProfile() ? Json(function.countOf(index)) : Json()},
                    {"frequency", spill.frequency},
                    {"hot", llvm::is_contained(function.hotSpills, index)},
                    {"coldCalls", Json::array()}});
      for (const uint32_t call : coldCallsBehind(file_, function, index))
        entry["coldCalls"].emplace_back(placeJson(allocation.calls[call].place))["callee"] =
            allocation.calls[call].callee;
    }
  }

  Json json;

private:
  void addFunction(const FunctionAllocation &allocation) {
    const Score &score = allocation.score;
    Json &entry = json["functions"].emplace_back(placeJson(allocation.place));
    entry.update(
        {{"name", allocation.name},
         {"displayName", displayNameOf(allocation.name)},
         {"score", score.total()},
         {"scoreParts",
          {{"loads", score.loads},
           {"stores", score.stores},
           {"copies", score.copies},
           {"cheapRematerializations", score.cheapRematerializations},
           {"otherRematerializations", score.otherRematerializations}}},
         {"measuredCost", file_.hasProfile() ? Json(function_->measuredCost) : Json()},
         {"matchesBinary", function_->matchesBinary ? Json(*function_->matchesBinary) : Json()},
         {"loops", Json::array()}});
    for (const LoopPressure &loop : allocation.loops) {
      Json &pressures = entry["loops"].emplace_back(placeJson(loop.place))["pressure"];
      for (const Pressure &pressure : loop.pressures)
        pressures.push_back(
            {{"kind", pressure.kind}, {"live", pressure.live}, {"registers", pressure.available}});
    }
  }

  Json placeJson(uint32_t place) const {
    const Place *shown =
        function_->wording.shownPlace(place == none ? function_->allocation->place : place);
    return {{"file", shown ? Json(function_->wording.pathOf(*shown)) : Json()},
            {"line", shown ? Json(shown->line) : Json()}};
  }

  Json valueJson(uint32_t index) const {
    const Value &value = function_->allocation->values[index];
    const auto orNull = [](const std::string &text) { return text.empty() ? Json() : Json(text); };
    Json position;
    if (const uint32_t place = value.computedAt == none ? value.declaration : value.computedAt;
        place != none)
      (position = placeJson(place))["column"] = function_->wording.shownPlace(place)->column;
    return {{"variable", orNull(value.variable)},
            {"label", function_->wording.shortLabel(index)},
            {"derived", value.isDerived},
            {"inlinedFrom", orNull(value.inlinedFrom)},
            {"expression",
             orNull(value.variable.empty() ? function_->wording.expressionOf(index) : "")},
            {"position", std::move(position)}};
  }

  Json rangeJson(const LiveRange &range) const {
    const RangeFeatures &features = range.features;
    Json entry = valueJson(range.value);
    entry.update({{"weight", range.weight},
                  {"line", range.hottestUse == none ? Json() : placeJson(range.hottestUse)["line"]},
                  {"firstLine", range.firstLine},
                  {"lastLine", range.lastLine},
                  {"features",
                   {{"reads", features.reads},
                    {"writes", features.writes},
                    {"readWrites", features.readWrites},
                    {"inductionUpdates", features.inductionUpdates},
                    {"hintWeight", features.hintWeight},
                    {"brokenHints", features.brokenHints},
                    {"startFrequency", features.startFrequency},
                    {"endFrequency", features.endFrequency},
                    {"hottestFrequency", features.hottestFrequency},
                    {"size", features.size},
                    {"rematerializable", features.isRematerializable}}}});
    return entry;
  }

  const FileEvictions &file_;
  const FunctionEvictions *function_ = nullptr;
};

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

bool isWanted(const FileEvictions &file, const Remark &remark,
              llvm::ArrayRef<const FunctionEvictions *> functions,
              const EvictionsOptions &options) {
  return options.function.empty() ||
         llvm::any_of(file.functionsAt(remark.line), [&](const auto *function) {
           return llvm::is_contained(functions, function);
         });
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
  std::vector<Remark> remarks = file.remarks;
  std::ranges::stable_sort(remarks, std::greater(), [&](const Remark &remark) {
    const LineHeat *line = file.code->heatAt(remark.line);
    return line ? line->count : std::nullopt;
  });
  shown = 0;
  for (const Remark &remark : remarks)
    if (file.hasProfile() && shown < mostRemarks && isWanted(file, remark, functions, options)) {
      if (shown++ == 0)
        page.add("Missed optimisations on the hottest lines", TextPage::Tone::Heading);
      page.add(text("{0,10}  {1}", text("line {0}", remark.line), remark.message));
    }
  return page;
}

} // namespace

void showEvictions(Session &session, const EvictionsOptions &options) {
  session.snapshotForCode();
  const FileEvictions file(session.heatOf(options.file), session.progress);
  const std::vector<const FunctionEvictions *> functions = choose(file, options.function);
  if (llvm::sys::fs::equivalent(options.object, options.file))
    fail("{0}: this is the input; name another file", options.object);
  if (!options.object.empty())
    saveFile(options.object, file.code->units.front()->compiled->object);
  const std::vector<Advice> advice = options.replays && !functions.empty()
                                         ? replay(file, *functions.front(), session.progress)
                                         : std::vector<Advice>();
  if (session.wantsJson) {
    EvictionsJson lists(file);
    for (const FunctionEvictions *function : functions)
      lists.add(*function);
    for (const Remark &remark : file.remarks)
      if (isWanted(file, remark, functions, options))
        lists.json["remarks"].push_back({{"pass", remark.pass},
                                         {"line", remark.line},
                                         {"column", remark.column},
                                         {"message", remark.message}});
    for (const Advice &tried : advice)
      lists.json["advice"].push_back({{"function", functions.front()->allocation->name},
                                      {"kind", tried.kind},
                                      {"text", tried.text},
                                      {"helps", tried.helps},
                                      {"score", tried.score ? Json(*tried.score) : Json()}});
    session.out.json(lists.json);
  } else if (!OutputFile::isStandardOutput(options.object)) {
    TextPage page = pageOf(file, functions, options);
    addAdvice(advice, page);
    session.out.page(page);
  }
  session.out.warn(file.problems);
}

} // namespace heatlens
