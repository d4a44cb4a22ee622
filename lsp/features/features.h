#pragma once

#include "lsp/features/markup.h"
#include "lsp/server.h"

namespace heatlens {

/// Each adds the requests and commands of one feature. docs/protocol.md describes them.

void addHover(Server &server);
/// What is drawn on the source: a file's heat, inlay hints, lenses and code actions.
void addAnnotations(Server &server);
/// What is about the whole profile: the status, the hottest code and the flame graph.
void addOverview(Server &server);
void addContexts(Server &server);
void addCallHierarchy(Server &server);
void addReaggregation(Server &server);
void addInstructionTable(Server &server);
void addEvictions(Server &server);

struct Hint {
  uint32_t line = 0;
  std::string label;
  std::string tooltip;
};

/// It is also a code action, on the lines up to `endLine`, since some editors have no lenses.
struct Lens {
  uint32_t line = 0;
  uint32_t endLine = 0;
  Json command;
  bool isOnlyAction = false;
};

// What ports and evictions add to hovers, hints and lenses.
void writeInstructions(const Document &document, uint32_t line, Markup &out);
void writeEvictions(const Document &document, uint32_t line, llvm::StringRef word, Markup &out);
void addPortHints(const Document &document, uint32_t first, uint32_t last,
                  std::vector<Hint> &hints);
void addEvictionHints(const Document &document, uint32_t first, uint32_t last,
                      std::vector<Hint> &hints);
void addPortLenses(const Document &document, std::vector<Lens> &lenses);
void addEvictionLenses(const Document &document, std::vector<Lens> &lenses);

// These take lines as the document has them now, and give null where there is no heat.
const LineHeat *lineAt(const Document &document, uint32_t line);
const FunctionHeat *functionAt(const Document &document, uint32_t line);
/// The current lines that took the place of sampled ones.
std::set<uint32_t> staleLines(const Document &document);

/// The argument of heatlens.pinContext for a whole context.
Json pinArgument(const Document &document, const Context &context);

} // namespace heatlens
