#pragma once

#include "indexer/support/descriptor.h"

namespace heatlens {

/// Notices whether a program uses one of the standard files that it shares with heatlens, without
/// standing between the two.
class UseWatch {
public:
  enum class Use { Reading, Writing };

  UseWatch(int file, Use use);

  /// Since the watch began. Empty where the kernel does not tell, as for a socket.
  std::optional<bool> wasUsed() const;

private:
  Descriptor events_;
};

} // namespace heatlens
