#include "runner/run/scheduling.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace heatlens {

void askForShortTurns() {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t nanoseconds, deadline, period;
  } request = {sizeof request, SCHED_OTHER, 0, ::getpriority(PRIO_PROCESS, 0), 0, 100'000};
  ::syscall(SYS_sched_setattr, 0, &request, 0);
}

} // namespace heatlens
