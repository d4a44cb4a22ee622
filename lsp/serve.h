#pragma once

#include "queries/loading.h"
#include "rpc/endpoint.h"

namespace heatlens {

/// Runs the language server, and returns its exit status. The client's settings override `flags`.
int serve(const Endpoint &endpoint, const Settings &flags);

} // namespace heatlens
