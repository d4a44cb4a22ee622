#pragma once

#include "lsp/workspace/workspace.h"

namespace heatlens {

/// The language server's lifecycle, and what its features share. Only for the main thread.
class Server {
public:
  /// The client's settings override `flags`. The server ends with `clientProcess`, unless that is
  /// 0.
  Server(EventLoop &loop, Settings flags, int clientProcess = 0);
  ~Server();

  void onCommand(const char *name, Rpc::RequestHandler handler);
  /// Makes a handler that waits until the folder in its parameters has loaded.
  Rpc::RequestHandler withFolder(std::function<void(Folder &, const Json &, Reply)> handler);
  /// Makes a handler that waits a while for the heat of the document in its parameters. If the
  /// client lacks the capability `refresh`, it would keep an early answer, so then it waits in
  /// full.
  Rpc::RequestHandler withDocument(std::function<void(Document &, const Json &, Reply)> handler,
                                   const char *refresh = nullptr);

  int exitStatus() const { return phase_ == Phase::ShutDown ? 0 : 1; }

  EventLoop &loop;
  Rpc rpc;
  Client client;
  Tasks tasks;
  Workspace workspace;

private:
  enum class Phase { Starting, Running, ShutDown };

  void admit(llvm::StringRef method) const;
  Json capabilities() const;
  void executeCommand(const Json &params, const Reply &reply);
  void endWith(int process);

  Phase phase_ = Phase::Starting;
  std::map<std::string, Rpc::RequestHandler> commands_;
};

} // namespace heatlens
