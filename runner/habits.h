#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace heatlens {

/// Watches a process through /proc, for what would go wrong if two copies of it shared one core.
class Habits {
public:
  explicit Habits(pid_t process) : folder_("/proc/" + std::to_string(process)) {}

  /// To be called often while it runs.
  void look();
  /// Before it is waited for. `printed` is how many bytes it wrote to its output and errors.
  void lookLast(uint64_t printed);

  /// "has several threads", or "" if there is none.
  std::string obstacle() const;

private:
  void lookAtFiles();

  const std::string folder_;
  std::string obstacle_;
  unsigned looks_ = 0;
  unsigned asleep_ = 0;
};

} // namespace heatlens
