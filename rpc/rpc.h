#pragma once

#include "present/json.h"
#include "rpc/event_loop.h"
#include "rpc/framing.h"

#include <llvm/ADT/StringMap.h>

namespace heatlens {

enum class ErrorCode {
  Parse = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  Internal = -32603,
  NotInitialized = -32002,
  Cancelled = -32800,
  Failed = -32803,
  UnsupportedRevision = -32022,
};

class RpcError : public Error {
public:
  RpcError(ErrorCode code, const std::string &message, Json data = nullptr)
      : Error(message), code(code), data(std::move(data)) {}
  ErrorCode code;
  Json data;
};

/// The two differ in their framing, and in how a request is cancelled.
enum class Protocol { Language, ModelContext };

class Rpc;

/// The way to answer one request. Only the first answer counts, so none is ever sent twice.
class Reply {
public:
  Reply(Rpc &rpc, uint64_t serial) : rpc_(&rpc), serial_(serial) {}

  void operator()(Json result) const;
  /// Takes a result that is JSON text already.
  void withText(std::string result) const;
  void fail(const std::exception_ptr &error) const;
  /// Runs `answer`, and answers with what it throws, if it does.
  void guard(llvm::function_ref<void()> answer) const;
  void onCancel(std::function<void()> stop) const;
  void onFailure(std::function<void(llvm::StringRef message)> tell) const;
  bool isPending() const;

private:
  Rpc *rpc_;
  uint64_t serial_;
};

/// JSON-RPC in both directions. Only for the main thread.
class Rpc {
public:
  using RequestHandler = std::function<void(const Json &params, Reply reply)>;
  using Handler = std::function<void(const Json &)>;

  Rpc(EventLoop &loop, Protocol protocol) : loop_(loop), protocol_(protocol) {}

  void onRequest(llvm::StringRef method, RequestHandler handler);
  void onNotification(llvm::StringRef method, Handler handler);
  /// Sees each message's method first, and throws to refuse it.
  std::function<void(llvm::StringRef method)> gate = [](llvm::StringRef) {};

  void receive(llvm::StringRef bytes);
  void notify(llvm::StringRef method, Json params);
  /// `onResult` gets a discarded value if the client answers with an error.
  void request(llvm::StringRef method, Json params, Handler onResult = {});
  void cancelPending();

private:
  friend class Reply;
  struct Pending {
    Json id;
    std::function<void()> stop;
    std::function<void(llvm::StringRef)> onFailure;
  };

  void parse(llvm::StringRef body);
  void dispatch(const Json &message);
  void handleRequest(const Json &id, const std::string &method, const Json &params);
  void handleNotification(const std::string &method, const Json &params);
  void cancel(uint64_t serial);
  void sendError(const Json &id, const RpcError &error);
  void logFailure(llvm::StringRef subject);
  void send(Json message);

  EventLoop &loop_;
  const Protocol protocol_;
  MessageSplitter messages_;
  LineSplitter lines_;
  llvm::StringMap<RequestHandler> requests_;
  llvm::StringMap<Handler> notifications_;
  std::map<uint64_t, Pending> pending_;
  std::map<uint64_t, Handler> awaited_;
  uint64_t serial_ = 0;
};

} // namespace heatlens
