#include "providers/present/report_page.h"

#include "indexer/profile/names.h"
#include "indexer/recording/stacks.h"
#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/change_wording.h"
#include "providers/present/html.h"

#include "providers/present/loop_verdicts.h"
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/ScopedPrinter.h>

namespace heatlens {
namespace {

using llvm::sys::path::filename;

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

  std::string write(llvm::ArrayRef<FilePorts::Loop> loops) {
    addHead();
    addLines();
    addLoops(loops);
    if (overview_.comparison)
      addComparison(*overview_.comparison);
    addFunctions();
    html_ += "<h2>Flame graph</h2><p class=\"quiet\">Callers are above their callees. Point at a "
             "frame for its share, and click it for its source.</p>";
    addFrame(overview_.flames, info_.totalSamples);
    html_ += "<h2>Source</h2>";
    for (const auto &[id, listing] : llvm::enumerate(listings_))
      addListing(id, *listing.heat, *listing.function);
    if (listings_.empty())
      html_ += "<p>No source was found. <code>heatlens doctor</code> says why.</p>";
    return htmlPage("Profile of " + programName(), html_);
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
  std::string label(uint64_t cost) const { return countLabel(cost, info_.has(ProfileInfo::Time)); }
  std::string share(uint64_t cost) const { return escapeHtml(percent(info_.shareOf(cost))); }
  std::string pathLabel(const std::string &path) const {
    return escapeHtml(shortPath(path, overview_.snapshot.sources->inputs().root()));
  }
  std::string linkTo(FunctionId function) const {
    return anchors_.contains(function) ? text(" href=\"#f{0}\"", anchors_.at(function)) : "";
  }

  void addHead() {
    const Recording &recording = index_.recording();
    if (!recording.command.empty())
      html_ += text("<p><code>{0}</code></p>\n", escapeHtml(llvm::join(recording.command, " ")));
    html_ += text("<p>{0} · {1}{2} · {3}<br><span class=\"quiet\">{4}; {5}.</span></p>\n",
                  llvm::to_string(llvm::sys::TimePoint<>(std::chrono::seconds(overview_.time)))
                      .substr(0, std::size("2000-01-01 00:00") - 1),
                  info_.has(ProfileInfo::Time) ? label(info_.totalSamples) + " of CPU time"
                                               : label(info_.totalSamples) + " in all",
                  recording.runs > 1 ? text(" in {0} runs", recording.runs) : "",
                  escapeHtml(filename(index_.file().name())), escapeHtml(info_.description()),
                  escapeHtml(meaningOfCounts(info_)));
    for (const Problem &problem : overview_.problems)
      html_ += text("<p{0}{1}</p>\n",
                    problem.severity == Problem::Severity::Info ? " class=\"quiet\">" : ">⚠ ",
                    escapeHtml(problem.message));
  }

  void addLines() {
    html_ += "<h2>Hottest lines</h2><p class=\"quiet\">Each with the library code under it.</p>"
             "<table class=\"wide\">\n";
    for (const HotLine &line : overview_.lines)
      html_ += text("<tr><td class=\"figure level{0}\">{1}<br>{2}</td><td class=\"text\">"
                    "<code>{3}</code><br><a{4}>{5}:{6}</a></td></tr>\n",
                    levelOf(line.cost, info_), label(line.cost),
                    info_.isRecording() ? share(line.cost) : "", escapeHtml(line.text),
                    linkTo(line.function), pathLabel(line.place.file->path), line.place.line);
    html_ += "</table>";
  }

  void addLoops(llvm::ArrayRef<FilePorts::Loop> loops) {
    if (loops.empty())
      return;
    html_ += "<h2>Why the loops are slow</h2><table class=\"wide\">\n";
    for (const FilePorts::Loop &loop : loops) {
      html_ += text("<tr><td class=\"figure\">{0}</td><td class=\"text\"><b>{1}</b><br>{2}<br>",
                    escapeHtml(percent(loop.model().measured->share)),
                    escapeHtml(verdictOf(loop.model(), *loop.table)),
                    escapeHtml(placeOf(loop, overview_.snapshot.sources->inputs().root())));
      const std::string words = llvm::join(explanationOf(loop.model(), *loop.table), " ");
      for (const auto [position, part] : llvm::enumerate(llvm::to_vector(llvm::split(words, '`'))))
        html_ += text("<{0}>{1}</{0}>", position % 2 ? "code" : "span", escapeHtml(part));
      html_ += "</td></tr>\n";
    }
    html_ += "</table>";
  }

  void addComparison(const Comparison &comparison) {
    const auto addRow = [&](const Change &change, const std::string &subject) {
      html_ +=
          text("<tr><td class=\"figure {0}\">{1}<br>{2}</td><td class=\"text\">{3}</td></tr>\n",
               nameOf(change.trend), escapeHtml(beforeAndAfter(change, info_)), verdictOf(change),
               subject);
    };
    html_ += text("<h2>Against {0}</h2><p>The program: {1}</p><table class=\"wide\">\n",
                  escapeHtml(filename(comparison.base.index->file().name())),
                  escapeHtml(describeProgram(comparison)));
    for (const FunctionChange *change : notable(comparison.functions))
      addRow(*change, text("<a{0}>{1}</a>", linkTo(change->function), escapeHtml(nameOf(*change))));
    for (const LineChange *change : notable(overview_.changedLines))
      if (change->trend != Trend::Steady)
        addRow(*change, text("<code>{0}</code><br>{1}:{2}", escapeHtml(change->text),
                             pathLabel(change->path), change->line));
    html_ += "</table>";
  }

  void addFunctions() {
    html_ += text("<h2>Hottest functions</h2><table><tr><th>{0}</th><th>With calls</th>"
                  "<th class=\"text\">Function</th></tr>\n",
                  info_.isRecording() ? "Cost" : "Self");
    for (const auto &[function, cost] : overview_.functions)
      html_ += text("<tr><td>{0}</td><td>{1}</td><td class=\"text\"><a{2}>{3}</a></td></tr>\n",
                    share(cost), share(std::max(cost, index_.totals(function).inclusive)),
                    linkTo(function), escapeHtml(displayName(index_, function)));
    html_ += "</table>";
  }

  void addFrame(const FlameNode &node, uint64_t parent) {
    constexpr double narrowest = 0.001;
    const std::string name = node.function == none ? "all" : displayName(index_, node.function);
    html_ += text("<div class=\"frame\" style=\"width:{0:F3}%\"><a{1} title=\"{2}: {3}\" "
                  "style=\"background:hsl({4} 85% 72%)\">{5}</a><div class=\"frames\">",
                  100.0 * node.samples / std::max<uint64_t>(1, parent), linkTo(node.function),
                  escapeHtml(name), share(node.samples), 10 + node.function * 7 % 40,
                  escapeHtml(shortName(name, 40)));
    for (const FlameNode &child : node.children)
      if (info_.shareOf(child.samples) >= narrowest)
        addFrame(child, node.samples);
    html_ += "</div></div>\n";
  }

  void addListing(size_t id, const FileHeat &heat, const FunctionHeat &function) {
    html_ += text("<h3 id=\"f{0}\">{1} <span class=\"quiet\">{2} · {3}</span></h3>"
                  "<table class=\"source\">\n",
                  id, escapeHtml(displayName(index_, function.names.front())),
                  pathLabel(heat.file->path), escapeHtml(captionOf(function, overview_.snapshot)));
    const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
    const auto costAt = [&](uint32_t line) {
      return heat.lines.contains(line) ? heat.lines.at(line).cost.total : 0;
    };
    bool isInGap = false;
    for (uint32_t line = std::max(1U, function.line);
         line <= std::min<size_t>(function.endLine, source.size()); ++line) {
      const bool isShown = line == function.line ||
                           llvm::any_of(llvm::seq(line - std::min(line, 2U), line + 3), costAt);
      if (!isShown && !isInGap)
        html_ += "<tr><td></td><td class=\"quiet\">⋮</td><td></td></tr>\n";
      isInGap = !isShown;
      if (const uint64_t cost = costAt(line); isShown)
        html_ +=
            text("<tr class=\"level{0}\"><td title=\"{1:N}\">{2}</td><td class=\"quiet\">{3}</td>"
                 "<td class=\"code\">{4}</td></tr>\n",
                 levelOf(cost, info_), cost, cost ? label(cost) : "", line,
                 escapeHtml(source[line - 1].take_front(300)));
    }
    html_ += "</table>\n";
  }

  const Overview &overview_;
  const ProfileIndex &index_;
  const ProfileInfo &info_;
  std::vector<Listing> listings_;
  /// Indexes in those.
  std::map<FunctionId, size_t> anchors_;
  std::string html_;
};

} // namespace

std::string reportPage(const Overview &overview, llvm::ArrayRef<FilePorts::Loop> loops) {
  return ReportPage(overview).write(loops);
}

} // namespace heatlens
