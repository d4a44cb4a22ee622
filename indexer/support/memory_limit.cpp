#include "indexer/support/memory_limit.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <unistd.h>

namespace heatlens {

uint64_t usableMemory() {
  const uint64_t machine = uint64_t(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  return std::min(machine,
                  cgroupMemoryLimit(readKernelFile("/proc/self/cgroup"), "/sys/fs/cgroup"));
}

uint64_t cgroupMemoryLimit(llvm::StringRef membership, llvm::StringRef root) {
  uint64_t lowest = UINT64_MAX;
  // A line is "0::/path" in version 2, and "4:memory:/path" in version 1.
  for (const llvm::StringRef line : splitLines(membership)) {
    const auto [controller, path] = line.split(':').second.split(':');
    if (!controller.empty() && controller != "memory")
      continue;
    for (llvm::StringRef group = path; !group.empty();
         group = llvm::sys::path::parent_path(group)) {
      const std::string content = readKernelFile(
          controller.empty() ? text("{0}{1}/memory.max", root, group)
                             : text("{0}/memory{1}/memory.limit_in_bytes", root, group));
      if (uint64_t limit = 0; llvm::to_integer(llvm::StringRef(content).trim(), limit))
        lowest = std::min(lowest, limit);
    }
  }
  return lowest;
}

} // namespace heatlens
