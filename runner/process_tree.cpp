#include "runner/process_tree.h"

#include "indexer/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace heatlens {

std::string readProcFile(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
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
      const std::string children = readProcFile(task->path() / "children");
      for (const llvm::StringRef word : llvm::split(children, ' '))
        if (pid_t child = 0; !word.getAsInteger(10, child))
          processes.push_back(child);
    }
  }
  return threads;
}

char stateOf(ThreadId id) {
  const std::string status = readProcFile(text("/proc/{0}/task/{1}/stat", id.process, id.thread));
  const size_t nameEnd = status.rfind(") ");
  return nameEnd == std::string::npos ? 0 : status[nameEnd + 2];
}

} // namespace heatlens
