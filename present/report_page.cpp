#include "present/report_page.h"

#include "indexer/names/names.h"
#include "indexer/support/own_code.h"
#include "present/captions.h"
#include "present/change_wording.h"
#include "present/metric_words.h"
#include "providers/hotness/temperature.h"

#include "present/findings_page.h"
#include "present/waits_page.h"
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/ScopedPrinter.h>

namespace heatlens {
namespace {

using llvm::sys::path::filename;
using Role = Table::Cell::Role;

class ReportPage {
public:
  explicit ReportPage(const Overview &overview)
      : overview_(overview), index_(*overview.snapshot.index), info_(index_.info()) {
    std::map<FunctionId, Listing> all;
    for (const auto &[path, heat] : overview.files)
      for (const FunctionHeat &function : heat.functions)
        for (const FunctionId name : function.names)
          all[name] = {&heat, &function};
    const auto list = [&](FunctionId name) {
      if (!all.contains(name) || anchors_.contains(name))
        return;
      for (const FunctionId other : all[name].function->names)
        anchors_[other] = listings_.size();
      listings_.push_back(all[name]);
    };
    for (const HotLine &line : overview.lines)
      list(line.function);
    for (const auto &[function, cost] : overview.functions)
      list(function);
  }

  Page write(const ReportAnswer &report) {
    page_.title = "Profile of " + programName();
    addHead();
    if (!report.findings.findings.empty())
      page_.heading("What to do first").table(tableOf(report.findings, root()));
    addLines();
    if (overview_.comparison)
      addComparison(*overview_.comparison);
    addFunctions();
    if (report.waits)
      page_.heading("Wall time").append(pageOf(*report.waits, report.limit, root()));
    page_.heading("Flame graph")
        .paragraph(quiet("Callers are above their callees. Point at a frame for its share, and "
                         "click it for its source."))
        .flames(flameOf(overview_.flames, info_.totalSamples));
    page_.heading("Source");
    for (const auto &[id, listing] : llvm::enumerate(listings_))
      addListing(id, *listing.heat, *listing.function);
    if (listings_.empty())
      page_.paragraph(words("No source was found. {0} says why.", Words::code("heatlens doctor")));
    return std::move(page_);
  }

private:
  struct Listing {
    const FileHeat *heat = nullptr;
    const FunctionHeat *function = nullptr;
  };

  std::string programName() const {
    const std::string &binary = overview_.snapshot.sources->binary().path;
    for (const RecordedModule &module : index_.recording().modules)
      if (module.hasLines && !isSystemFile(module.path))
        return filename(module.path).str();
    return filename(binary.empty() ? index_.file().name() : binary).str();
  }
  std::string label(uint64_t cost) const { return shortLabel(cost, info_.metric); }
  std::string share(uint64_t cost) const { return percent(info_.shareOf(cost)); }
  const std::string &root() const { return overview_.snapshot.sources->inputs().root(); }
  Words linkTo(FunctionId function, const std::string &label) const {
    return anchors_.contains(function) ? Words::jump(label, anchors_.at(function)) : label;
  }
  static Tone backgroundOf(int level) {
    return level < firstHotLevel ? Tone::Plain : toneOfLevel(level);
  }
  static Words above(const Words &first, const Words &second) {
    return first + Words::lineBreak() + second;
  }

  void addHead() {
    const Recording &recording = index_.recording();
    if (!recording.command.empty())
      page_.paragraph(Words::code(llvm::join(recording.command, " ")));
    const std::string time =
        llvm::to_string(llvm::sys::TimePoint<>(std::chrono::seconds(overview_.time)))
            .substr(0, std::size("2000-01-01 00:00") - 1);
    page_.paragraph(
        above(text("{0} · {1}{2} · {3}", time, totalOf(info_.totalSamples, info_.metric),
                   recording.runs > 1 ? text(" in {0} runs", recording.runs) : "",
                   filename(index_.file().name())),
              quiet(text("{0}; {1}.", describe(info_), meaningOfCounts(info_.metric)))));
    for (const Problem &problem : overview_.problems) {
      const std::string message = explain(problem).message;
      page_.paragraph(problem.severity == Problem::Severity::Info ? quiet(message)
                                                                  : "⚠ " + message);
    }
  }

