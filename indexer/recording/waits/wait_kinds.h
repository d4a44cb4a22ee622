#pragma once

#include "indexer/profile/waiting.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

/// What a thread waited for, and whether that held anything up.
namespace heatlens {

/// `seen` is what its system call tells, and `functions` are those of the kernel and of libraries
/// under the user's code, the innermost first.
WaitKind kindOfWait(WaitKind seen, llvm::ArrayRef<llvm::StringRef> functions);

/// How a thread waits in one place.
struct WaitHabit {
  WaitKind kind = WaitKind::Other;
  bool isFirstThread = false;
  /// The rest of its process only waits for it to end, so it stands in for the first thread.
  bool isAlone = false;
  /// Its process was seen to listen on a socket.
  bool isInServer = false;
  /// Its process was seen with a connection that it had opened.
  bool isInClient = false;
  /// The user's functions on the stack.
  size_t ownFrames = 0;
  /// The thread, or another with its entry function, was last seen waiting for work here.
  bool isLastPlace = false;
  /// It lived on after the recording.
  bool isLeft = false;
  /// Shares of its life: its longest wait here, and all its time on a core.
  double longest = 0;
  double busy = 0;
  /// Another thread waited for a lock that it held here.
  bool holdsOthersUp = false;
};

/// Whether the thread waits here for work, and not in the middle of some.
bool isIdle(const WaitHabit &habit);

} // namespace heatlens
