#include "lsp/features/features.h"
#include "lsp/features/trials.h"
#include "present/captions.h"
#include "present/change_wording.h"
#include "present/metric_words.h"

namespace heatlens {
namespace {

using enum AnnotationKind;

Json lineHeatJson(const LineHeat &line, const ProfileInfo &info) {
  const uint64_t count = line.count.value_or(0);
  Json json;
  json["count"] = count;
  json["label"] = shortLabel(count, info.metric);
  json["temperature"] = nameOf(temperatureOf(line.cost.total, info));
  json["cost"] = line.cost.total;
  json["level"] = std::max<int>(line.isSampled(), levelOf(line.cost.total, info));
  if (line.callSamples)
    json["callShare"] = info.shareOf(line.callSamples);
  return json;
}

Json markJson(const Mark &mark) {
  Json json;
  json["level"] = mark.level;
  if (mark.trend != Trend::Steady)
    json["trend"] = nameOf(mark.trend);
  for (const auto &[key, label] : {std::pair("change", &mark.change),
                                   {"count", &mark.count},
                                   {"calls", &mark.calls},
                                   {"waits", &mark.waits}})
    if (!label->empty())
      json[key] = *label;
  return json;
}

Json fileHeatJson(const Document &document) {
  Json json = {{"version", document.version},
               {"state", document.isLoading() ? "loading" : "ready"},
               {"problems", document.problems()}};
  for (const char *list : {"lines", "marks", "staleLines", "functions", "changes"})
    json[list] = Json::array();
  const auto &notes = document.heat();
  if (!notes)
    return json;

  const auto add = [&](const char *list, ProfiledLine line, Json entry) {
    if (const std::optional<CurrentLine> current = notes.lines.currentOf(line)) {
      entry["line"] = lineJson(*current);
      json[list].push_back(std::move(entry));
    }
  };
  const ProfileIndex &index = *notes->heat->snapshot.index;
  for (const auto &[number, line] : notes->heat->lines)
    if (line.count || line.isSampled() || index.metric().isAdditive())
      add("lines", ProfiledLine(number), lineHeatJson(line, index.info()));
  for (const auto &[line, mark] : notes->marks)
    add("marks", line, markJson(mark));
  for (const auto &[number, change] : notes->changes) {
    Json entry = changeJson(change, index.info());
    // Clients colour a line by this.
    entry["significant"] = change.trend != Trend::Steady;
    add("changes", ProfiledLine(number), std::move(entry));
  }
  for (const CurrentLine line : document.staleLines())
    json["staleLines"].push_back(lineJson(line));
  for (const FunctionHeat &function : notes->heat->functions)
    json["functions"]
        .emplace_back(costJson(index, {function.names.front(), function.totals}))
        .update({{"line", lineJson(notes.lines.placeOf(ProfiledLine(function.line)))},
                 {"endLine", lineJson(notes.lines.placeOf(ProfiledLine(function.endLine)))},
                 {"state", nameOf(function.state)}});
  return json;
}

Json inlayHints(const Document &document, const Json &range, Encoding encoding) {
  const CurrentLine first = lineOf(range.at("start"));
  const CurrentLine last =
      std::min(lineOf(range.at("end")), CurrentLine(document.text.lineCount()));
  const auto isShown = [&](CurrentLine line) { return first <= line && line <= last; };
  std::vector<PlacedAnnotation> hints;
  if (const auto &heat = document.heat(); heat && document.folder()->options().inlayHints) {
    for (const auto &[profiled, mark] : heat->marks)
      for (const std::string *label : {&mark.count, &mark.waits})
        if (const auto line = heat.lines.currentOf(profiled);
            line && isShown(*line) && !label->empty())
          hints.push_back({Hint, *line, *label});
    for (const CurrentLine line : document.staleLines())
      if (isShown(line))
        hints.push_back({Hint, line, "stale"});
  }
  llvm::append_range(hints, document.annotations([&](AnnotationKind kind, CurrentLine line) {
    return kind == Hint && isShown(line);
  }));
  std::ranges::stable_sort(hints, {}, &PlacedAnnotation::line);

  Json json = Json::array();
  for (const auto &[at, hint] : llvm::enumerate(hints)) {
    // Some editors put the padding of both hints before the first.
    const bool followsAnother = at > 0 && hints[at - 1].line == hint.line;
    json.push_back({{"position", document.text.endOfLine(uint32_t(hint.line), encoding)},
                    {"label", followsAnother ? " " + hint.label : hint.label},
                    {"paddingLeft", !followsAnother}});
    if (!hint.details.empty())
      json.back()["tooltip"] = hint.details;
  }
  return json;
}

Json codeLenses(const Document &document) {
  Json json = Json::array();
  if (!document.folder() || !document.folder()->options().codeLens)
    return json;
  for (const PlacedAnnotation &lens :
       document.annotations([](AnnotationKind kind, CurrentLine) { return kind == Lens; }))
    json.push_back({{"range", rangeJson(lens.line)},
                    {"command", commandJson(lens.label, lens.command.name,
                                            document.argumentOf(lens.command, lens.line))}});
  return json;
}

// VS Code puts off each refresh of lenses by as long as the last answers took, and shows the old
// ones meanwhile. So a client that can be asked to refresh never waits for the heat.
void answerLenses(Server &server, const Json &params, const Reply &reply) {
  const auto answer = [reply](Document &document) { reply(codeLenses(document)); };
  server.workspace.withDocument(params, reply, [=, &server](Document &document) {
    document.lookedAt();
    if (server.client.supports("/workspace/codeLens/refreshSupport"))
      answer(document);
    else
      document.whenReady(reply, answer);
  });
}

Json editJson(const Document &document, const PlacedAnnotation &offer) {
  Json edits = Json::array();
  for (const auto &[line, column, inserted] : offer.insertions) {
    const Json position = {{"line", lineJson(CurrentLine(line))}, {"character", column}};
    edits.push_back({{"range", {{"start", position}, {"end", position}}}, {"newText", inserted}});
  }
  return {{"title", offer.label},
          {"kind", "quickfix"},
          {"edit", {{"changes", {{document.uri, edits}}}}}};
}

// Some editors have no lenses and no links in hovers.
Json codeActions(const Document &document, CurrentLine asked) {
  Json actions = Json::array();
  const auto add = [&](const std::string &title, const Command &command) {
    actions.push_back(
        {{"title", title},
         {"command", commandJson(title, command.name, document.argumentOf(command, asked))}});
  };
  const std::vector<PlacedAnnotation> offers =
      document.annotations([&](AnnotationKind kind, CurrentLine line) {
        return (kind == Lens || kind == Action) && line <= asked;
      });
  // A command goes to the innermost function at its line, so that of an outer one is left out.
  const auto isShadowed = [&](const PlacedAnnotation &outer) {
    return llvm::any_of(offers, [&](const PlacedAnnotation &inner) {
      return inner.line > outer.line && inner.endLine >= asked &&
             inner.command.name == outer.command.name && inner.endLine > inner.line;
    });
  };
  for (const PlacedAnnotation &offer : offers)
    if (asked <= offer.endLine && !offer.insertions.empty())
      actions.push_back(editJson(document, offer));
    else if (asked <= offer.endLine && !isShadowed(offer))
      add(offer.details.empty() ? offer.label : offer.details, offer.command);
  if (const auto &heat = document.heat())
    for (const auto &[title, command] :
         heat->pinActionsAt(heat.lines.originalOf(asked).value_or(ProfiledLine())))
      add(title, command);
  return actions;
}

/// A client may ask for some kinds only, as on saving.
Json ofWantedKinds(const Json &actions, const Json &only) {
  Json wanted = Json::array();
  for (const Json &action : actions)
    if (!only.is_array() ||
        (action.contains("kind") && std::count(only.begin(), only.end(), action["kind"])))
      wanted.push_back(action);
  return wanted;
}

void answerCodeActions(Server &server, Document &document, const Json &params, const Reply &reply) {
  const CurrentLine line = lineOf(params.at("range").at("start"));
  server.tasks.answer(reply, "",
                      [actions = codeActions(document, line), uri = document.uri,
                       path = document.path, line,
                       only = valueOr(valueOr(params, "context", Json::object()), "only", Json()),
                       edits = server.workspace.currentLines()](const Progress &) {
                        Json all = Json::array();
                        addTrialActions(uri, path, line, *edits, all);
                        all.insert(all.end(), actions.begin(), actions.end());
                        return ofWantedKinds(all, only);
                      });
}

Json diagnostics(const Document &document, Encoding encoding) {
  constexpr int hintSeverity = 4;
  Json list = Json::array();
  if (document.version.is_null())
    return list;
  for (const PlacedAnnotation &note :
       document.annotations([](AnnotationKind kind, CurrentLine) { return kind == Diagnostic; })) {
    Json &json = list.emplace_back(Json{
        {"range", document.text.rangeOfWord(uint32_t(note.line), note.word, note.column, encoding)},
        {"severity", hintSeverity},
        {"source", "heatlens"},
        {"code", note.details},
        {"message", note.label}});
    for (const RelatedPlace &place : note.related)
      json["relatedInformation"].push_back(
          {{"location",
            {{"uri", place.path.empty() ? document.uri : document.folder()->uris().of(place.path)},
             {"range", rangeJson(CurrentLine(place.line))}}},
           {"message", place.label}});
  }
  return list;
}

} // namespace

void addAnnotations(Server &server) {
  // The server never runs the user's program. An editor that can takes this command over.
  server.onCommand("heatlens.measureLoops", [&server](const Json &, const Reply &reply) {
    server.client.show(Problem::Severity::Info,
                       "To measure why loops are slow, run: heatlens record --counts -- PROGRAM");
    reply(nullptr);
  });
  server.rpc.onRequest("heatlens/fileHeat", [&server](const Json &params, Reply reply) {
    server.workspace.withDocument(params, reply, [reply](Document &document) {
      document.lookedAt();
      reply(fileHeatJson(document));
    });
  });
  server.workspace.onCodeNotes =
      [&server, published = std::map<std::string, Json>()](const Document &document) mutable {
        const Json list = diagnostics(document, server.client.encoding());
        Json &last = published.try_emplace(document.uri, Json::array()).first->second;
        if (list != last)
          server.rpc.notify("textDocument/publishDiagnostics",
                            {{"uri", document.uri}, {"diagnostics", list}});
        last = list;
        if (list.empty())
          published.erase(document.uri);
      };
  server.rpc.onRequest(
      "textDocument/inlayHint",
      server.withDocument(
          [&server](Document &document, const Json &params, Reply reply) {
            reply(inlayHints(document, params.at("range"), server.client.encoding()));
          },
          "/workspace/inlayHint/refreshSupport"));
  server.rpc.onRequest("textDocument/codeLens", std::bind_front(answerLenses, std::ref(server)));
  server.rpc.onRequest("textDocument/codeAction",
                       server.withDocument(std::bind_front(answerCodeActions, std::ref(server))));
}

} // namespace heatlens
