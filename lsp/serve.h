#pragma once

#include "lsp/transport/endpoint.h"
#include "queries/loading.h"

namespace heatlens {

/// Runs the language server, and returns its exit status. The client's settings override `flags`.
int serve(const Endpoint &endpoint, const Settings &flags);

} // namespace heatlens
