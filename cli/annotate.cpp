#include "cli/commands.h"
#include "providers/hotness/captions.h"
#include "providers/hotness/temperature.h"
#include "providers/wording.h"

namespace heatlens {
namespace {

Json linesJson(const FileHeat &heat) {
  const ProfileIndex &index = *heat.snapshot.index;
  Json lines = Json::array();
  Json calls = Json::array();
  for (const auto &[number, line] : heat.lines) {
    if (line.count)
      lines.push_back({{"line", number},
                       {"count", *line.count},
                       {"temperature", temperatureOf(*line.count, index.info().summary)},
                       {"contexts", line.contexts.size()}});
    for (const Neighbour &callee : line.callees) {
      Json &call = calls.emplace_back(namesJson(index, callee.function));
      call.update({{"line", number}, {"samples", callee.samples}, {"calls", callee.calls}});
    }
  }
  return {{"lines", std::move(lines)}, {"calls", std::move(calls)}};
}

Json heatJson(const FileHeat &heat) {
  const ProfileIndex &index = *heat.snapshot.index;
  Json functions = Json::array();
  for (const FunctionHeat &function : heat.functions) {
    Json &entry = functions.emplace_back(costJson(index, {function.names[0], function.totals}));
    entry.update({{"line", function.line},
                  {"endLine", function.endLine},
                  {"state", nameOf(function.state)},
                  {"contexts", function.contexts.size()}});
    for (const FunctionId name : function.names)
      entry["names"].push_back(index.name(name));
  }
  Json json = linesJson(heat);
  json["file"] = heat.file->path;
  json["functions"] = std::move(functions);
  json["problems"] = heat.problems;
  json["staleLines"] = heat.staleLines;
  json["meaning"] = meaningOfCounts(index.info());
  return json;
}

class Listing {
public:
  Listing(const FileHeat &heat, Terminal &out)
      : heat_(heat), info_(heat.snapshot.index->info()), out_(out),
        source_(splitLines(heat.file->content)) {
    if (source_.back().empty())
      source_.pop_back();
    for (const FunctionHeat &function : heat.functions)
      if (function.totals.inclusive > 0)
        functions_[function.line] = &function;
  }

  void print(const AnnotateOptions &options) {
    const std::vector<bool> shown = chooseLines(options);
    bool isAfterGap = false;
    for (uint32_t number = 1; number <= source_.size(); ++number) {
      if (shown[number] && isAfterGap)
        out_.line();
      isAfterGap = !shown[number];
      if (shown[number])
        printLine(number);
    }
  }

private:
  static constexpr double smallestCallShare = 0.005;

  std::vector<bool> chooseLines(const AnnotateOptions &options) const {
    std::vector<bool> shown(source_.size() + 1, options.all);
    const auto show = [&](uint64_t line, uint64_t around) {
      for (uint64_t near = line - std::min(line, around);
           near <= std::min(line + around, source_.size()); ++near)
        shown[near] = true;
    };
    std::vector<const FunctionHeat *> wanted;
    llvm::append_range(wanted, llvm::make_second_range(functions_));
    std::ranges::stable_sort(wanted, std::greater(),
                             [](const FunctionHeat *function) { return function->totals.self; });
    if (options.functions)
      wanted.resize(std::min(wanted.size(), options.functions));
    for (const FunctionHeat *function : wanted)
      show(function->line, 0);
    for (const auto &[number, line] : heat_.lines)
      if ((line.count > 0 || info_.shareOf(line.callSamples) >= smallestCallShare) &&
          (!options.functions || llvm::is_contained(wanted, heat_.functionAt(number))))
        show(number, options.context);
    for (const uint32_t number : heat_.staleLines)
      if (!options.functions)
        show(number, options.context);
    return shown;
  }

  void printLine(uint32_t number) {
    const size_t width = std::to_string(source_.size()).size();
    if (const auto function = functions_.find(number); function != functions_.end())
      out_.put(std::string(width + 16, ' '))
          .line(captionOf(*function->second, heat_.snapshot), Style::Bold);
    const auto found = heat_.lines.find(number);
    const LineHeat line = found == heat_.lines.end() ? LineHeat() : found->second;
    const int level = levelOf(line.count.value_or(0), info_.summary);
    constexpr std::array bars = {" ", "▏", "▎", "▌", "▊", "█"};
    out_.put(text("{0,11} {1}",
                  line.count                          ? labelOf(*line.count)
                  : heat_.staleLines.contains(number) ? "stale"
                                                      : "",
                  bars[level]),
             styleOfLevel(level))
        .put(text(" {0}  ", llvm::right_justify(std::to_string(number), width)), Style::Dim)
        .put(source_[number - 1]);
    if (const double share = info_.shareOf(line.callSamples); share >= smallestCallShare)
      out_.put(text("  ← {0} in calls", percent(share)), Style::Dim);
    out_.line();
  }

  std::string labelOf(uint64_t count) const {
    return count < 1'000'000'000 && !info_.has(ProfileInfo::Time)
               ? exactCount(count)
               : countLabel(count, info_.has(ProfileInfo::Time));
  }

  const FileHeat &heat_;
  const ProfileInfo &info_;
  Terminal &out_;
  std::vector<llvm::StringRef> source_;
  std::map<uint32_t, const FunctionHeat *> functions_;
};

} // namespace

void annotate(Session &session, const AnnotateOptions &options) {
  const FileHeat heat = followEdits(*session.heatOf(options.file));
  const Snapshot &snapshot = heat.snapshot;
  if (session.wantsJson) {
    session.out.json(heatJson(heat));
  } else {
    session.out.put(shortPath(heat.file->path, session.currentFolder()), Style::Bold)
        .line(text(" · {0} sampled · {1}", plural(heat.sampledLines, "line"),
                   meaningOfCounts(snapshot.index->info())),
              Style::Dim);
    Listing(heat, session.out).print(options);
  }
  session.out.warn(snapshot.sources->problems());
  session.out.warn(heat.problems);
}

} // namespace heatlens
