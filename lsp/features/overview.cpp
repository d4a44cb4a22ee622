#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "providers/contexts/flame_graph.h"
#include "providers/hotness/costliest.h"
#include "providers/hotness/hottest.h"
#include "providers/hotness/temperature.h"
#include "providers/present/change_wording.h"
#include "providers/present/wording.h"
#include "providers/project/sources.h"

namespace heatlens {
namespace {

/// Its locations are filled in on the main thread, which knows the edits.
struct Hottest {
  Json json = {{"functions", Json::array()}, {"lines", Json::array()}};
  std::vector<std::optional<FollowedLine>> functions;
  std::vector<FollowedLine> lines;
};

struct HottestRequest {
  Snapshot snapshot;
  std::shared_ptr<const Comparison> comparison;
  size_t limit;
  Scope scope;
  /// Functions go by their cost, and not by their own instructions.
  bool isByCost;
  std::shared_ptr<CurrentLines> edits;
};

void addFunctions(const HottestRequest &request, Hottest &hottest, const Progress &progress) {
  const Snapshot &snapshot = request.snapshot;
  const ProfileIndex &index = *snapshot.index;
  const auto add = [&](const FunctionCost &function, uint64_t cost) {
    Json &json = hottest.json["functions"].emplace_back(costJson(index, function));
    json.update({{"cost", cost}, {"costLabel", percent(index.info().shareOf(cost))}});
    if (request.comparison)
      addTrend(request.comparison->ofFunctions(function.function), index.info(), json);
    const auto place = snapshot.sources->locate(function.function, std::nullopt, progress);
    hottest.functions.push_back(place ? std::optional(request.edits->follow(*place))
                                      : std::nullopt);
  };
  if (request.isByCost && request.scope == Scope::Project && index.info().isRecording() &&
      snapshot.pin.steps.empty())
    for (const auto &[function, cost] : costliestFunctions(snapshot, request.limit, progress))
      add({function, index.totals(function)}, cost);
  else
    for (const FunctionCost &function :
         hottestFunctions(snapshot, &FunctionTotals::self, request.limit, progress))
      add(function, function.totals.self);
}

Hottest findHottest(const HottestRequest &request, const Progress &progress) {
  const ProfileIndex &index = *request.snapshot.index;
  const ProfileInfo &info = index.info();
  Hottest hottest;
  addFunctions(request, hottest, progress);
  std::map<std::string, std::map<uint32_t, Change>> changes;
  // Changes are for one run, and all that stands beside them must be.
  const uint32_t runs = request.comparison ? std::max(1U, index.recording().runs) : 1;
  for (const HotLine &line :
       costliestLines(request.snapshot, request.scope, request.limit, progress)) {
    hottest.lines.push_back(request.edits->follow(line.place));
    Json &json = hottest.json["lines"].emplace_back(
        Json{{"count", line.count},
             {"profiledLine", line.place.line - 1},
             {"cost", line.cost},
             {"label", countLabel(line.cost / runs, info.has(ProfileInfo::Time))},
             {"level", levelOf(line.cost, info)},
             {"text", line.text},
             {"displayName", line.function == none ? "" : displayName(index, line.function)}});
    // There the line itself shows its count, which has to be found again in the list.
    if (!info.isRecording() && line.count > 0 && line.cost > line.count)
      json["parts"] = {{"own", shortCount(line.count)},
                       {"library", shortCount(line.cost - line.count)}};
    if (!request.comparison)
      continue;
    const std::string &path = line.place.file->path;
    if (!changes.contains(path))
      changes[path] = request.comparison->ofLines(
          fileHeat(request.snapshot, path, Namesakes::Search, progress), progress);
    if (changes[path].contains(line.place.line))
      addTrend(changes[path][line.place.line], info, json);
  }
  return hottest;
}

void answerHottest(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  const HottestRequest request = {folder.view(),
                                  folder.comparison(),
                                  optionalNumber(params, "limit").value_or(50),
                                  valueOr(params, "libraries", false) ? Scope::WithLibraries
                                                                      : Scope::Project,
                                  valueOr(params, "by", std::string()) == "cost",
                                  server.workspace.currentLines()};
  server.tasks.startFor(
      reply, "Finding the hottest code", [&server, request, reply](const Progress &progress) {
        return [&server, reply, hottest = findHottest(request, progress)]() mutable {
          for (auto [json, place] : llvm::zip(hottest.json["functions"], hottest.functions))
            json["location"] = place ? server.workspace.locationJson(*place) : Json();
          for (auto [json, place] : llvm::zip(hottest.json["lines"], hottest.lines))
            json["location"] = server.workspace.locationJson(place);
          reply(std::move(hottest.json));
        };
      });
}

Json flameJson(const ProfileIndex &index, const FlameNode &node) {
  Json json = node.function == none ? Json{{"name", ""}, {"displayName", "all"}}
                                    : namesJson(index, node.function);
  json["value"] = node.samples;
  json["label"] = text("{0} · {1}", percent(index.info().shareOf(node.samples)),
                       amountOf(node.samples, index.info()));
  json["inlined"] = node.isInlined;
  Json &children = json["children"] = Json::array();
  for (const FlameNode &child : node.children)
    children.push_back(flameJson(index, child));
  return json;
}

} // namespace

void addOverview(Server &server) {
  server.rpc.onRequest("heatlens/status",
                       [&server](const Json &, Reply reply) { reply(server.workspace.status()); });
  server.onCommand("heatlens.setOptions", [&server](const Json &argument, Reply reply) {
    server.workspace.folderIn(argument).override(argument);
    reply(nullptr);
  });
  server.onCommand("heatlens.reload", [&server](const Json &, Reply reply) {
    server.workspace.reload();
    reply(nullptr);
  });
  server.rpc.onRequest("heatlens/shareLabel", [](const Json &params, Reply reply) {
    reply(percent(std::clamp(params.at("share").get<double>(), 0.0, 1.0)));
  });
  server.rpc.onRequest("heatlens/hottest",
                       server.withFolder(std::bind_front(answerHottest, std::ref(server))));
  server.rpc.onRequest("heatlens/flameGraph",
                       server.withFolder([&server](Folder &folder, const Json &, Reply reply) {
                         server.tasks.answer(
                             reply, "Drawing the flame graph",
                             [index = folder.view().index](const Progress &progress) {
                               return flameJson(*index, flameGraph(*index, progress));
                             });
                       }));
}

} // namespace heatlens
