#pragma once

#include "mcp/tool.h"
#include "rpc/rpc.h"

#include <list>

namespace heatlens {

/// The calls that the server is working on, each in a process as in call_process.h. Those that run
/// programs take turns, since they would spoil each other's times. Only for the main thread.
class ToolCalls {
public:
  /// `command` starts such a process.
  ToolCalls(EventLoop &loop, Rpc &rpc, std::vector<std::string> command)
      : loop_(loop), rpc_(rpc), command_(std::move(command)) {}

  /// `progressToken` may be null. `answer` gets the call's result, unless that is cancelled.
  void start(const Tool &tool, const Json &arguments, Json progressToken, const Reply &reply,
             std::function<void(Json)> answer);

private:
  struct Call;
  using CallPointer = std::shared_ptr<Call>;

  void launch(const CallPointer &call);
  void follow(const CallPointer &call, int reports);
  void reportProgress(const CallPointer &call);
  void cancel(const CallPointer &call);
  void finish(const CallPointer &call);
  void leaveQueue(const CallPointer &call);

  EventLoop &loop_;
  Rpc &rpc_;
  const std::vector<std::string> command_;
  /// The first one is running.
  std::list<CallPointer> queue_;
};

} // namespace heatlens
