#include "lsp/client/protocol.h"
#include "lsp/features/features.h"
#include "lsp/features/listing.h"
#include "lsp/workspace/frames.h"
#include "present/wording.h"

namespace heatlens {
namespace {

/// The user chooses among all contexts, also while one is pinned.
Snapshot withoutPin(const Document &document) {
  Snapshot snapshot = document.heat()->heat->snapshot;
  snapshot.pin = {};
  return snapshot;
}

void listContexts(Server &server, Document &document, const Json &params, const Reply &reply) {
  const FunctionHeat *function = document.functionAt(lineOf(params.at("position")));
  if (!function)
    return reply(nullptr);
  const auto list =
      [snapshot = withoutPin(document), names = function->names, folder = document.folder()->uri,
       limit = optionalNumber(params, "limit").value_or(50)](const Progress &progress) {
        const ContextTally tally = askContexts(snapshot, names, limit, progress);
        Json json = namesJson(*snapshot.index, names.front());
        json.update({{"folder", folder},
                     {"count", tally.size()},
                     {"minDepth", tally.minDepth()},
                     {"maxDepth", tally.maxDepth()},
                     {"contexts", Json::array()}});
        for (const Context &context : tally.hottest())
          json["contexts"].push_back({{"frames", framesJson(*snapshot.index, context.frames)},
                                      {"depth", context.frames.size()},
                                      {"total", context.own},
                                      {"share", tally.shareOf(context)},
                                      {"shareLabel", percent(tally.shareOf(context))}});
        return json;
      };
  server.tasks.answer(reply, "Reading contexts", list);
}

void listCalls(Server &server, Folder &folder, const Json &params, const Reply &reply) {
  const Snapshot &snapshot = folder.view();
  std::vector<FunctionId> chain;
  for (const Json &name : params.at("path"))
    chain.push_back(functionOf(*snapshot.index, name));
  const Json &direction = params.at("direction");
  if (chain.empty() || (direction != "callers" && direction != "callees"))
    throw RpcError(ErrorCode::InvalidParams,
                   "'path' must not be empty, and 'direction' must be 'callers' or 'callees'");
  const CallsQuestion question = {snapshot, chain,
                                  direction == "callers" ? CallsQuestion::Direction::Callers
                                                         : CallsQuestion::Direction::Callees};
  server.tasks.answer(reply, "Reading contexts", [=](const Progress &progress) {
    Json entries = Json::array();
    for (const Neighbour &neighbour : askCalls(question, progress))
      entries.emplace_back(namesJson(*snapshot.index, neighbour.function))
          .update({{"samples", neighbour.samples},
                   {"share", snapshot.index->info().shareOf(neighbour.samples)},
                   {"shareLabel", percent(snapshot.index->info().shareOf(neighbour.samples))},
                   {"label", amountOf(neighbour.samples, snapshot.index->metric())},
                   {"calls", neighbour.calls},
                   {"inlined", neighbour.isInlined}});
    return Json{{"entries", std::move(entries)}};
  });
}

void showAsListing(Server &server, const ProfileIndex &index, const std::string &name,
                   const ContextTally &tally) {
  Page page;
  page.heading(text("{0}: {1}", name, describe(tally)));
  for (const Context &context : tally.hottest()) {
    page.gap().paragraph(
        text("{0}, depth {1}", percent(tally.shareOf(context)), context.frames.size()));
    for (const Frame &frame : context.frames)
      page.item(displayName(index, frame.function), "  ");
  }
  server.client.showDocument(saveListing(name + ".contexts", page));
}

void askWhichToPin(Server &server, const ProfileIndex &index, const std::string &name,
                   const ContextTally &tally, const std::string &folder) {
  const std::vector<Context> contexts = tally.hottest();
  Json actions = Json::array();
  std::map<Json, Json> pins;
  for (size_t which = 0; which < contexts.size(); ++which) {
    const std::string title = summarize(index, tally, contexts, which);
    actions.push_back({{"title", title}});
    pins[title] = pinCommand(index, contexts[which]).argument;
    pins[title]["folder"] = folder;
  }
  server.rpc.request("window/showMessageRequest",
                     {{"type", 3},
                      {"message", text("{0}: {1}. Pin one?", name, describe(tally))},
                      {"actions", std::move(actions)}},
                     [&server, pins](const Json &chosen) {
                       if (const auto pin = pins.find(valueOr(chosen, "title", Json()));
                           pin != pins.end())
                         server.workspace.folderIn(pin->second).pin(pin->second);
                     });
}

void offerContexts(Server &server, Document &document, const Json &argument, const Reply &reply) {
  constexpr size_t mostOffered = 4;
  const FunctionHeat *function = document.functionAt(lineOf(argument));
  if (!function)
    throw Error("No function with samples is on this line.");
  const auto work = [&server, reply, snapshot = withoutPin(document), names = function->names,
                     folder = document.folder()->uri](const Progress &progress) {
    return [=, &server, tally = askContexts(snapshot, names, mostOffered, progress)] {
      const std::string name = displayName(*snapshot.index, names.front());
      if (!server.client.has("/window/showMessage") &&
          server.client.supports("/window/showDocument/support"))
        showAsListing(server, *snapshot.index, name, tally);
      else
        askWhichToPin(server, *snapshot.index, name, tally, folder);
      reply(nullptr);
    };
  };
  server.tasks.startFor(reply, "Reading contexts", work);
}

/// Shows the line that `find` gives in the background, wherever it is by now.
void openSource(Server &server, const Reply &reply,
                const std::function<FollowedLine(CurrentLines &, const Progress &)> &find) {
  const auto lines = server.workspace.currentLines();
  server.tasks.startFor(reply, "Finding the source", [=, &server](const Progress &progress) {
    return [&server, reply, place = find(*lines, progress)] {
      const Json location = server.workspace.locationJson(place);
      server.client.showDocument(location);
      reply(location);
    };
  });
}

void openFrame(Server &server, Folder &folder, const Json &argument, const Reply &reply) {
  const Snapshot &snapshot = folder.view();
  const FunctionId function = functionOf(*snapshot.index, argument.at("name"));
  const std::optional<uint32_t> offset = optionalNumber(argument, "offset");
  openSource(server, reply, [=](CurrentLines &edits, const Progress &progress) {
    return askPlace(snapshot, function, offset, edits, progress);
  });
}

void openLine(Server &server, Folder &folder, const Json &argument, const Reply &reply) {
  const std::string path = pathOfUri(argument.at("uri"));
  const auto line = ProfiledLine(lineOf({{"line", argument.at("profiledLine")}}));
  openSource(server, reply,
             [=, snapshot = folder.view()](CurrentLines &edits, const Progress &progress) {
               return askPlace(snapshot, path, line, edits, progress);
             });
}

} // namespace

void addContexts(Server &server) {
  const auto bound = [&](auto handler) { return std::bind_front(handler, std::ref(server)); };
  server.rpc.onRequest("heatlens/contexts", server.withDocument(bound(listContexts)));
  server.rpc.onRequest("heatlens/calls", server.withFolder(bound(listCalls)));
  server.onCommand("heatlens.showContexts", server.withDocument(bound(offerContexts)));
  server.onCommand("heatlens.openFrame", server.withFolder(bound(openFrame)));
  server.onCommand("heatlens.openLine", server.withFolder(bound(openLine)));
  server.onCommand("heatlens.pinContext",
                   server.withFolder([](Folder &folder, const Json &argument, Reply reply) {
                     folder.pin(argument);
                     reply(nullptr);
                   }));
  server.onCommand("heatlens.unpinContext",
                   server.withFolder([](Folder &folder, const Json &, Reply reply) {
                     folder.pin(nullptr);
                     reply(nullptr);
                   }));
}

} // namespace heatlens
