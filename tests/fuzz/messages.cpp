#include "indexer/jobs/worker.h"
#include "lsp/features/features.h"
#include "tests/support/manual_loop.h"

using namespace heatlens;

// Each line is a message. One that starts with '!' is sent without framing.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef input(reinterpret_cast<const char *>(data), size);
  setWorkerExecutable("/bin/false");
  ManualLoop loop;
  Server server(loop, {});
  addFeatures(server);
  // No job runs, so a fuzzed path is never searched or written.
  for (llvm::StringRef line : llvm::split(input, '\n'))
    server.rpc.receive(line.consume_front("!") ? line.str() + "\r\n" : framed(line));
  return 0;
}
