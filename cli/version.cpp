#include "cli/version.h"

#include "commit.h"
#include "indexer/support/error.h"
#include "indexer/support/version.h"

#include <llvm-c/Core.h>

namespace heatlens {

std::string versionLine() {
  // Of the library that is loaded, which may be newer than that of the build.
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  return text("heatlens {0} (commit {1}, LLVM {2}.{3}.{4})", releaseVersion(), HEATLENS_COMMIT,
              major, minor, patch);
}

} // namespace heatlens
