#include "present/function_page.h"

#include "present/captions.h"
#include "present/json.h"
#include "present/wording.h"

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

void addOffsets(const ProfileIndex &index, const FunctionReport &report, Page &page) {
  const ProfileInfo &info = index.info();
  page.row(strong(
      text("{0,7} {1,14}", info.has(ProfileInfo::ProbeBased) ? "probe" : "offset", "count")));
  page += quiet(text("  ({0})", meaningOfCounts(info.metric)));
  size_t unsampled = 0;
  for (const auto &[offset, entry] : report.offsets) {
    unsampled += entry.count == 0;
    if (entry.count == 0)
      continue;
    page.row(text("{0,7} ", offset));
    page += {text("{0,14}", fullLabel(entry.count, info.metric)),
             toneOfLevel(levelOf(entry.count, info))};
    for (const Neighbour &callee : llvm::ArrayRef(entry.callees).take_front(3))
      page += quiet(
          text("  → {0} ×{1:N}", shortName(displayName(index, callee.function), 40), callee.calls));
  }
  if (unsampled)
    page.paragraph(quiet(text("{0:N} more were never sampled", unsampled)));
}

void addNeighbours(const ProfileIndex &index, const char *heading, FunctionId function,
                   llvm::ArrayRef<Neighbour> neighbours, Page &page) {
  constexpr size_t mostShown = 8;
  if (neighbours.empty())
    return;
  page.heading(heading);
  const double whole = std::max<uint64_t>(1, index.totals(function).inclusive);
  for (const Neighbour &neighbour : neighbours.take_front(mostShown)) {
    page.row(text("{0,7} {1,14}  {2}", neighbour.samples ? percent(neighbour.samples / whole) : "",
                  neighbour.samples ? fullLabel(neighbour.samples, index.metric())
                                    : plural(neighbour.calls, "call"),
                  displayName(index, neighbour.function)));
    page += quiet(neighbour.isInlined ? "  inlined" : "");
    page += quiet(neighbour.isRecursive ? "  recursive: other callers have this too" : "");
  }
  if (neighbours.size() > mostShown)
    page.paragraph(quiet(text("and {0:N} more", neighbours.size() - mostShown)));
  page.gap();
}

void addContexts(const ProfileIndex &index, const ContextTally &tally, Page &page) {
  page.gap().heading(describe(tally));
  const std::vector<Context> contexts = tally.hottest();
  for (size_t at = 0; at < contexts.size(); ++at)
    page.row(text("{0,7} {1,14}  depth {2,-3} {3}", percent(tally.shareOf(contexts[at])),
                  fullLabel(contexts[at].count, index.metric()), contexts[at].frames.size(),
                  joinSteps(abbreviate(index, contexts, at))));
}

} // namespace

Page pageOf(const ProfileIndex &index, const FunctionAnswer &answer) {
  Page page;
  page.heading(signatureOf(index.name(answer.function)))
      .paragraph(text("Total {0} · {1}", fullLabel(answer.totals.total, index.metric()),
                      sharesOf(answer.totals, index.info())))
      .gap();
  addNeighbours(index, "Callers, by all that is under it", answer.function, answer.callers, page);
  addNeighbours(index, "Callees", answer.function, answer.callees, page);
  addOffsets(index, answer, page);
  if (answer.contexts.size() > 0)
    addContexts(index, answer.contexts, page);
  return page;
}

Json jsonOf(const ProfileIndex &index, const FunctionAnswer &answer) {
  Json offsets = Json::array();
  for (const auto &[offset, entry] : answer.offsets) {
    Json &json = offsets.emplace_back(Json{{"offset", offset}, {"count", entry.count}});
    for (const Neighbour &callee : entry.callees)
      json["targets"].emplace_back(namesJson(index, callee.function))["count"] = callee.calls;
  }
  Json json = costJson(index, {answer.function, answer.totals});
  json["callers"] = neighboursJson(index, answer.callers);
  json["callees"] = neighboursJson(index, answer.callees);
  json["probeBased"] = index.info().has(ProfileInfo::ProbeBased);
  json["offsets"] = std::move(offsets);
  json["contextCount"] = answer.contexts.size();
  json["contexts"] = contextsJson(index, answer.contexts);
  return json;
}

} // namespace heatlens