  void addLines() {
    Table table = {.isWide = true};
    for (const HotLine &line : overview_.lines) {
      const std::string place =
          text("{0}:{1}", shortPath(line.place.file->path, root()), line.place.line);
      table.rows.push_back(
          {{{above(label(line.cost), info_.metric.isAdditive() ? share(line.cost) : ""),
             Role::Figure, backgroundOf(levelOf(line.cost, info_))},
            {above(Words::code(line.text), linkTo(line.function, place)), Role::Text}}});
    }
    page_.heading("Hottest lines")
        .paragraph(quiet("Each with the library code under it."))
        .table(std::move(table));
  }

  void addComparison(const Comparison &comparison) {
    Table table = {.isWide = true};
    const auto addRow = [&](const Change &change, const Words &subject) {
      const Tone background = change.trend == Trend::Steady ? Tone::Plain : toneOf(change.trend);
      table.rows.push_back(
          {{{above(beforeAndAfter(change, info_), verdictOf(change)), Role::Figure, background},
            {subject, Role::Text}}});
    };
    for (const FunctionChange *change : notable(comparison.functions))
      addRow(*change, linkTo(change->function, nameOf(*change)));
    for (const LineChange *change : notable(overview_.changedLines))
      if (change->trend != Trend::Steady)
        addRow(*change, above(Words::code(change->text),
                              text("{0}:{1} ", shortPath(change->path, root()), change->line) +
                                  replacementOf(*change)));
    page_.heading(text("Against {0}", filename(comparison.base.index->file().name())))
        .paragraph("The program: " + describeProgram(comparison));
    if (comparison.wall)
      page_.paragraph("The program: " + describe(*comparison.wall));
    page_.table(std::move(table));
  }

  void addFunctions() {
    Table table = {
        {{info_.metric.isAdditive() ? "Cost" : "Self"}, {"With calls"}, {"Function", Role::Text}}};
    for (const auto &[function, cost] : overview_.functions)
      table.rows.push_back({{{share(cost)},
                             {share(std::max(cost, index_.totals(function).inclusive))},
                             {linkTo(function, displayName(index_, function)), Role::Text}}});
    page_.heading("Hottest functions").table(std::move(table));
  }

  Flame flameOf(const FlameNode &node, uint64_t parent) const {
    constexpr double narrowest = 0.001;
    const std::string name = node.function == none ? "all" : displayName(index_, node.function);
    Flame flame = {shortName(name, 40), text("{0}: {1}", name, share(node.samples)),
                   double(node.samples) / double(std::max<uint64_t>(1, parent)), node.function};
    if (anchors_.contains(node.function))
      flame.anchor = anchors_.at(node.function);
    for (const FlameNode &child : node.children)
      if (info_.shareOf(child.samples) >= narrowest)
        flame.children.push_back(flameOf(child, node.samples));
    return flame;
  }

  void addListing(size_t id, const FileHeat &heat, const FunctionHeat &function) {
    const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
    const auto costAt = [&](uint32_t line) {
      return heat.lines.contains(line) ? heat.lines.at(line).cost.total : 0;
    };
    Table table;
    bool isInGap = false;
    for (uint32_t line = std::max(1U, function.line);
         line <= std::min<size_t>(function.endLine, source.size()); ++line) {
      const bool isShown = line == function.line ||
                           llvm::any_of(llvm::seq(line - std::min(line, 2U), line + 3), costAt);
      if (!isShown && !isInGap)
        table.rows.push_back({{{""}, {quiet("⋮")}, {""}}});
      isInGap = !isShown;
      if (const uint64_t cost = costAt(line); isShown)
        table.rows.push_back({{{cost ? label(cost) : ""},
                               {quiet(std::to_string(line))},
                               {source[line - 1].take_front(300), Role::Source}},
                              backgroundOf(levelOf(cost, info_))});
    }
    const std::string caption = text(" {0} · {1}", shortPath(heat.file->path, root()),
                                     captionOf(function, overview_.snapshot));
    page_.subheading(displayName(index_, function.names.front()) + quiet(caption), id)
        .table(std::move(table));
  }

  const Overview &overview_;
  const ProfileIndex &index_;
  const ProfileInfo &info_;
  std::vector<Listing> listings_;
  /// Indexes in those.
  std::map<FunctionId, size_t> anchors_;
  Page page_;
};

} // namespace

Page pageOf(const ReportAnswer &report) { return ReportPage(report.overview).write(report); }

} // namespace heatlens
