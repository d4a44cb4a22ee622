#pragma once

#include "lsp/client/client.h"
#include "providers/present/prose.h"

namespace heatlens {

/// MarkupContent in Markdown or plain text, whichever the client reads. `argumentOf` completes the
/// argument of a link's command.
Json markupOf(const Prose &prose, const Client &client,
              llvm::function_ref<Json(const Command &)> argumentOf);

} // namespace heatlens
