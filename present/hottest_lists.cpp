#include "present/hottest_lists.h"

#include "present/change_wording.h"
#include "present/wait_words.h"
#include "present/wording.h"
#include "providers/hotness/temperature.h"
#include <llvm/ADT/SmallVectorExtras.h>

namespace heatlens {
namespace {

struct ShareColumn {
  const char *heading;
  uint64_t FunctionTotals::*measure;
};

/// Leaves out one that would only repeat the column before it.
std::vector<ShareColumn> columnsFor(llvm::ArrayRef<HotFunction> costs, const ProfileInfo &info) {
  std::vector<ShareColumn> columns = {{"self", &FunctionTotals::self}};
  for (const ShareColumn &next : {ShareColumn{"total", &FunctionTotals::total},
                                  ShareColumn{"inclusive", &FunctionTotals::inclusive}})
    if (llvm::any_of(costs, [&](const HotFunction &cost) {
          return percent(info.shareOf(cost.totals.*next.measure)) !=
                 percent(info.shareOf(cost.totals.*columns.back().measure));
        }))
      columns.push_back(next);
  return columns;
}

} // namespace

Page pageOf(const ProfileIndex &index, llvm::ArrayRef<HotFunction> functions) {
  const ProfileInfo &info = index.info();
  const std::vector<ShareColumn> columns = columnsFor(functions, info);
  const auto row = [&](llvm::StringRef amount, const auto &cellOf, llvm::StringRef name) {
    std::string line = text("{0,15}", amount);
    for (const ShareColumn &column : columns) {
      const size_t width = std::max<size_t>(7, std::strlen(column.heading) + 1);
      line += text(" {0}", llvm::right_justify(cellOf(column), width));
    }
    return text("{0}  {1}", line, name);
  };
  Page page;
  page.row(strong(row(headingOf(info.metric), std::mem_fn(&ShareColumn::heading), "function")));
  const std::vector<std::string> names =
      distinctNames(index, llvm::map_to_vector(functions, std::mem_fn(&FunctionCost::function)));
  for (const auto &[name, hot] : llvm::zip(names, functions)) {
    const auto shareIn = [&](const ShareColumn &column) {
      return percent(info.shareOf(hot.totals.*column.measure));
    };
    page.row(row(fullLabel(hot.amount, info.metric), shareIn,
                 hot.isInKernel ? name + " [kernel]" : name));
  }
  return page;
}

Page pageOf(const ProfileIndex &index, llvm::ArrayRef<FollowedHotLine> lines,
            const std::string &folder) {
  const ProfileInfo &info = index.info();
  // A sample profile's total is weighted by instruction, so a line's count is no share of it.
  const auto figures = [&](llvm::StringRef amount, llvm::StringRef share) {
    return info.metric.isAdditive() ? text("{0,15} {1,7}", amount, share) : text("{0,15}", amount);
  };
  Page page;
  if (!lines.empty())
    page.row(strong(figures(info.metric.isAdditive() ? headingOf(info.metric) : "cost", "share") +
                    "  line"));
  for (const FollowedHotLine &line : lines) {
    page.row({figures(fullLabel(line.cost, info.metric), percent(info.shareOf(line.cost))),
              toneOfLevel(levelOf(line.cost, info))});
    page += text("  {0}:{1}{2}", shortPath(line.now.path, folder), uint32_t(line.now.current),
                 line.now.isStale ? " (since edited)" : "");
    page += quiet("  " + line.text.substr(0, 100));
  }
  return page;
}

Page pageOf(const ProfileIndex &index, llvm::ArrayRef<Group> groups, Grouping grouping) {
  constexpr const char *row = "{0,15} {1,7}  {2}";
  Page page;
  page.row(strong(text(row, headingOf(index.metric()), "self",
                       grouping == Grouping::Thread ? "thread" : "library")));
  for (const Group &group : groups) {
    page.row(text(row, fullLabel(group.self, index.metric()),
                  percent(index.info().shareOf(group.self)), group.name));
    page += quiet(group.detail == group.name ? "" : "  " + group.detail);
    if (group.life)
      page += text("  {0}, {1}", labelOf(*group.life), busynessOf(*group.life));
  }
  return page;
}

Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<HotFunction> functions) {
  Json list = Json::array();
  for (const HotFunction &function : functions)
    list.push_back(costJson(index, function));
  return {{"functions", std::move(list)}, {"profile", summaryJson(index)}};
}

Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<FollowedHotLine> lines) {
  Json list = Json::array();
  for (const FollowedHotLine &line : lines)
    list.push_back({{"file", line.now.path},
                    {"line", line.now.current},
                    {"cost", line.cost},
                    {"count", line.count},
                    {"stale", line.now.isStale},
                    {"text", line.text}});
  return {{"lines", std::move(list)}, {"profile", summaryJson(index)}};
}

Json jsonOf(const ProfileIndex &index, llvm::ArrayRef<Group> groups, Grouping grouping) {
  Json list = Json::array();
  for (const Group &group : groups) {
    list.push_back({{"name", group.name},
                    {grouping == Grouping::Thread ? "id" : "path", group.detail},
                    {"self", group.self},
                    {"selfShare", index.info().shareOf(group.self)}});
    if (group.life && !group.life->entry.empty())
      list.back()["entry"] = displayNameOf(group.life->entry);
  }
  return {{"groups", std::move(list)}, {"profile", summaryJson(index)}};
}

Json entryOf(const ProfileIndex &index, const HotFunction &function) {
  Json json = costJson(index, function);
  json.update(
      {{"cost", function.amount}, {"costLabel", percent(index.info().shareOf(function.amount))}});
  addTrend(function.change, index.info(), json);
  return json;
}

Json entryOf(const ProfileIndex &index, const FollowedHotLine &line, bool isCompared) {
  const ProfileInfo &info = index.info();
  // Changes are for one run, and all that stands beside them must be.
  const uint32_t runs = isCompared ? std::max(1U, index.recording().runs) : 1;
  Json json = {{"count", line.count},
               {"profiledLine", line.place.line - 1},
               {"cost", line.cost},
               {"label", shortLabel(line.cost / runs, info.metric)},
               {"level", levelOf(line.cost, info)},
               {"text", line.text},
               {"stale", line.now.isStale},
               {"displayName", line.function == none ? "" : displayName(index, line.function)}};
  // There the line itself shows its count, which has to be found again in the list.
  if (!info.metric.isAdditive() && line.count > 0 && line.cost > line.count)
    json["parts"] = {{"own", shortCount(line.count)},
                     {"library", shortCount(line.cost - line.count)}};
  addTrend(line.change, info, json);
  return json;
}

} // namespace heatlens
