#include "runner/run/process_tree.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace heatlens {

std::string threadFile(pid_t thread, llvm::StringRef name) {
  return readKernelFile(text("/proc/{0}/task/{0}/{1}", thread, name));
}

std::string nameOfThread(pid_t thread) {
  return llvm::StringRef(threadFile(thread, "comm")).rtrim('\n').str();
}

std::vector<ThreadId> threadsUnder(pid_t process) {
  std::vector<ThreadId> threads;
  std::vector<pid_t> processes = {process};
  for (size_t next = 0; next < processes.size(); ++next) {
    std::error_code error;
    for (std::filesystem::directory_iterator task(text("/proc/{0}/task", processes[next]), error),
         end;
         !error && task != end; task.increment(error)) {
      threads.push_back({processes[next], std::stoi(task->path().filename())});
      const std::string children = readKernelFile(task->path() / "children");
      for (const llvm::StringRef word : llvm::split(children, ' '))
        if (pid_t child = 0; !word.getAsInteger(10, child))
          processes.push_back(child);
    }
  }
  return threads;
}

std::vector<pid_t> descendantsOf(pid_t process) {
  std::vector<pid_t> descendants;
  for (const ThreadId &id : threadsUnder(process))
    if (id.thread == id.process && id.process != process)
      descendants.push_back(id.process);
  return descendants;
}

llvm::StringRef ThreadStatus::field(llvm::StringRef name) const {
  return llvm::StringRef(content_).split(("\n" + name + ":").str()).second.split('\n').first.trim();
}

uint64_t ThreadStatus::number(llvm::StringRef name, unsigned radix) const {
  uint64_t value = 0;
  return llvm::getToken(field(name)).first.getAsInteger(radix, value) ? 0 : value;
}

pid_t ThreadStatus::innermostId() const {
  const llvm::StringRef ids = field("NSpid");
  pid_t id = 0;
  return ids.substr(ids.rfind('\t') + 1).getAsInteger(10, id) ? pid_t(number("Pid")) : id;
}

bool hasEnded(pid_t process) {
  const ThreadStatus status(process);
  return status.state() == 0 || (status.state() == 'Z' && status.number("Threads") == 1);
}

std::chrono::nanoseconds cpuTimeOf(pid_t process) {
  clockid_t clock = 0;
  timespec time = {};
  if (::clock_getcpuclockid(process, &clock) == 0)
    ::clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

} // namespace heatlens
