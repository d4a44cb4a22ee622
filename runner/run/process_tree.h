#pragma once

#include <llvm/ADT/StringRef.h>

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

/// What /proc tells about other processes. Any of them may be gone by the time of the answer.
namespace heatlens {

struct ThreadId {
  pid_t process = 0;
  pid_t thread = 0;
};

/// The threads of a process and of all its descendants.
std::vector<ThreadId> threadsUnder(pid_t process);
/// Without the process itself.
std::vector<pid_t> descendantsOf(pid_t process);

/// A file of the thread's folder, such as "comm". Empty if the thread is gone.
std::string threadFile(pid_t thread, llvm::StringRef name);
std::string nameOfThread(pid_t thread);

/// A thread's file "status".
class ThreadStatus {
public:
  explicit ThreadStatus(pid_t thread) : content_(threadFile(thread, "status")) {}

  /// 'R' if it runs or is ready to, 'Z' if it has ended. 0 if it is gone.
  char state() const { return field("State").empty() ? '\0' : field("State").front(); }
  /// The first number of a field such as "Tgid". 0 if there is none.
  uint64_t number(llvm::StringRef name, unsigned radix = 10) const;

  /// The thread's id as it sees that itself.
  pid_t innermostId() const;

  bool blocks(int signal) const { return hasSignal("SigBlk", signal); }
  bool ignores(int signal) const { return hasSignal("SigIgn", signal); }
  bool catches(int signal) const { return hasSignal("SigCgt", signal); }

private:
  llvm::StringRef field(llvm::StringRef name) const;
  bool hasSignal(llvm::StringRef set, int signal) const {
    return number(set, 16) >> (signal - 1) & 1;
  }

  const std::string content_;
};

/// Whether none of its threads is left.
bool hasEnded(pid_t process);
/// Of all its threads, in user code and in the kernel. 0 if it is gone.
std::chrono::nanoseconds cpuTimeOf(pid_t process);

} // namespace heatlens
