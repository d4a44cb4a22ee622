// The kernel tells how long a thread waited, and looks at the thread tell where.
//
// Between two looks that found it in the same wait, there is no doubt. The rest of its waiting is
// in the ends of those waits, and in short ones. A short wait that a single look has glimpsed
// stands for those around it that none saw. Going by what is near keeps a phase in which looks come
// late, as on a busy disk, from giving its time to the waits of other phases.
#pragma once

#include "indexer/recording/waits/wait_log.h"

#include <llvm/ADT/ArrayRef.h>

namespace heatlens {

/// These add up to the part of a thread's life that they are of.
struct StateTimes {
  double running = 0;
  double preempted = 0;
  double woken = 0;
  double waiting = 0;

  double queued() const { return preempted + woken; }
};

StateTimes timesOf(llvm::ArrayRef<Balance> balances, TimeSpan span);

struct Account : StateTimes {
  struct Share {
    const SeenWait *wait = nullptr;
    double time = 0;
  };
  /// With `unseen`, they add up to `waiting`.
  std::vector<Share> shares;
  double unseen = 0;
};

Account accountOf(const ThreadLog &thread, TimeSpan span);

llvm::ArrayRef<LoggedSample> samplesIn(const ThreadLog &thread, TimeSpan span);

RunTime timeOfRun(llvm::ArrayRef<ThreadLog> threads, TimeSpan run);

} // namespace heatlens
