#include "runner/run/preloaded.h"

#include "indexer/support/installation.h"

namespace heatlens {

std::string withUsersList(const char *variable, llvm::StringRef value) {
  const llvm::StringRef users = std::getenv(variable);
  return text("{0}={1}{2}{3}", variable, value, users.empty() ? "" : ":", users);
}

Preloaded::Preloaded(llvm::StringRef pathInPrefix)
    : path_(installedFile(pathInPrefix).value_or("")), file_(Descriptor::open(path_, O_RDONLY)) {
  if (!file_)
    fail("{0}: this installation of heatlens does not have it", pathInPrefix);
}

std::string Preloaded::variable() const {
  // The loader splits its list at these, and has no way to quote them.
  const bool isPlain = path_.find_first_of(" :$") == std::string::npos;
  return withUsersList("LD_PRELOAD", isPlain ? path_ : file_.path());
}

} // namespace heatlens
