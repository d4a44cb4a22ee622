#include "cli/commands.h"
#include "providers/contexts/flame_graph.h"
#include "providers/hotness/hottest.h"
#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/html.h"
#include "providers/present/json.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {
namespace {

class Report {
public:
  explicit Report(Session &session)
      : session_(session), snapshot_(session.snapshotWithSources()), index_(*snapshot_.index),
        info_(index_.info()) {}

  std::string body(size_t limit) {
    const std::vector<FunctionCost> costs =
        hottestFunctions(snapshot_, &FunctionTotals::self, limit, session_.progress);
    std::string sources;
    for (const FunctionCost &cost : costs)
      sources += sourceOf(cost.function);
    std::string html = text("<p>{0}; {1}. In all: {2}.</p>\n", escapeHtml(info_.description()),
                            escapeHtml(meaningOfCounts(info_)), label(info_.totalSamples));
    for (const Problem &problem : problems_)
      html += text("<p>⚠ {0}</p>\n", escapeHtml(problem.message));
    html += "<h2>Hottest functions</h2><table><tr><th>Self</th><th>With calls</th><th "
            "class=\"text\">Function</th></tr>\n";
    for (const auto &[function, totals] : costs)
      html += text("<tr><td>{0}</td><td>{1}</td><td class=\"text\"><a{2}>{3}</a></td></tr>\n",
                   share(totals.self), share(totals.inclusive), linkTo(function),
                   escapeHtml(displayName(index_, function)));
    html += "</table><h2>Hottest lines</h2><table><tr><th>Count</th><th "
            "class=\"text\">Place</th><th class=\"text\">Source</th></tr>\n";
    std::ranges::stable_sort(lines_, std::greater(), &std::pair<uint64_t, std::string>::first);
    for (const auto &[count, row] : llvm::ArrayRef(lines_).take_front(limit))
      html += row;
    html += "</table><h2>Flame graph</h2><p class=\"quiet\">Callers are above their callees. Point "
            "at a frame for its share, and click it for its source.</p>";
    addFrame(flameGraph(index_, session_.progress), info_.totalSamples, html);
    return html + "<h2>Source</h2>" +
           (sources.empty() ? "<p>No source was found. <code>heatlens doctor</code> says why.</p>"
                            : sources);
  }

private:
  std::string label(uint64_t count) const {
    return countLabel(count, info_.has(ProfileInfo::Time));
  }
  std::string share(uint64_t count) const { return escapeHtml(percent(info_.shareOf(count))); }
  std::string linkTo(FunctionId function) const {
    return anchors_.contains(function) ? text(" href=\"#f{0}\"", anchors_.at(function)) : "";
  }

  void addFrame(const FlameNode &node, uint64_t parent, std::string &html) const {
    constexpr double narrowest = 0.001;
    const std::string name = node.function == none ? "all" : displayName(index_, node.function);
    html += text("<div class=\"frame\" style=\"width:{0:F3}%\"><a{1} title=\"{2}: {3}\" "
                 "style=\"background:hsl({4} 85% 72%)\">{5}</a><div class=\"frames\">",
                 100.0 * node.samples / std::max<uint64_t>(1, parent), linkTo(node.function),
                 escapeHtml(name), share(node.samples), 10 + node.function * 7 % 40,
                 escapeHtml(shortName(name, 40)));
    for (const FlameNode &child : node.children)
      if (info_.shareOf(child.samples) >= narrowest)
        addFrame(child, node.samples, html);
    html += "</div></div>\n";
  }

  const FileHeat &heatOf(const std::string &path) {
    const auto [known, isNew] = files_.try_emplace(path);
    if (isNew) {
      known->second = followEdits(*session_.heatOf(path));
      for (const Problem &problem : known->second.problems)
        if (problem.severity != Problem::Severity::Info)
          problems_.push_back(
              {problem.severity, llvm::sys::path::filename(path).str() + ": " + problem.message});
    }
    return known->second;
  }

  std::string sourceOf(FunctionId name) {
    const std::optional<SourceLine> place =
        snapshot_.sources->locate(name, std::nullopt, session_.progress);
    if (!place || anchors_.contains(name))
      return "";
    const FileHeat &heat = heatOf(place->file->path);
    const auto function = llvm::find_if(heat.functions, [&](const FunctionHeat &candidate) {
      return llvm::is_contained(candidate.names, name);
    });
    if (function == heat.functions.end())
      return "";
    for (const FunctionId other : function->names)
      anchors_[other] = name;
    const std::string file = escapeHtml(shortPath(place->file->path, session_.inputs().root()));
    std::string html = text(
        "<h3 id=\"f{0}\">{1} <span class=\"quiet\">{2} · {3}</span></h3><table class=\"source\">\n",
        name, escapeHtml(displayName(index_, name)), file,
        escapeHtml(captionOf(*function, snapshot_)));
    const std::vector<llvm::StringRef> source = splitLines(heat.file->content);
    const auto countAt = [&](uint32_t line) {
      return heat.lines.contains(line) ? heat.lines.at(line).count.value_or(0) : 0;
    };
    bool isInGap = false;
    for (uint32_t line = function->line; line <= std::min<size_t>(function->endLine, source.size());
         ++line) {
      const bool isShown = line == function->line ||
                           llvm::any_of(llvm::seq(line - std::min(line, 2U), line + 3), countAt);
      if (!isShown && !isInGap)
        html += "<tr><td></td><td class=\"quiet\">⋮</td><td></td></tr>\n";
      isInGap = !isShown;
      if (isInGap)
        continue;
      const uint64_t count = countAt(line);
      const std::string code = escapeHtml(source[line - 1].take_front(300));
      html += text("<tr class=\"level{0}\"><td title=\"{1:N}\">{2}</td><td "
                   "class=\"quiet\">{3}</td><td class=\"code\">{4}</td></tr>\n",
                   levelOf(count, info_), count, count ? label(count) : "", line, code);
      if (count && heat.functionAt(line) == &*function)
        lines_.emplace_back(count, text("<tr><td>{0}</td><td class=\"text\" "
                                        "style=\"white-space:nowrap\"><a{1}>{2}:{3}</a></td><td "
                                        "class=\"code\">{4}</td></tr>\n",
                                        label(count), linkTo(name), file, line,
                                        llvm::StringRef(code).ltrim()));
    }
    return html + "</table>\n";
  }

  Session &session_;
  const Snapshot &snapshot_;
  const ProfileIndex &index_;
  const ProfileInfo &info_;
  std::vector<Problem> problems_ = snapshot_.sources->problems();
  std::map<std::string, FileHeat> files_;
  std::map<FunctionId, FunctionId> anchors_;
  std::vector<std::pair<uint64_t, std::string>> lines_;
};

} // namespace

void report(Session &session, const ReportOptions &options) {
  session.protectProfileFrom(options.output);
  saveFile(options.output,
           htmlPage("Profile of " + llvm::sys::path::filename(session.profile().path).str(),
                    Report(session).body(options.limit)));
  if (session.wantsJson && !OutputFile::isStandardOutput(options.output))
    session.out.json({{"output", options.output}});
}

} // namespace heatlens
