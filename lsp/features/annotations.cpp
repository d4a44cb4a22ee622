#include "lsp/features/features.h"
#include "lsp/protocol.h"
#include "providers/hotness/captions.h"
#include "providers/hotness/temperature.h"
#include "providers/wording.h"

namespace heatlens {
namespace {

/// Where a line of the heat is now, even if it was edited.
std::optional<uint32_t> placeOf(const Tracked<FileHeat> &heat, uint32_t line) {
  const std::optional<uint32_t> current = heat.lines->currentOf(line);
  return current ? current : heat.lines->replacementOf(line);
}

Json fileHeatJson(const Document &document) {
  Json json = {{"version", document.version}, {"state", document.isLoading() ? "loading" : "ready"},
               {"lines", Json::array()},      {"staleLines", Json::array()},
               {"functions", Json::array()},  {"problems", document.problems()}};
  const Tracked<FileHeat> &heat = document.heat();
  if (!heat)
    return json;
  const ProfileIndex &index = *heat->snapshot.index;
  for (const auto &[number, line] : heat->lines) {
    const std::optional<uint32_t> current = heat.lines->currentOf(number);
    if (!current || !line.count)
      continue;
    Json &entry = json["lines"].emplace_back();
    entry["line"] = *current - 1;
    entry["count"] = *line.count;
    entry["label"] = shortCount(*line.count);
    entry["temperature"] = temperatureOf(*line.count, index.info().summary);
    entry["level"] = levelOf(*line.count, index.info().summary);
    if (line.callSamples)
      entry["callShare"] = index.info().shareOf(line.callSamples);
  }
  for (const uint32_t line : staleLines(document))
    json["staleLines"].push_back(line - 1);
  for (const FunctionHeat &function : heat->functions)
    if (const std::optional<uint32_t> line = placeOf(heat, function.line))
      json["functions"]
          .emplace_back(costJson(index, {function.names.front(), function.totals}))
          .update({{"line", *line - 1},
                   {"endLine", placeOf(heat, function.endLine).value_or(*line) - 1},
                   {"state", nameOf(function.state)}});
  return json;
}

Json inlayHints(const Document &document, const Json &range, Encoding encoding) {
  const uint32_t first = lineOf(range.at("start"));
  const uint32_t last = std::min(lineOf(range.at("end")), document.text.lineCount());
  Json hints = Json::array();
  if (!document.heat() || !document.folder()->options().inlayHints)
    return hints;
  const auto add = [&](uint32_t line, const std::string &label) {
    hints.push_back({{"position", document.text.endOfLine(line, encoding)},
                     {"label", label},
                     {"paddingLeft", true}});
  };
  const std::set<uint32_t> stale = staleLines(document);
  for (uint32_t number = first; number <= last; ++number)
    if (const LineHeat *line = lineAt(document, number); line && line->count > 0)
      add(number, shortCount(*line->count));
    else if (stale.contains(number))
      add(number, "stale");
  return hints;
}

Json contextsCommand(const Document &document, const std::string &title, uint32_t line) {
  return commandJson(title, "heatlens.showContexts", {{"uri", document.uri}, {"line", line - 1}});
}

Json codeLenses(const Document &document) {
  Json lenses = Json::array();
  const Tracked<FileHeat> &heat = document.heat();
  if (!heat || !document.folder()->options().codeLens)
    return lenses;
  for (const FunctionHeat &function : heat->functions)
    if (const auto line = placeOf(heat, function.line); line && function.totals.inclusive > 0)
      lenses.push_back(
          {{"range", rangeJson(*line)},
           {"command", contextsCommand(document, captionOf(function, heat->snapshot), *line)}});
  return lenses;
}

// Some editors have no lenses and no links in hovers.
Json codeActions(const Document &document, uint32_t number) {
  Json actions = Json::array();
  const Tracked<FileHeat> &heat = document.heat();
  if (!heat)
    return actions;
  const auto add = [&](const Json &command) {
    actions.push_back({{"title", command["title"]}, {"command", command}});
  };
  if (const FunctionHeat *function = functionAt(document, number);
      function && function->totals.inclusive > 0)
    add(contextsCommand(document, "Calling contexts: " + captionOf(*function, heat->snapshot),
                        number));
  if (const LineHeat *line = lineAt(document, number); line && line->contexts.size() > 1) {
    const std::vector<Context> contexts = line->contexts.hottest();
    for (size_t which = 0; which < contexts.size(); ++which)
      add(commandJson("Pin " + summarize(*heat->snapshot.index, line->contexts, contexts, which),
                      "heatlens.pinContext", pinArgument(document, contexts[which])));
  }
  if (!heat->snapshot.pin.steps.empty())
    add(commandJson("Unpin the context", "heatlens.unpinContext",
                    {{"folder", document.folder()->uri}}));
  return actions;
}

} // namespace

void addAnnotations(Server &server) {
  server.rpc.onRequest("heatlens/fileHeat", [&server](const Json &params, Reply reply) {
    reply(fileHeatJson(server.workspace.documentIn(params)));
  });
  server.rpc.onRequest(
      "textDocument/inlayHint",
      server.withDocument([&server](Document &document, const Json &params, Reply reply) {
        reply(inlayHints(document, params.at("range"), server.client.encoding()));
      }));
  server.rpc.onRequest("textDocument/codeLens",
                       server.withDocument([](Document &document, const Json &, Reply reply) {
                         reply(codeLenses(document));
                       }));
  server.rpc.onRequest("textDocument/codeAction",
                       server.withDocument([](Document &document, const Json &params, Reply reply) {
                         // A client that asks for one kind, as on saving, wants none of these.
                         const bool wantsKind = valueOr(params, "context", Json()).contains("only");
                         reply(wantsKind
                                   ? Json::array()
                                   : codeActions(document, lineOf(params.at("range").at("start"))));
                       }));
}

} // namespace heatlens
