#include "indexer/recording/waits/wait_kinds.h"

#include <llvm/ADT/STLExtras.h>

namespace heatlens {
namespace {

using enum WaitKind;

/// Parts of names. In one name, the first of them decides.
constexpr std::pair<const char *, WaitKind> signs[] = {{"rwlock", Lock},
                                                       {"RwLock", Lock},
                                                       {"rwsem", Lock},
                                                       {"mutex_", Lock},
                                                       {"mutex4lock", Lock},
                                                       {"Mutex4lock", Lock},
                                                       {"lll_lock", Lock},
                                                       {"GOMP_critical", Lock},
                                                       {"omp_set_lock", Lock},
                                                       {"barrier", Barrier},
                                                       {"Barrier", Barrier},
                                                       {"GOMP_", Barrier},
                                                       {"gomp_", Barrier},
                                                       {"libgomp", Barrier},
                                                       {"__kmp", Barrier},
                                                       {"libomp", Barrier},
                                                       {"join", Join},
                                                       {"cond_", Condition},
                                                       {"condition_", Condition},
                                                       {"Condvar", Condition},
                                                       {"sem_", Condition},
                                                       {"atomic", Condition},
                                                       {"park", Condition},
                                                       {"wait4", Join},
                                                       {"waitid", Join},
                                                       {"waitpid", Join},
                                                       {"sleep", Sleep},
                                                       {"epoll", Listening},
                                                       {"ep_poll", Listening},
                                                       {"accept", Listening},
                                                       {"sigwait", Signal},
                                                       {"sigtimedwait", Signal},
                                                       {"sigsuspend", Signal},
                                                       {"pause", Signal},
                                                       {"poll", Poll},
                                                       {"select", Poll},
                                                       {"_read", Io},
                                                       {"_write", Io},
                                                       {"recv", Io},
                                                       {"send", Io},
                                                       {"fsync", Io},
                                                       {"connect", Io},
                                                       {"io_schedule", Io}};

WaitKind kindOfName(llvm::StringRef name) {
  for (const auto &[sign, kind] : signs)
    if (name.contains(sign))
      return kind;
  return Other;
}

} // namespace

WaitKind kindOfWait(WaitKind seen, llvm::ArrayRef<llvm::StringRef> functions) {
  if (seen != Other)
    return seen;
  const auto kinds = llvm::map_range(functions, kindOfName);
  const auto innermost = llvm::find_if(kinds, [](WaitKind kind) { return kind != Other; });
  if (innermost == kinds.end())
    return Other;
  // LLVM's OpenMP and std::barrier build their barriers from conditions.
  return *innermost == Condition && llvm::is_contained(kinds, Barrier) ? Barrier : *innermost;
}

bool isIdle(const WaitHabit &habit) {
  // The entry function, its loop, and the queue's own function.
  constexpr size_t framesOfWorkLoop = 3;
  constexpr double mostBusyForChores = 0.1;
  if (habit.holdsOthersUp)
    return false;
  const bool isInWorkLoop =
      habit.isLastPlace && (habit.ownFrames <= framesOfWorkLoop || habit.longest > 0.5);
  const bool isHelper = !habit.isFirstThread && !habit.isAlone;
  const bool isLibrarysHelper = isHelper && habit.ownFrames == 0;
  // Otherwise an event is an answer that the program needs.
  const bool areEventsWork =
      habit.isInServer || isLibrarysHelper || (!habit.isInClient && (habit.isLeft || isHelper));
  switch (habit.kind) {
  case Signal:
    return true;
  case Listening:
    return areEventsWork;
  case Poll:
    return isInWorkLoop && areEventsWork;
  case Condition:
    return isInWorkLoop && (habit.isLeft || isHelper);
  case Sleep:
    return isInWorkLoop && habit.isLeft && !habit.isFirstThread && habit.busy < mostBusyForChores;
  case Barrier:
  case Other:
    // A runtime's pool, such as OpenMP's, between two jobs.
    return habit.ownFrames == 0 && !habit.isFirstThread;
  default:
    return false;
  }
}

} // namespace heatlens
