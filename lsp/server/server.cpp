#include "lsp/server/server.h"

#include "indexer/support/version.h"
#include "lsp/client/protocol.h"

#include <csignal>

namespace heatlens {
namespace {

bool isAlive(int process) { return process > 0 && (::kill(process, 0) == 0 || errno == EPERM); }

} // namespace

Server::Server(EventLoop &loop, Settings flags, int clientProcess)
    : loop(loop), rpc(loop, Protocol::Language), client(loop, rpc), tasks(loop, rpc, client),
      workspace(loop, rpc, client, tasks, std::move(flags)) {
  rpc.gate = [this](llvm::StringRef method) { admit(method); };
  rpc.onRequest("initialize", [this](const Json &params, Reply reply) {
    client.setCapabilities(valueOr(params, "capabilities", Json::object()));
    client.name = valueOr<std::string>(valueOr(params, "clientInfo", Json()), "name", "");
    // A client in another container has an id that means nothing here.
    if (const int process = valueOr(params, "processId", 0); isAlive(process))
      endWith(process);
    workspace.initialize(params);
    phase_ = Phase::Running;
    reply({{"capabilities", capabilities()},
           {"serverInfo", {{"name", "heatlens"}, {"version", releaseVersion()}}}});
  });
  rpc.onNotification("initialized", [this](const Json &) { workspace.requestConfiguration(); });
  rpc.onRequest("shutdown", [this](const Json &, Reply reply) {
    phase_ = Phase::ShutDown;
    reply(nullptr);
  });
  rpc.onNotification("exit", [this](const Json &) {
    rpc.cancelPending();
    this->loop.stop();
  });
  rpc.onRequest("workspace/executeCommand",
                [this](const Json &params, Reply reply) { executeCommand(params, reply); });
  if (isAlive(clientProcess))
    endWith(clientProcess);
}

Server::~Server() { rpc.cancelPending(); }

void Server::onCommand(const char *name, Rpc::RequestHandler handler) {
  commands_[name] = std::move(handler);
}

Rpc::RequestHandler Server::withFolder(std::function<void(Folder &, const Json &, Reply)> handler) {
  return [this, handler = std::move(handler)](const Json &params, Reply reply) {
    workspace.folderIn(params).whenLoaded(reply,
                                          [=](Folder &folder) { handler(folder, params, reply); });
  };
}

Rpc::RequestHandler
Server::withDocument(std::function<void(Document &, const Json &, Reply)> handler,
                     const char *refresh) {
  return [this, refresh, handler = std::move(handler)](const Json &params, Reply reply) {
    workspace.withDocument(params, reply, [=, this](Document &asked) {
      asked.whenReady(
          reply, [=](Document &document) { handler(document, params, reply); },
          refresh && !client.supports(refresh));
    });
  };
}

void Server::admit(llvm::StringRef method) const {
  if (method == "exit")
    return;
  if (phase_ == Phase::Starting && method != "initialize")
    throw RpcError(ErrorCode::NotInitialized, "the server has not been initialized");
  if (phase_ == Phase::ShutDown)
    throw RpcError(ErrorCode::InvalidRequest, "the server has been shut down");
  if (phase_ == Phase::Running && method == "initialize")
    throw RpcError(ErrorCode::InvalidRequest, "the server has been initialized already");
}

Json Server::capabilities() const {
  constexpr int incremental = 2;
  const Json allFiles = {{"scheme", "file"}, {"pattern", {{"glob", "**"}}}};
  std::vector<std::string> commands;
  llvm::append_range(commands, llvm::make_first_range(commands_));
  return {{"positionEncoding", client.encoding() == Encoding::Utf8 ? "utf-8" : "utf-16"},
          {"textDocumentSync", {{"openClose", true}, {"change", incremental}, {"save", true}}},
          {"hoverProvider", true},
          {"inlayHintProvider", true},
          {"codeLensProvider", {{"resolveProvider", false}}},
          {"codeActionProvider", true},
          {"callHierarchyProvider", workspace.initialOptions().callHierarchy},
          {"executeCommandProvider", {{"commands", commands}}},
          {"workspace",
           {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}},
            {"fileOperations", {{"didRename", {{"filters", Json::array({allFiles})}}}}}}}};
}

void Server::executeCommand(const Json &params, const Reply &reply) {
  const std::string name = params.at("command");
  const auto command = commands_.find(name);
  if (command == commands_.end())
    throw RpcError(ErrorCode::InvalidParams, text("unknown command '{0}'", name));
  const Json arguments = valueOr(params, "arguments", Json::array());
  const Json argument = arguments.empty() ? Json::object() : arguments.at(0);
  if (!argument.is_object())
    throw RpcError(ErrorCode::InvalidParams, text("{0} takes one object", name));
  // Helix only logs an error.
  if (client.name == "helix")
    reply.onFailure(
        [this](llvm::StringRef message) { client.show(Problem::Severity::Error, message); });
  command->second(argument, reply);
}

void Server::endWith(int process) {
  loop.after(std::chrono::seconds(1),
             [this, process] { isAlive(process) ? endWith(process) : loop.stop(); });
}

} // namespace heatlens
