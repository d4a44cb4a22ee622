#pragma once

#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <exception>
#include <functional>

namespace heatlens {

class Cancelled : public std::exception {
public:
  const char *what() const noexcept override { return "cancelled"; }
};

/// The greater one is served first.
struct Priority {
  enum class Tier : uint32_t {
    Speculative, ///< Nobody has asked for it yet.
    Open,        ///< For a file that is open.
    Asked        ///< Somebody is waiting.
  };
  Tier tier = Tier::Asked;
  /// Grows with the time at which the user last looked.
  uint32_t recency = 0;

  auto operator<=>(const Priority &) const = default;
};

/// Connects long work to whoever waits for it. Any thread may use it.
class Progress {
public:
  using Listener = std::function<void(llvm::StringRef activity, double fraction)>;

  explicit Progress(Listener listener = {}) : listener_(std::move(listener)) {}
  virtual ~Progress() = default;

  void cancel() { cancelled_ = true; }
  virtual bool cancelled() const { return cancelled_; }
  void stopIfCancelled() const {
    if (cancelled())
      throw Cancelled();
  }

  void setPriority(Priority priority) { priority_ = priority; }
  virtual Priority priority() const { return priority_; }

  void report(llvm::StringRef activity, double done, double total) const {
    stopIfCancelled();
    if (total > 0)
      tell(activity, done / total);
  }
  void tell(llvm::StringRef activity, double fraction) const {
    if (listener_)
      listener_(activity, fraction);
  }

private:
  Listener listener_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<Priority> priority_ = Priority();
};

} // namespace heatlens
