#include "runner/tracing/perf_event.h"

#include "indexer/support/files.h"
#include "runner/run/process_tree.h"

#include <sys/syscall.h>

namespace heatlens {

Descriptor openEvent(perf_event_attr attribute, pid_t thread, int cpu) {
  attribute.size = sizeof attribute;
  return Descriptor(
      int(::syscall(SYS_perf_event_open, &attribute, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

perf_event_attr userClockEvent() {
  constexpr uint64_t millisecond = 1'000'000;
  perf_event_attr attribute = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
  attribute.sample_period = millisecond;
  attribute.disabled = true;
  attribute.exclude_kernel = true;
  attribute.exclude_hv = true;
  return attribute;
}

std::string refusalOfEvents() {
  if (openEvent(userClockEvent(), 0, -1))
    return "";
  const int error = errno;
  // At 2, the kernel lets users sample their own code. Debian and Ubuntu have higher levels.
  constexpr int permissive = 2;
  const std::string setting = readKernelFile("/proc/sys/kernel/perf_event_paranoid");
  if (int level = 0; error == EACCES && llvm::to_integer(llvm::StringRef(setting).trim(), level) &&
                     level > permissive)
    return text("kernel.perf_event_paranoid is {0}; 'sudo sysctl kernel.perf_event_paranoid={1}' "
                "allows perf_event.",
                level, permissive);
  if (setting.empty())
    return "This kernel has no perf_event.";
  if (ThreadStatus(::getpid()).number("Seccomp") != 0)
    return "A seccomp filter forbids perf_event; a Docker container needs --cap-add PERFMON.";
  return text("The kernel or a security module such as SELinux refuses perf_event: {0}.",
              llvm::sys::StrError(error));
}

} // namespace heatlens
