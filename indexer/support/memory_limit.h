#pragma once

#include <llvm/ADT/StringRef.h>

namespace heatlens {

/// The machine's memory in bytes, or less in a cgroup with a limit, as in a container.
uint64_t usableMemory();

/// The lowest limit of a process's cgroups and of those above them. `membership` is the text of
/// /proc/PID/cgroup, and `root` is where cgroups are mounted. UINT64_MAX if there is none.
uint64_t cgroupMemoryLimit(llvm::StringRef membership, llvm::StringRef root);

} // namespace heatlens
