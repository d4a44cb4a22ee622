#include "lsp/features/features.h"
#include "lsp/features/markup.h"

namespace heatlens {
namespace {

Prose hoverAt(const Document &document, CurrentLine line, llvm::StringRef word) {
  Prose out;
  const auto &heat = document.heat();
  if (const auto profiled = heat ? heat.lines.originalOf(line) : std::nullopt)
    heat->explain(*profiled, word, out);
  else if (heat)
    heat->explainNewLine(heat.lines.originalNear(line), document.staleLines().contains(line), out);
  for (const TrackedNotes &notes : document.code.results())
    if (const auto compiled = notes.lines.originalOf(line))
      notes->explain(*compiled, word, out);

  if (document.isLoading() && !heat)
    out.paragraph().plain("heatlens is still reading the profile and this file.");
  else if (document.isLoading() && !out.empty())
    out.paragraph().plain("Still looking for other functions of the same name.");
  if (heat && !out.empty())
    heat->addFootnote(out);
  return out;
}

} // namespace

void addHover(Server &server) {
  server.rpc.onRequest("textDocument/hover", server.withDocument([&server](Document &document,
                                                                           const Json &params,
                                                                           Reply reply) {
    const Json &position = params.at("position");
    const CurrentLine line = lineOf(position);
    const Prose prose =
        hoverAt(document, line, document.text.wordAt(position, server.client.encoding()));
    const auto argumentOf = [&](const Command &command) {
      return document.argumentOf(command, line);
    };
    reply(prose.empty() ? Json() : Json{{"contents", markupOf(prose, server.client, argumentOf)}});
  }));
}

} // namespace heatlens
