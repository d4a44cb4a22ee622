#include "present/annotated_file.h"

#include "present/captions.h"
#include "present/json.h"
#include "present/wait_words.h"
#include "present/wording.h"

namespace heatlens {
namespace {

Json linesJson(const FileHeat &heat) {
  const ProfileIndex &index = *heat.snapshot.index;
  Json lines = Json::array();
  Json calls = Json::array();
  Json waits = Json::array();
  for (const auto &[number, line] : heat.lines) {
    if (line.count || line.isSampled())
      lines.push_back({{"line", number},
                       {"count", line.count.value_or(0)},
                       {"cost", line.cost.total},
                       {"temperature", nameOf(temperatureOf(line.cost.total, index.info()))},
                       {"contexts", line.contexts.size()}});
    for (const LineWait &wait : line.waits)
      waits.push_back({{"line", number},
                       {"kind", nameOf(wait.kind)},
                       {"time", wait.time},
                       {"idle", wait.isIdle}});
    for (const Neighbour &callee : line.callees) {
      Json &call = calls.emplace_back(namesJson(index, callee.function));
      call.update({{"line", number}, {"samples", callee.samples}, {"calls", callee.calls}});
    }
  }
  return {{"lines", std::move(lines)}, {"calls", std::move(calls)}, {"waits", std::move(waits)}};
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
  json["meaning"] = meaningOfCounts(index.metric());
  return json;
}

Json annotationsJson(llvm::ArrayRef<PlacedAnnotation> annotations) {
  Json json = Json::array();
  for (const PlacedAnnotation &note : annotations)
    json.push_back({{"line", note.line},
                    {"kind", note.kind == AnnotationKind::Hint ? "hint" : "lens"},
                    {"label", note.label},
                    {"details", note.details}});
  return json;
}

class Listing {
public:
  Listing(const HeatNotes &notes, llvm::ArrayRef<PlacedAnnotation> annotations)
      : heat_(*notes.heat), marks_(notes.marks), info_(heat_.snapshot.index->info()),
        source_(splitLines(heat_.file->content)) {
    for (const PlacedAnnotation &note : annotations)
      annotations_[uint32_t(note.line)].push_back(&note);
    if (source_.back().empty())
      source_.pop_back();
    for (const FunctionHeat &function : heat_.functions)
      if (function.totals.inclusive > 0)
        functions_[function.line] = &function;
  }

  void addTo(Page &page, const ListingOptions &options) {
    const std::vector<bool> shown = chooseLines(options);
    bool isAfterGap = false;
    for (uint32_t number = 1; number <= source_.size(); ++number) {
      if (shown[number] && isAfterGap)
        page.gap();
      isAfterGap = !shown[number];
      if (shown[number])
        addLine(number, page);
    }
  }

private:
  std::vector<bool> chooseLines(const ListingOptions &options) const {
    std::vector<bool> shown(source_.size() + 1, options.all);
    const auto show = [&](uint64_t line, uint64_t around) {
      for (uint64_t near = line - std::min(line, around);
           near <= std::min(line + around, source_.size()); ++near)
        shown[near] = true;
    };
    std::vector<const FunctionHeat *> wanted;
    llvm::append_range(wanted, llvm::make_second_range(functions_));
    std::map<const FunctionHeat *, uint64_t> costs;
    for (const auto &[number, line] : heat_.lines)
      addCount(costs[heat_.functionAt(number)], line.cost.total);
    std::ranges::stable_sort(wanted, std::greater(), [&](const FunctionHeat *function) {
      return info_.metric.isAdditive() ? costs[function] : function->totals.self;
    });
    if (options.functions)
      wanted.resize(std::min(wanted.size(), options.functions));
    for (const FunctionHeat *function : wanted)
      show(function->line, 0);
    for (const auto &[line, mark] : marks_)
      if (const auto number = uint32_t(line);
          !options.functions || llvm::is_contained(wanted, heat_.functionAt(number)))
        show(number, options.context);
    for (const uint32_t number : heat_.staleLines)
      if (!options.functions)
        show(number, options.context);
    return shown;
  }

  void addLine(uint32_t number, Page &page) {
    const size_t width = std::to_string(source_.size()).size();
    const std::string indent(width + 16, ' ');
    if (const auto function = functions_.find(number); function != functions_.end())
      page.row(indent + strong(captionOf(*function->second, heat_.snapshot)));
    for (const PlacedAnnotation *note : annotations_[number])
      if (note->kind == AnnotationKind::Lens)
        page.row(indent + quiet(note->label));

    const auto marked = marks_.find(ProfiledLine(number));
    const Mark mark = marked == marks_.end() ? Mark() : marked->second;
    constexpr std::array bars = {" ", "▏", "▎", "▌", "▊", "█"};
    page.row({text("{0,11} {1}", figureOf(number), bars[mark.level]), toneOfLevel(mark.level)});
    page += quiet(text(" {0}  ", llvm::right_justify(std::to_string(number), width)));
    page += source_[number - 1];
    if (!mark.waits.empty())
      page += {"  " + mark.waits, Tone::Waiting};
    if (!mark.calls.empty())
      page += quiet("  ← " + mark.calls);
    for (const PlacedAnnotation *note : annotations_[number])
      if (note->kind == AnnotationKind::Hint)
        page += quiet("  " + note->label);
  }

  std::string figureOf(uint32_t number) const {
    const auto found = heat_.lines.find(number);
    const LineHeat *line = found == heat_.lines.end() ? nullptr : &found->second;
    const bool isAdditive = info_.metric.isAdditive();
    if (line && line->cost.total > 0 && (isAdditive || line->count.value_or(0) == 0))
      return labelOf(line->cost.total);
    if (line && line->count && !isAdditive)
      return labelOf(*line->count);
    return heat_.staleLines.contains(number) ? "stale" : "";
  }

  std::string labelOf(uint64_t count) const {
    constexpr uint64_t widestExact = 999'999'999;
    return count <= widestExact ? fullLabel(count, info_.metric) : shortLabel(count, info_.metric);
  }

  const FileHeat &heat_;
  const std::map<ProfiledLine, Mark> &marks_;
  std::map<uint32_t, std::vector<const PlacedAnnotation *>> annotations_;
  const ProfileInfo &info_;
  std::vector<llvm::StringRef> source_;
  std::map<uint32_t, const FunctionHeat *> functions_;
};

} // namespace

Page pageOf(const HeatNotes &notes, llvm::ArrayRef<PlacedAnnotation> annotations,
            const ListingOptions &options, const std::string &folder) {
  const FileHeat &heat = *notes.heat;
  Page page;
  page.paragraph(strong(shortPath(heat.file->path, folder)));
  page += quiet(text(" · {0} sampled · {1}", plural(heat.sampledLines, "line"),
                     meaningOfLabels(heat.snapshot.index->metric())));
  Listing(notes, annotations).addTo(page, options);
  return page;
}

Json jsonOf(const FileHeat &heat, llvm::ArrayRef<PlacedAnnotation> annotations) {
  Json json = heatJson(heat);
  json["annotations"] = annotationsJson(annotations);
  return json;
}

} // namespace heatlens
