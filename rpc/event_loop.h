#pragma once

#include <chrono>
#include <functional>
#include <llvm/ADT/StringRef.h>
#include <string>

namespace heatlens {

/// The main thread, its helpers and the way to the client. Tests have one that needs no thread.
class EventLoop {
public:
  using Job = std::function<void()>;
  virtual ~EventLoop() = default;

  /// Runs `job` on the main thread. Any thread may call this, and none of the others.
  virtual void post(Job job) = 0;
  virtual void after(std::chrono::milliseconds delay, Job job) = 0;
  virtual void inBackground(Job job) = 0;
  /// Never blocks.
  virtual void send(std::string bytes) = 0;
  /// Ends the loop once what was sent is out.
  virtual void stop() = 0;
};

} // namespace heatlens
