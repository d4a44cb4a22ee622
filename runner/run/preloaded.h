#pragma once

#include "indexer/support/descriptor.h"

namespace heatlens {

/// "NAME=VALUE", followed by the list that heatlens has in that variable.
std::string withUsersList(const char *variable, llvm::StringRef value);

/// One of heatlens's libraries in preload/. It can be loaded for as long as this exists.
class Preloaded {
public:
  /// Throws if the installation lacks it.
  explicit Preloaded(llvm::StringRef pathInPrefix);

  /// For a program's environment.
  std::string variable() const;

private:
  std::string path_;
  Descriptor file_;
};

} // namespace heatlens
