#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "providers/contexts/flame_graph.h"
#include "providers/hotness/hottest.h"
#include "providers/hotness/temperature.h"
#include "providers/present/wording.h"
#include "providers/project/sources.h"

namespace heatlens {
namespace {

/// Its locations are filled in on the main thread, which knows the edits.
struct Hottest {
  Json json = {{"functions", Json::array()}, {"lines", Json::array()}};
  std::vector<std::optional<SourceLine>> functions;
  std::vector<HotLine> lines;
};

Hottest findHottest(const Snapshot &snapshot, size_t limit, const Progress &progress) {
  const ProfileIndex &index = *snapshot.index;
  Hottest hottest;
  std::vector<SourceLine> places;
  for (const FunctionCost &cost :
       hottestFunctions(snapshot, &FunctionTotals::self, limit, progress)) {
    hottest.json["functions"].push_back(costJson(index, cost));
    if (const auto &place = hottest.functions.emplace_back(
            snapshot.sources->locate(cost.function, std::nullopt, progress)))
      places.push_back(*place);
  }
  hottest.lines = hottestLines(snapshot, places, limit, progress);
  std::map<const MappedFile *, std::vector<llvm::StringRef>> sources;
  for (const HotLine &line : hottest.lines) {
    std::vector<llvm::StringRef> &source = sources[line.place.file.get()];
    if (source.empty())
      source = splitLines(line.place.file->content);
    const llvm::StringRef content =
        line.place.line <= source.size() ? source[line.place.line - 1] : "";
    hottest.json["lines"].push_back(
        {{"count", line.count},
         {"label", countLabel(line.count, index.info().has(ProfileInfo::Time))},
         {"level", levelOf(line.count, index.info())},
         {"text", printable(content.trim().take_front(200))},
         {"displayName", line.function == none ? "" : displayName(index, line.function)}});
  }
  return hottest;
}

void answerHottest(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  const size_t limit = optionalNumber(params, "limit").value_or(50);
  server.tasks.startFor(
      reply, "Finding the hottest code",
      [&server, snapshot = folder.view(), limit, reply](const Progress &progress) {
        return [&server, reply, hottest = findHottest(snapshot, limit, progress)]() mutable {
          for (auto [json, place] : llvm::zip(hottest.json["functions"], hottest.functions))
            json["location"] = place ? server.workspace.locationJson(*place) : Json();
          for (auto [json, line] : llvm::zip(hottest.json["lines"], hottest.lines))
            json["location"] = server.workspace.locationJson(line.place);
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
