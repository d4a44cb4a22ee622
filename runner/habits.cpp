#include "runner/habits.h"

#include "runner/process_tree.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace heatlens {
namespace {

llvm::StringRef valueAfter(llvm::StringRef content, llvm::StringRef key) {
  return llvm::getToken(content.split(key).second).first;
}

} // namespace

void Habits::look() {
  const std::string status = readProcFile(folder_ + "/status");
  ++looks_;
  asleep_ += llvm::is_contained({"S", "D"}, valueAfter(status, "\nState:"));
  const std::string id = folder_.substr(folder_.rfind('/'));
  if (const llvm::StringRef threads = valueAfter(status, "\nThreads:");
      !threads.empty() && threads != "1")
    obstacle_ = "has several threads";
  else if (!readProcFile(folder_ + "/task" + id + "/children").empty())
    obstacle_ = "starts other processes";
  else if (obstacle_.empty())
    lookAtFiles();
}

void Habits::lookAtFiles() {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator file(folder_ + "/fd", error), end; !error && file != end;
       file.increment(error)) {
    std::error_code gone;
    const std::string number = file->path().filename();
    const std::string target = fs::read_symlink(file->path(), gone);
    // What heatlens was started with is passed on to it.
    if (gone || std::stoi(number) <= 2 ||
        fs::read_symlink("/proc/self/fd/" + number, gone) == target)
      continue;
    if (target.starts_with("socket:"))
      obstacle_ = "uses a socket";
    else if (const fs::file_status link = file->symlink_status(gone);
             !gone && target.starts_with('/') && !target.starts_with("/dev/null") &&
             (link.permissions() & fs::perms::owner_write) != fs::perms::none)
      obstacle_ = "writes files";
  }
}

void Habits::lookLast(uint64_t printed) {
  const std::string counters = readProcFile(folder_ + "/io");
  if (uint64_t written = 0; obstacle_.empty() &&
                            !valueAfter(counters, "wchar:").getAsInteger(10, written) &&
                            written > printed)
    obstacle_ = "writes files";
}

std::string Habits::obstacle() const {
  // CPU time would not show a longer wait.
  const bool waits = asleep_ > 3 && asleep_ > looks_ / 20;
  return obstacle_.empty() && waits ? "spends time waiting" : obstacle_;
}

} // namespace heatlens
