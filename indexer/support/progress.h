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

/// Connects long work to whoever waits for it. Any thread may use it.
class Progress {
public:
  using Listener = std::function<void(llvm::StringRef activity, double fraction)>;

  explicit Progress(Listener listener = {}) : listener_(std::move(listener)) {}

  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

  void stopIfCancelled() const {
    if (cancelled_)
      throw Cancelled();
  }

  void report(llvm::StringRef activity, double done, double total) const {
    stopIfCancelled();
    if (listener_ && total > 0)
      listener_(activity, done / total);
  }

private:
  Listener listener_;
  std::atomic<bool> cancelled_ = false;
};

} // namespace heatlens
