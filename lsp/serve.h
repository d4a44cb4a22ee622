#pragma once

#include "lsp/transport/endpoint.h"
#include "providers/project/settings.h"

namespace heatlens {

/// Runs the language server, and returns its exit status. The client's settings override `flags`.
int serve(const Endpoint &endpoint, const Settings &flags);

} // namespace heatlens
