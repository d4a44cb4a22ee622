#pragma once

#include "lsp/server/server.h"

namespace heatlens {

/// All of the below.
void addFeatures(Server &server);

/// Each adds the requests and commands of one feature. docs/protocol.md describes them.

void addHover(Server &server);
/// What is drawn on the source: a file's heat, inlay hints, lenses, code actions and diagnostics.
void addAnnotations(Server &server);
/// What is about the whole profile: the status, the hottest code and the flame graph.
void addOverview(Server &server);
void addContexts(Server &server);
void addCallHierarchy(Server &server);
void addReaggregation(Server &server);
void addInstructionTable(Server &server);
void addEvictions(Server &server);
void addFields(Server &server);
void addTrials(Server &server);

} // namespace heatlens
