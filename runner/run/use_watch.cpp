#include "runner/run/use_watch.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>

namespace heatlens {

UseWatch::UseWatch(int file, Use use) : events_(::inotify_init1(IN_CLOEXEC)) {
  struct stat status = {};
  const uint32_t firstUse = IN_ONESHOT | (use == Use::Reading ? IN_ACCESS : IN_MODIFY);
  if (::fstat(file, &status) != 0 || S_ISSOCK(status.st_mode) ||
      ::inotify_add_watch(events_.get(), text("/proc/self/fd/{0}", file).c_str(), firstUse) < 0)
    events_.close();
}

std::optional<bool> UseWatch::wasUsed() const {
  pollfd event = {events_.get(), POLLIN};
  return events_ ? std::optional(::poll(&event, 1, 0) > 0) : std::nullopt;
}

} // namespace heatlens
