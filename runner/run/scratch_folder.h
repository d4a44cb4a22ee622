#pragma once

#include "indexer/support/descriptor.h"

namespace heatlens {

/// A temporary folder, which goes with all that it holds. It is locked while it is in use, so one
/// that is not locked was left by a killed heatlens, and the next one removes it.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string &path() const { return path_; }

private:
  std::string path_;
  Descriptor lock_;
};

} // namespace heatlens
