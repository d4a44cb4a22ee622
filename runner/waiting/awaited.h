#pragma once

#include "indexer/profile/waiting.h"
#include "runner/tracing/memory_copy.h"
#include "runner/waiting/thread_probe.h"

namespace heatlens {

/// What a blocked thread waits for, as far as its system call and glibc's structs tell.
struct Awaited {
  WaitKind kind = WaitKind::Other;
  /// The address of its futex, or 0.
  uint64_t futex = 0;
  /// The thread that holds it up, by the id that the process knows, or 0. While the kind is Other,
  /// that only holds if the wait turns out to be for a lock.
  pid_t holder = 0;
};

/// `isOtherThread` tells whether a number is the id of another thread of the process.
Awaited awaitedBy(const BlockedCall &call, MemoryCopy &memory,
                  llvm::function_ref<bool(pid_t)> isOtherThread);

} // namespace heatlens
