#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "lsp/workspace/frames.h"
#include "present/wording.h"

namespace heatlens {
namespace {

/// An item remembers the chains that led to it, so deeper levels count only those contexts.
Json itemJson(const ProfileIndex &index, FunctionId function, const std::string &detail,
              const Json &location, Json data) {
  constexpr int functionKind = 12;
  return {{"name", displayName(index, function)},
          {"kind", functionKind},
          {"detail", detail},
          {"uri", location["uri"]},
          {"range", location["range"]},
          {"selectionRange", location["range"]},
          {"data", std::move(data)}};
}

void prepare(Document &document, const Json &params, const Reply &reply) {
  const FunctionHeat *function = document.functionAt(lineOf(params.at("position")));
  if (!function)
    return reply(nullptr);
  const ProfileIndex &index = *document.heat()->heat->snapshot.index;
  const Json location = {
      {"uri", document.uri},
      {"range", rangeJson(document.heat().lines.placeOf(ProfiledLine(function->line)))}};
  Json items = Json::array();
  for (const FunctionId name : function->names) {
    const Json chain = Json::array({index.name(name)});
    items.push_back(
        itemJson(index, name, percent(index.info().shareOf(index.totals(name).inclusive)), location,
                 {{"folder", document.folder()->uri}, {"callers", chain}, {"callees", chain}}));
  }
  reply(std::move(items));
}

Json callJson(Workspace &workspace, const ProfileIndex &index, const PlacedNeighbour &placed,
              bool isIncoming, Json data) {
  const Neighbour &neighbour = placed.neighbour;
  const std::string name = index.name(neighbour.function);
  Json &chain = data[isIncoming ? "callers" : "callees"];
  chain.insert(isIncoming ? chain.begin() : chain.end(), name);
  data[isIncoming ? "callees" : "callers"] = Json::array({name});
  const std::string detail = neighbour.samples ? percent(index.info().shareOf(neighbour.samples))
                                               : plural(neighbour.calls, "call");
  Json ranges = Json::array();
  for (const FollowedLine &call : placed.calls)
    ranges.push_back(workspace.locationJson(call)["range"]);
  return {{isIncoming ? "from" : "to",
           itemJson(index, neighbour.function, detail + (neighbour.isInlined ? ", inlined" : ""),
                    workspace.locationJson(placed.definition), std::move(data))},
          {"fromRanges", std::move(ranges)}};
}

void listCalls(Server &server, bool isIncoming, const Json &params, const Reply &reply) {
  const Json &data = params.at("item").at("data");
  const Snapshot &snapshot = server.workspace.folderIn(data).view();
  std::vector<FunctionId> chain;
  for (const Json &name : data.at(isIncoming ? "callers" : "callees"))
    chain.push_back(functionOf(*snapshot.index, name));
  if (chain.empty())
    throw RpcError(ErrorCode::InvalidParams, "the item is not one of heatlens");
  const CallsQuestion question = {snapshot, chain,
                                  isIncoming ? CallsQuestion::Direction::Callers
                                             : CallsQuestion::Direction::Callees};
  const auto lines = server.workspace.currentLines();
  server.tasks.startFor(reply, "Reading contexts", [=, &server](const Progress &progress) {
    return [=, &server, found = askPlacedCalls(question, *lines, progress)] {
      Json calls = Json::array();
      for (const PlacedNeighbour &placed : found)
        calls.push_back(callJson(server.workspace, *snapshot.index, placed, isIncoming, data));
      reply(std::move(calls));
    };
  });
}

} // namespace

void addCallHierarchy(Server &server) {
  server.rpc.onRequest("textDocument/prepareCallHierarchy", server.withDocument(prepare));
  server.rpc.onRequest("callHierarchy/incomingCalls",
                       std::bind_front(listCalls, std::ref(server), true));
  server.rpc.onRequest("callHierarchy/outgoingCalls",
                       std::bind_front(listCalls, std::ref(server), false));
}

} // namespace heatlens
