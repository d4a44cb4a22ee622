#pragma once

#include "queries/trying/laboratory.h"

namespace heatlens {

/// The same change for the user's own tree. What it needs is kept under `folder`.
Improvement handOver(const Prepared &winner, const Laboratory &laboratory,
                     const std::string &folder);

} // namespace heatlens
