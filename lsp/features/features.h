#pragma once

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

// These take lines as the document has them now, and give null where there is no heat.
const LineHeat *lineAt(const Document &document, uint32_t line);
const FunctionHeat *functionAt(const Document &document, uint32_t line);
/// The current lines that took the place of sampled ones.
std::set<uint32_t> staleLines(const Document &document);

/// The argument of heatlens.pinContext for a whole context.
Json pinArgument(const Document &document, const Context &context);

} // namespace heatlens
