#include "cli/commands.h"
#include "indexer/jobs/store.h"

#include <filesystem>

namespace heatlens {

void clean(Session &session, const CleanOptions &options) {
  const uint64_t before = store::bytesUsed();
  std::error_code error;
  if (options.all)
    std::filesystem::remove_all(store::directory(), error);
  else
    store::dropUnneeded(store::Dropping::AtOnce);
  if (error)
    fail("{0}: cannot empty the store: {1}", store::directory(), error.message());
  const uint64_t after = std::min(before, store::bytesUsed());
  if (session.wantsJson)
    session.out.json({{"path", store::directory()}, {"bytes", after}, {"freed", before - after}});
  else
    session.out.line(text("Freed {0}. The store in {1} now holds {2}.", byteSize(before - after),
                          store::directory(), byteSize(after)));
}

} // namespace heatlens
