// Each run has a small process of its own, the keeper, which is the program's parent. It stands in
// for the shell and for init: it waits for the program, and reaps the orphans. So "all that the
// program started" is simply the keeper's descendants, and heatlens's own workers are never among
// them.
//
// The keeper is in the program's process group. If it gets a signal, the program has got that too,
// and heatlens must not pass it on a second time.
//
// If heatlens dies, the keeper asks the program to end with SIGTERM.
#pragma once

#include "indexer/support/descriptor.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>

namespace heatlens {

class Keeper {
public:
  struct Report {
    enum class Kind {
      Started,   ///< `value` is the program's process.
      CannotRun, ///< `value` is an errno.
      Signalled, ///< `value` is the signal.
      CaughtUp,  ///< The answer to askToCatchUp().
      Ended,     ///< `value` is the program's status, as wait() gives it.
      AllEnded   ///< No descendant is left. This is the last report.
    };
    Kind kind = Kind::Started;
    int value = 0;
    std::chrono::steady_clock::time_point time;
    /// Of all processes that have ended.
    double cpuSeconds = 0;
  };

  /// `becomeProgram` runs in the program's process, after a fork. It returns only if exec failed.
  /// `outputs` are pipes that the program writes to, or -1. Once this object is gone, the keeper
  /// empties them for as long as a daemon lives, which a broken pipe would kill.
  Keeper(llvm::function_ref<void()> becomeProgram, std::array<int, 2> outputs);
  Keeper(const Keeper &) = delete;
  Keeper &operator=(const Keeper &) = delete;
  ~Keeper();

  pid_t id() const { return id_; }
  /// For poll().
  int reports() const { return reports_.get(); }
  /// The keeper then reports each signal that it has got so far, and after those CaughtUp.
  void askToCatchUp() const;
  /// Waits for the next one. Empty once the keeper has ended.
  std::optional<Report> nextReport();

private:
  pid_t id_ = -1;
  Descriptor reports_;
  /// The keeper sees it close.
  Descriptor lifeline_;
  bool mayLinger_;
};

} // namespace heatlens
