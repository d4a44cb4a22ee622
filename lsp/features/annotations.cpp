#include "lsp/features/features.h"
#include "lsp/protocol.h"
#include "providers/hotness/captions.h"
#include "providers/hotness/temperature.h"
#include "providers/wording.h"

namespace heatlens {
namespace {

Json fileHeatJson(const Document &document) {
  Json json = {
      {"version", document.version},    {"state", document.isLoading() ? "loading" : "ready"},
      {"lines", Json::array()},         {"staleLines", Json::array()},
      {"functions", Json::array()},     {"changes", Json::array()},
      {"problems", document.problems()}};
  const Tracked<FileHeat> &heat = document.heat();
  if (!heat)
    return json;
  const ProfileIndex &index = *heat->snapshot.index;
  for (const auto &[number, line] : heat->lines) {
    const std::optional<uint32_t> current = heat.lines->currentOf(number);
    if (!current || (!line.count && !index.info().isRecording()))
      continue;
    const uint64_t count = line.count.value_or(0);
    Json &entry = json["lines"].emplace_back();
    entry["line"] = *current - 1;
    entry["count"] = count;
    entry["label"] = countLabel(count, index.info().has(ProfileInfo::Time));
    entry["temperature"] = temperatureOf(count, index.info().summary);
    entry["level"] = levelOf(count, index.info().summary);
    if (line.callSamples)
      entry["callShare"] = index.info().shareOf(line.callSamples);
  }
  for (const auto &[number, change] : document.changes())
    if (const std::optional<uint32_t> line = heat.lines->currentOf(number))
      json["changes"].push_back({{"line", *line - 1},
                                 {"baseShare", change.baseShare},
                                 {"share", change.share},
                                 {"significant", change.isSignificant},
                                 {"label", change.label()}});
  for (const uint32_t line : staleLines(document))
    json["staleLines"].push_back(line - 1);
  for (const FunctionHeat &function : heat->functions)
    json["functions"]
        .emplace_back(costJson(index, {function.names.front(), function.totals}))
        .update({{"line", heat.lines->placeOf(function.line) - 1},
                 {"endLine", heat.lines->placeOf(function.endLine) - 1},
                 {"state", nameOf(function.state)}});
  return json;
}

Json inlayHints(const Document &document, const Json &range, Encoding encoding) {
  const uint32_t first = lineOf(range.at("start"));
  const uint32_t last = std::min(lineOf(range.at("end")), document.text.lineCount());
  std::vector<Hint> hints;
  if (const Tracked<FileHeat> &heat = document.heat();
      heat && document.folder()->options().inlayHints) {
    const std::set<uint32_t> stale = staleLines(document);
    for (uint32_t number = first; number <= last; ++number)
      if (const LineHeat *line = lineAt(document, number); line && line->count > 0)
        hints.push_back({number, countLabel(*line->count,
                                            heat->snapshot.index->info().has(ProfileInfo::Time))});
      else if (stale.contains(number))
        hints.push_back({number, "stale"});
  }
  addPortHints(document, first, last, hints);
  addEvictionHints(document, first, last, hints);
  std::ranges::stable_sort(hints, {}, &Hint::line);
  Json json = Json::array();
  for (const Hint &hint : hints) {
    // Some editors put the padding of both hints before the first.
    const bool followsAnother = &hint != hints.data() && (&hint)[-1].line == hint.line;
    json.push_back({{"position", document.text.endOfLine(hint.line, encoding)},
                    {"label", followsAnother ? " " + hint.label : hint.label},
                    {"paddingLeft", !followsAnother}});
    if (!hint.tooltip.empty())
      json.back()["tooltip"] = hint.tooltip;
  }
  return json;
}

Json contextsCommand(const Document &document, const std::string &title, uint32_t line) {
  return commandJson(title, "heatlens.showContexts", {{"uri", document.uri}, {"line", line - 1}});
}

std::vector<Lens> lensesOfCode(const Document &document) {
  std::vector<Lens> lenses;
  addPortLenses(document, lenses);
  addEvictionLenses(document, lenses);
  return lenses;
}

Json codeLenses(const Document &document) {
  Json json = Json::array();
  if (!document.folder() || !document.folder()->options().codeLens)
    return json;
  if (const Tracked<FileHeat> &heat = document.heat())
    for (const FunctionHeat &function : heat->functions)
      if (const uint32_t line = heat.lines->placeOf(function.line);
          function.totals.inclusive > 0 &&
          (heat.lines->currentOf(function.line) || heat.lines->replacementOf(function.line)))
        json.push_back(
            {{"range", rangeJson(line)},
             {"command", contextsCommand(document, captionOf(function, heat->snapshot), line)}});
  for (const Lens &lens : lensesOfCode(document))
    if (!lens.isOnlyAction)
      json.push_back({{"range", rangeJson(lens.line)}, {"command", lens.command}});
  return json;
}

// Some editors have no lenses and no links in hovers.
Json codeActions(const Document &document, uint32_t number) {
  Json actions = Json::array();
  const auto add = [&](const Json &command) {
    actions.push_back({{"title", command["title"]}, {"command", command}});
  };
  const Tracked<FileHeat> &heat = document.heat();
  if (const FunctionHeat *function = functionAt(document, number);
      function && function->totals.inclusive > 0)
    add(contextsCommand(document, "Calling contexts: " + captionOf(*function, heat->snapshot),
                        number));
  for (Lens &lens : lensesOfCode(document))
    if (lens.line <= number && number <= lens.endLine) {
      lens.command["arguments"][0]["line"] = number - 1;
      add(lens.command);
    }
  if (const LineHeat *line = lineAt(document, number); line && line->contexts.size() > 1) {
    const std::vector<Context> contexts = line->contexts.hottest();
    for (size_t which = 0; which < contexts.size(); ++which)
      add(commandJson("Pin " + summarize(*heat->snapshot.index, line->contexts, contexts, which),
                      "heatlens.pinContext", pinArgument(document, contexts[which])));
  }
  if (heat && !heat->snapshot.pin.steps.empty())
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
      server.withDocument(
          [&server](Document &document, const Json &params, Reply reply) {
            reply(inlayHints(document, params.at("range"), server.client.encoding()));
          },
          "/workspace/inlayHint/refreshSupport"));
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
