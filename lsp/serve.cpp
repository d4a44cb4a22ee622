#include "lsp/serve.h"

#include "lsp/server/server.h"
#include "rpc/connection.h"

#include "lsp/features/features.h"
#include <llvm/ADT/ScopeExit.h>
#include <malloc.h>

namespace heatlens {

int serve(const Endpoint &endpoint, const Settings &flags) {
#ifdef __GLIBC__
  // Each thread would get a heap of its own, and each of those would keep its own peak for good.
  ::mallopt(M_ARENA_MAX, 1);
#endif
  nameInputsAsSettings();
  const std::unique_ptr<Connection> connection = Connection::open(endpoint);
  Server server(*connection, flags, endpoint.clientProcess);
  addFeatures(server);
  const llvm::scope_exit endWork([&] {
    server.tasks.cancelAll();
    connection->joinBackground();
  });
  connection->run([&](llvm::StringRef bytes) { server.rpc.receive(bytes); });
  return server.exitStatus();
}

} // namespace heatlens
