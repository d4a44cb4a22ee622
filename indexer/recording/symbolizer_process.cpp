#include "indexer/recording/symbolizer_process.h"

#include "indexer/support/archive.h"
#include "indexer/support/files.h"
#include "indexer/support/worker.h"

#include <sys/file.h>

namespace heatlens {

SymbolizerProcess::SymbolizerProcess(const Build &build, const std::vector<StackAddress> &likely) {
  likely_.append(packed(likely));
  output_ = std::async(std::launch::async, [this, build] {
    return runWorker({"symbolize", build.program, build.debug, likely_.temporaryPath(),
                      request_.temporaryPath()},
                     ownProgress_);
  });
}

Symbolized SymbolizerProcess::symbolize(const std::vector<StackAddress> &addresses,
                                        const Progress &progress) {
  request_.append(packed(addresses));
  // An output file is locked from the start, and the worker waits for that lock.
  ::flock(request_.descriptor(), LOCK_UN);
  while (output_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
    progress.stopIfCancelled();
  return unpacked<Symbolized>(output_.get());
}

Symbolized serveSymbolizer(const Build &build, const std::string &likelyPath,
                           const std::string &requestPath) {
  using Addresses = std::vector<StackAddress>;
  return symbolize(build, unpacked<Addresses>(readFile(likelyPath)), [&] {
    ::flock(InputFile(requestPath).descriptor(), LOCK_SH);
    return unpacked<Addresses>(readFile(requestPath));
  });
}

} // namespace heatlens
