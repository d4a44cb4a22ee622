#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "present/findings_page.h"
#include "present/hottest_lists.h"
#include "present/waits_page.h"
#include "present/wording.h"
#include "queries/calls.h"

namespace heatlens {
namespace {

void answerHottest(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  using enum HottestQuestion::Ranking;
  const HottestQuestion question = {
      .snapshot = folder.view(),
      .limit = optionalNumber(params, "limit").value_or(50),
      .scope = valueOr(params, "libraries", false) ? Scope::WithLibraries : Scope::Project,
      .ranking = valueOr(params, "by", std::string()) == "cost" ? Cost : Self,
      .wantsPlaces = true,
      .comparison = folder.comparison(),
      .edits = server.workspace.currentLines()};
  server.tasks.startFor(
      reply, "Finding the hottest code", [&server, question, reply](const Progress &progress) {
        const ProfileIndex &index = *question.snapshot.index;
        const std::vector<HotFunction> functions = askHottestFunctions(question, progress);
        const std::vector<FollowedHotLine> lines = askHottestLines(question, progress);
        Json json = {{"functions", Json::array()}, {"lines", Json::array()}};
        for (const HotFunction &function : functions)
          json["functions"].push_back(entryOf(index, function));
        for (const FollowedHotLine &line : lines)
          json["lines"].push_back(entryOf(index, line, bool(question.comparison)));
        // The main thread knows the latest edits.
        return [=, &server]() mutable {
          for (auto [entry, function] : llvm::zip(json["functions"], functions))
            entry["location"] =
                function.place ? server.workspace.locationJson(*function.place) : Json();
          for (auto [entry, line] : llvm::zip(json["lines"], lines))
            entry["location"] = server.workspace.locationJson(line.now);
          reply(std::move(json));
        };
      });
}

void answerFindings(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  server.tasks.startFor(
      reply, "Finding what to do first",
      [&server, reply, snapshot = folder.view(), root = folder.root,
       edits = server.workspace.currentLines(),
       limit = optionalNumber(params, "limit").value_or(10)](const Progress &progress) {
        const FindingsAnswer answer = askFindings(snapshot, *edits, limit, progress);
        Json list = jsonOf(answer, root)["findings"];
        return [=, &server]() mutable {
          for (auto [entry, finding] : llvm::zip(list, answer.findings)) {
            entry.erase("file");
            entry.erase("line");
            entry["location"] =
                finding.place ? server.workspace.locationJson(*finding.place) : Json();
            if (finding.place)
              entry["profiledLine"] = uint32_t(finding.place->profiled) - 1;
          }
          reply({{"findings", std::move(list)}});
        };
      });
}

Json flameJson(const ProfileIndex &index, const FlameNode &node) {
  Json json = node.function == none ? Json{{"name", ""}, {"displayName", "all"}}
                                    : namesJson(index, node.function);
  json["value"] = node.samples;
  json["label"] = text("{0} · {1}", percent(index.info().shareOf(node.samples)),
                       amountOf(node.samples, index.metric()));
  json["inlined"] = node.isInlined;
  Json &children = json["children"] = Json::array();
  for (const FlameNode &child : node.children)
    children.push_back(flameJson(index, child));
  return json;
}

void answerTimeline(Server &server, Folder &folder, const Json &, const Reply &reply) {
  server.tasks.answer(reply, "Drawing the timeline",
                      [snapshot = folder.view(), root = folder.root,
                       edits = server.workspace.currentLines()](const Progress &progress) {
                        return timelineJson(askWaits(snapshot, *edits, progress), root);
                      });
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
  server.rpc.onRequest("heatlens/findings",
                       server.withFolder(std::bind_front(answerFindings, std::ref(server))));
  server.rpc.onRequest("heatlens/timeline",
                       server.withFolder(std::bind_front(answerTimeline, std::ref(server))));
  server.rpc.onRequest("heatlens/flameGraph",
                       server.withFolder([&server](Folder &folder, const Json &, Reply reply) {
                         server.tasks.answer(
                             reply, "Drawing the flame graph",
                             [index = folder.view().index](const Progress &progress) {
                               return flameJson(*index, askFlames(*index, progress));
                             });
                       }));
}

} // namespace heatlens
