#include "cli/commands.h"
#include "indexer/profile/names.h"
#include "providers/hotness/function_report.h"
#include "providers/hotness/hottest.h"
#include "providers/hotness/temperature.h"
#include "providers/present/captions.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

Json contextsJson(const ProfileIndex &index, const ContextTally &tally) {
  llvm::DenseMap<FunctionId, std::string> displayNames;
  Json contexts = Json::array();
  for (const auto &[frames, count, total] : tally.hottest()) {
    Json &context = contexts.emplace_back(
        Json{{"depth", frames.size()}, {"total", total}, {"callSites", Json::array()}});
    for (const Frame &frame : frames) {
      std::string &shown = displayNames[frame.function];
      if (shown.empty())
        shown = displayName(index, frame.function);
      context["frames"].push_back(index.name(frame.function));
      context["displayFrames"].push_back(shown);
      if (&frame != &frames.back())
        context["callSites"].push_back(
            {{"offset", frame.callSite.offset}, {"discriminator", frame.callSite.discriminator}});
    }
  }
  return contexts;
}

Json neighboursJson(const ProfileIndex &index, llvm::ArrayRef<Neighbour> neighbours) {
  Json json = Json::array();
  for (const Neighbour &neighbour : neighbours)
    json.emplace_back(namesJson(index, neighbour.function))
        .update({{"inclusive", neighbour.samples},
                 {"calls", neighbour.calls},
                 {"inlined", neighbour.isInlined}});
  return json;
}

Json reportJson(const ProfileIndex &index, FunctionId function, const FunctionReport &report) {
  Json offsets = Json::array();
  for (const auto &[offset, entry] : report.offsets) {
    Json &json = offsets.emplace_back(Json{{"offset", offset}, {"count", entry.count}});
    for (const Neighbour &callee : entry.callees)
      json["targets"].emplace_back(namesJson(index, callee.function))["count"] = callee.calls;
  }
  Json json = costJson(index, {function, listedTotals(index, function)});
  json["callers"] = neighboursJson(index, report.callers);
  json["callees"] = neighboursJson(index, report.callees);
  json["probeBased"] = index.info().has(ProfileInfo::ProbeBased);
  json["offsets"] = std::move(offsets);
  json["contextCount"] = report.contexts.size();
  json["contexts"] = contextsJson(index, report.contexts);
  return json;
}

void printOffsets(const ProfileIndex &index, const FunctionReport &report, Terminal &out) {
  const ProfileInfo &info = index.info();
  out.put(text("{0,7} {1,14}", info.has(ProfileInfo::ProbeBased) ? "probe" : "offset", "count"),
          Style::Bold)
      .line(text("  ({0})", meaningOfCounts(info)), Style::Dim);
  size_t unsampled = 0;
  for (const auto &[offset, entry] : report.offsets) {
    unsampled += entry.count == 0;
    if (entry.count == 0)
      continue;
    out.put(text("{0,7} ", offset))
        .put(text("{0,14}", fullLabel(entry.count, info)),
             styleOfLevel(levelOf(entry.count, info)));
    for (const Neighbour &callee : llvm::ArrayRef(entry.callees).take_front(3))
      out.put(
          text("  → {0} ×{1:N}", shortName(displayName(index, callee.function), 40), callee.calls),
          Style::Dim);
    out.line();
  }
  if (unsampled)
    out.line(text("{0:N} more were never sampled", unsampled), Style::Dim);
}

void printNeighbours(const ProfileIndex &index, const char *heading, FunctionId function,
                     llvm::ArrayRef<Neighbour> neighbours, Terminal &out) {
  constexpr size_t mostShown = 8;
  if (neighbours.empty())
    return;
  out.line(heading, Style::Bold);
  const double whole = std::max<uint64_t>(1, index.totals(function).inclusive);
  for (const Neighbour &neighbour : neighbours.take_front(mostShown))
    out.put(text("{0,7} {1,14}  {2}", neighbour.samples ? percent(neighbour.samples / whole) : "",
                 neighbour.samples ? fullLabel(neighbour.samples, index.info())
                                   : plural(neighbour.calls, "call"),
                 displayName(index, neighbour.function)))
        .put(neighbour.isInlined ? "  inlined" : "", Style::Dim)
        .line(neighbour.isRecursive ? "  recursive: other callers have this too" : "", Style::Dim);
  if (neighbours.size() > mostShown)
    out.line(text("and {0:N} more", neighbours.size() - mostShown), Style::Dim);
  out.line();
}

void printContexts(const ProfileIndex &index, const ContextTally &tally, Terminal &out) {
  out.line(describe(tally), Style::Bold);
  const std::vector<Context> contexts = tally.hottest();
  for (size_t at = 0; at < contexts.size(); ++at)
    out.line(text("{0,7} {1,14}  depth {2,-3} {3}", percent(tally.shareOf(contexts[at])),
                  fullLabel(contexts[at].count, index.info()), contexts[at].frames.size(),
                  joinSteps(abbreviate(index, contexts, at))));
}

} // namespace

void showFunction(Session &session, const FunctionOptions &options) {
  const ProfileIndex &index = session.index();
  const FunctionId function = functionNamed(index, options.name, session.progress);
  const size_t limit = options.limit.value_or(session.wantsJson ? 0 : 10);
  const FunctionReport report =
      reportFunction(session.snapshot(), function, limit ? limit : SIZE_MAX, session.progress);
  if (session.wantsJson) {
    session.out.json(reportJson(index, function, report));
    return;
  }
  session.out.line(signatureOf(index.name(function)), Style::Bold);
  const FunctionTotals totals = listedTotals(index, function);
  session.out.line(text("Total {0} · {1}", fullLabel(totals.total, index.info()),
                        sharesOf(totals, index.info())));
  session.out.line();
  printNeighbours(index, "Callers, by all that is under it", function, report.callers, session.out);
  printNeighbours(index, "Callees", function, report.callees, session.out);
  printOffsets(index, report, session.out);
  if (report.contexts.size() > 0) {
    session.out.line();
    printContexts(index, report.contexts, session.out);
  }
}

} // namespace heatlens
