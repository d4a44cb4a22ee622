#include "lsp/features/features.h"
#include "present/markdown.h"

namespace heatlens {
namespace {

Page hoverAt(const Document &document, CurrentLine line, llvm::StringRef word) {
  Page out;
  const auto &heat = document.heat();
  if (const auto profiled = heat ? heat.lines.originalOf(line) : std::nullopt)
    heat->explain(*profiled, word, out);
  else if (heat)
    heat->explainNewLine(heat.lines.originalNear(line), document.staleLines().contains(line), out);
  for (const TrackedNotes &notes : document.code.results())
    if (const auto compiled = notes.lines.originalOf(line);
        compiled && stillHolds(notes->basisOf(*compiled), notes.lines))
      notes->explain(*compiled, word, out);

  if (document.isLoading() && !heat)
    out.paragraph("heatlens is still reading the profile and this file.");
  else if (document.isLoading() && !out.empty())
    out.paragraph("Still looking for other functions of the same name.");
  if (heat && !out.empty())
    heat->addFootnote(out);
  return out;
}

} // namespace

void addHover(Server &server) {
  server.rpc.onRequest(
      "textDocument/hover",
      server.withDocument([&server](Document &document, const Json &params, Reply reply) {
        const Json &position = params.at("position");
        const CurrentLine line = lineOf(position);
        const Page page =
            hoverAt(document, line, document.text.wordAt(position, server.client.encoding()));
        if (page.empty())
          return reply(nullptr);
        MarkdownOptions options = {server.client.readsMarkdown()};
        if (server.client.followsCommandLinks())
          options.argumentOf = [&](const Command &command) {
            return document.argumentOf(command, line);
          };
        reply({{"contents",
                {{"kind", options.hasMarkup ? "markdown" : "plaintext"},
                 {"value", markdownOf(page, options)}}}});
      }));
}

} // namespace heatlens
