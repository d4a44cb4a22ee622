#include "rpc/rpc.h"

#include "indexer/support/progress.h"
#include "present/problems.h"
#include "rpc/parse_message.h"

namespace heatlens {
namespace {

RpcError describe(const std::exception_ptr &thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const RpcError &error) {
    return error;
  } catch (const Error &error) {
    return {ErrorCode::Failed, messageOf(error)};
  } catch (const Cancelled &) {
    return {ErrorCode::Cancelled, "cancelled"};
  } catch (const Json::exception &error) {
    return {ErrorCode::InvalidParams, llvm::StringRef(error.what()).split("] ").second.str()};
  } catch (const std::exception &error) {
    return {ErrorCode::Internal, error.what()};
  }
}

} // namespace

void Reply::operator()(Json result) const {
  if (const auto request = rpc_->pending_.extract(serial_))
    rpc_->send({{"id", request.mapped().id}, {"result", std::move(result)}});
}

void Reply::withText(std::string result) const {
  const auto request = rpc_->pending_.extract(serial_);
  if (!request)
    return;
  require(rpc_->protocol_ == Protocol::Language, "the protocol has headers");
  // In pieces, since the result may be megabytes.
  const std::string start =
      R"({"jsonrpc":"2.0","id":)" + serialize(request.mapped().id) + R"(,"result":)";
  rpc_->loop_.send(headerFor(start.size() + result.size() + 1) + start);
  rpc_->loop_.send(std::move(result += '}'));
}

void Reply::fail(const std::exception_ptr &error) const {
  const RpcError described = describe(error);
  const auto request = rpc_->pending_.extract(serial_);
  if (!request)
    return;
  rpc_->sendError(request.mapped().id, described);
  if (request.mapped().onFailure)
    request.mapped().onFailure(described.what());
}

void Reply::guard(llvm::function_ref<void()> answer) const {
  try {
    if (isPending())
      answer();
  } catch (const std::exception &) {
    fail(std::current_exception());
  }
}

void Reply::onCancel(std::function<void()> stop) const {
  if (isPending())
    rpc_->pending_[serial_].stop = std::move(stop);
}

void Reply::onFailure(std::function<void(llvm::StringRef)> tell) const {
  if (isPending())
    rpc_->pending_[serial_].onFailure = std::move(tell);
}

bool Reply::isPending() const { return rpc_->pending_.contains(serial_); }

void Rpc::onRequest(llvm::StringRef method, RequestHandler handler) {
  requests_[method] = std::move(handler);
}

void Rpc::onNotification(llvm::StringRef method, Handler handler) {
  notifications_[method] = std::move(handler);
}

void Rpc::receive(llvm::StringRef bytes) {
  const auto onMessage = [&](llvm::StringRef body) { parse(body); };
  const auto onError = [&](llvm::StringRef cause) {
    sendError(nullptr, {ErrorCode::Parse, cause.str()});
  };
  if (protocol_ == Protocol::Language)
    messages_.feed(bytes, onMessage, onError);
  else
    lines_.feed(bytes, onMessage, onError);
}

void Rpc::notify(llvm::StringRef method, Json params) {
  send({{"method", method.str()}, {"params", std::move(params)}});
}

void Rpc::request(llvm::StringRef method, Json params, Handler onResult) {
  Json message = {{"id", ++serial_}, {"method", method.str()}};
  if (!params.is_null())
    message["params"] = std::move(params);
  if (onResult)
    awaited_[serial_] = std::move(onResult);
  send(std::move(message));
}

void Rpc::cancelPending() {
  while (!pending_.empty())
    cancel(pending_.begin()->first);
}

void Rpc::parse(llvm::StringRef body) {
  Json message;
  try {
    message = parseMessage(body);
  } catch (const Error &error) {
    return sendError(nullptr, {ErrorCode::Parse, error.what()});
  }
  try {
    dispatch(message);
  } catch (const std::exception &) {
    const auto method = message.find("method");
    logFailure(method == message.end() ? "a response" : method->get<std::string>());
  }
}

void Rpc::dispatch(const Json &message) {
  static const Json nothing = Json::object();
  const auto member = [&](const char *key) -> const Json & {
    return message.contains(key) && !message[key].is_null() ? message[key] : nothing;
  };
  const Json &id = member("id");
  const bool hasId = id.is_string() || id.is_number();
  if (member("method").is_string() && hasId) {
    handleRequest(id, member("method"), member("params"));
  } else if (member("method").is_string() && !message.contains("id")) {
    handleNotification(member("method"), member("params"));
  } else if (message.contains("method") ||
             !(message.contains("result") || message.contains("error"))) {
    sendError(hasId ? id : Json(), {ErrorCode::InvalidRequest,
                                    "the message is not a request, a notification or a response"});
  } else if (id.is_number_unsigned()) {
    if (const auto awaited = awaited_.extract(id))
      awaited.mapped()(message.contains("result") ? message["result"]
                                                  : Json(Json::value_t::discarded));
  }
}

void Rpc::handleRequest(const Json &id, const std::string &method, const Json &params) {
  pending_[++serial_].id = id;
  const Reply reply(*this, serial_);
  reply.guard([&] {
    gate(method);
    const auto handler = requests_.find(method);
    if (handler == requests_.end())
      throw RpcError(ErrorCode::MethodNotFound, text("unknown method '{0}'", method));
    handler->second(params, reply);
  });
}

void Rpc::handleNotification(const std::string &method, const Json &params) {
  gate(method);
  if (const auto handler = notifications_.find(method); handler != notifications_.end())
    return handler->second(params);
  const auto [cancelling, key] = protocol_ == Protocol::Language
                                     ? std::pair("$/cancelRequest", "id")
                                     : std::pair("notifications/cancelled", "requestId");
  if (method != cancelling)
    return;
  for (const auto &[serial, request] : pending_)
    if (request.id == params.at(key))
      return cancel(serial);
}

void Rpc::cancel(uint64_t serial) {
  const auto request = pending_.extract(serial);
  if (protocol_ == Protocol::Language)
    sendError(request.mapped().id, {ErrorCode::Cancelled, "cancelled"});
  if (request.mapped().stop)
    request.mapped().stop();
}

void Rpc::sendError(const Json &id, const RpcError &error) {
  Json described = {{"code", int(error.code)}, {"message", printable(error.what())}};
  if (!error.data.is_null())
    described["data"] = error.data;
  send({{"id", id}, {"error", std::move(described)}});
}

void Rpc::logFailure(llvm::StringRef subject) {
  const RpcError error = describe(std::current_exception());
  const std::string message = printable(text("{0}: {1}", subject, error.what()));
  if (protocol_ == Protocol::ModelContext)
    llvm::errs() << message << '\n';
  else if (error.code != ErrorCode::NotInitialized)
    notify("window/logMessage", {{"type", 1}, {"message", message}});
}

void Rpc::send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = serialize(message);
  loop_.send(protocol_ == Protocol::Language ? framed(body) : body + '\n');
}

} // namespace heatlens
