#include "indexer/support/version.h"

namespace heatlens {

std::string releaseVersion() { return HEATLENS_VERSION; }

} // namespace heatlens
