// A thread is only traced for the moment of one sample. In between, signals, forks, exec and job
// control do not involve heatlens at all. If heatlens dies during a visit, the kernel lets the
// thread go on.
//
// Stopping a thread breaks off a system call that is waiting, as a signal would. The kernel starts
// most of them again. The others, which would fail with EINTR or do only a part, are mended here.
#pragma once

#include "runner/trace/thread_registers.h"

namespace heatlens {

class Visit {
public:
  enum class State { Waiting, Stopped, Over };

  enum class Kinship {
    Child, ///< Its exit is left for heatlens to take as its parent.
    Descendant,
    /// It must outlive heatlens, so no call is finished for it: the registers that this changes
    /// would stay changed if heatlens died meanwhile.
    Attached
  };

  /// Asks the thread to stop.
  Visit(pid_t process, pid_t thread, Kinship kinship);
  Visit(const Visit &) = delete;
  Visit &operator=(const Visit &) = delete;
  /// Lets a stopped thread go on. The kernel frees one that has not stopped yet when heatlens ends.
  ~Visit();

  /// The errno of a refusal, or 0.
  int refusal() const { return refusal_; }
  pid_t process() const { return process_; }
  pid_t thread() const { return thread_; }

  /// Does not wait. It is only Stopped where a trace can start.
  State poll();

private:
  bool isChild() const { return kinship_ == Kinship::Child && thread_ == process_; }
  State onStop(int status);
  /// Returns whether the thread is doing the rest of the call.
  bool finishPartialCall(const ThreadRegisters &registers);
  void endPartialCall(ThreadRegisters registers);
  State leave(int signal);

  const pid_t process_;
  pid_t thread_;
  const Kinship kinship_;
  State state_ = State::Waiting;
  int refusal_ = 0;
  /// As they were after the first part of a call, while the rest is being done.
  std::optional<ThreadRegisters> partial_;
  bool hasEnteredRest_ = false;
};

} // namespace heatlens
