#include "cli/commands.h"
#include "providers/hotness/temperature.h"
#include "providers/present/analysis.h"
#include "providers/present/captions.h"
#include "providers/present/heat_notes.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

Json linesJson(const FileHeat &heat) {
  const ProfileIndex &index = *heat.snapshot.index;
  Json lines = Json::array();
  Json calls = Json::array();
  for (const auto &[number, line] : heat.lines) {
    if (line.count || line.isSampled())
      lines.push_back({{"line", number},
                       {"count", line.count.value_or(0)},
                       {"cost", line.cost.total},
                       {"temperature", temperatureOf(line.cost.total, index.info())},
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

/// The hints and lenses of the analyses that were asked for, on the lines of `current`.
std::vector<PlacedAnnotation> analyze(Session &session, const std::shared_ptr<const FileHeat> &heat,
                                      llvm::StringRef current, llvm::ArrayRef<std::string> names) {
  std::vector<PlacedAnnotation> placed;
  for (const Analysis &analysis : llvm::reverse(analyses())) {
    if (!llvm::is_contained(names, analysis.name) || !analysis.appliesTo(heat->file->path))
      continue;
    const auto notes =
        analysis.run({heat->file->path, session.project().inputs(), heat}, session.progress);
    placeAnnotations(
        *notes, LineMap<CompiledLine>(notes->source(), current),
        [](AnnotationKind kind, CurrentLine) {
          return kind == AnnotationKind::Hint || kind == AnnotationKind::Lens;
        },
        placed);
    session.out.warn(notes->problems);
  }
  return placed;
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
  Listing(const HeatNotes &notes, llvm::ArrayRef<PlacedAnnotation> annotations, Terminal &out)
      : heat_(*notes.heat), marks_(notes.marks), info_(heat_.snapshot.index->info()), out_(out),
        source_(splitLines(heat_.file->content)) {
    for (const PlacedAnnotation &note : annotations)
      annotations_[uint32_t(note.line)].push_back(&note);
    if (source_.back().empty())
      source_.pop_back();
    for (const FunctionHeat &function : heat_.functions)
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
  std::vector<bool> chooseLines(const AnnotateOptions &options) const {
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
      return info_.isRecording() ? costs[function] : function->totals.self;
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

  void printLine(uint32_t number) {
    const size_t width = std::to_string(source_.size()).size();
    if (const auto function = functions_.find(number); function != functions_.end())
      out_.put(std::string(width + 16, ' '))
          .line(captionOf(*function->second, heat_.snapshot), Style::Bold);
    for (const PlacedAnnotation *note : annotations_[number])
      if (note->kind == AnnotationKind::Lens)
        out_.put(std::string(width + 16, ' ')).line(note->label, Style::Dim);

    const auto marked = marks_.find(ProfiledLine(number));
    const Mark mark = marked == marks_.end() ? Mark() : marked->second;
    const auto found = heat_.lines.find(number);
    const LineHeat line = found == heat_.lines.end() ? LineHeat() : found->second;
    const bool showsCost = line.cost.total > 0 && (info_.isRecording() || !(line.count > 0));
    constexpr std::array bars = {" ", "▏", "▎", "▌", "▊", "█"};
    out_.put(text("{0,11} {1}",
                  showsCost                            ? labelOf(line.cost.total)
                  : line.count && !info_.isRecording() ? labelOf(*line.count)
                  : heat_.staleLines.contains(number)  ? "stale"
                                                       : "",
                  bars[mark.level]),
             styleOfLevel(mark.level))
        .put(text(" {0}  ", llvm::right_justify(std::to_string(number), width)), Style::Dim)
        .put(source_[number - 1]);
    if (!mark.calls.empty())
      out_.put("  ← " + mark.calls, Style::Dim);
    for (const PlacedAnnotation *note : annotations_[number])
      if (note->kind == AnnotationKind::Hint)
        out_.put("  " + note->label, Style::Dim);
    out_.line();
  }

  std::string labelOf(uint64_t count) const {
    return count < 1'000'000'000 && !info_.has(ProfileInfo::Time)
               ? exactCount(count)
               : countLabel(count, info_.has(ProfileInfo::Time));
  }

  const FileHeat &heat_;
  const std::map<ProfiledLine, Mark> &marks_;
  std::map<uint32_t, std::vector<const PlacedAnnotation *>> annotations_;
  const ProfileInfo &info_;
  Terminal &out_;
  std::vector<llvm::StringRef> source_;
  std::map<uint32_t, const FunctionHeat *> functions_;
};

} // namespace

void annotate(Session &session, const AnnotateOptions &options) {
  const std::shared_ptr<const FileHeat> profiled = session.heatOf(options.file);
  const HeatNotes notes(std::make_shared<FileHeat>(followEdits(*profiled)), nullptr,
                        session.progress);
  const FileHeat &heat = *notes.heat;
  const std::vector<PlacedAnnotation> annotations =
      analyze(session, profiled, notes.source(), options.analyses);
  const Snapshot &snapshot = heat.snapshot;
  if (session.wantsJson) {
    Json json = heatJson(heat);
    json["annotations"] = annotationsJson(annotations);
    session.out.json(json);
  } else {
    session.out.put(shortPath(heat.file->path, session.currentFolder()), Style::Bold)
        .line(text(" · {0} sampled · {1}", plural(heat.sampledLines, "line"),
                   meaningOfLabels(snapshot.index->info())),
              Style::Dim);
    Listing(notes, annotations, session.out).print(options);
  }
  session.out.warn(snapshot.sources->problems());
  session.out.warn(heat.problems);
}

} // namespace heatlens
