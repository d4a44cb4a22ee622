#include "lsp/client/client.h"

#include "indexer/support/units.h"

namespace heatlens {

void Client::setCapabilities(Json capabilities) {
  capabilities_ = std::move(capabilities);
  encoding_ = lists("/general/positionEncodings", "utf-8") ? Encoding::Utf8 : Encoding::Utf16;
  readsMarkdown_ = lists("/textDocument/hover/contentFormat", "markdown");
  followsCommandLinks_ = readsMarkdown_ && supports("/experimental/heatlens/commandLinks");
}

bool Client::supports(const char *pointer) const {
  // Helix can show documents, and does not say so.
  if (name == "helix" && llvm::StringRef(pointer).starts_with("/window/showDocument/"))
    return true;
  const Json::json_pointer path(pointer);
  return capabilities_.contains(path) && capabilities_[path] == true;
}

bool Client::lists(const char *pointer, const char *value) const {
  const Json::json_pointer path(pointer);
  return capabilities_.contains(path) &&
         llvm::any_of(capabilities_[path], [&](const Json &entry) { return entry == value; });
}

void Client::show(Problem::Severity severity, llvm::StringRef message) {
  rpc_.notify("window/showMessage",
              {{"type", int(severity) + 1}, {"message", "heatlens: " + printable(message)}});
}

void Client::warnOnce(const std::string &message) {
  if (warnings_.insert(message).second)
    show(Problem::Severity::Warning, message);
}

std::string Client::howToReload() const {
  return text("Run {0}.", followsCommandLinks_ ? "“heatlens: Look for Profiles Again”"
                          : name == "Neovim"   ? ":Heatlens reload"
                          : name == "emacs"    ? "M-x lsp-heatlens-reload"
                          : name == "helix"    ? ":lsp-workspace-command heatlens.reload"
                                               : "the server's command heatlens.reload");
}

void Client::showDocument(const Json &location) {
  if (supports("/window/showDocument/support"))
    rpc_.request("window/showDocument",
                 {{"uri", location["uri"]}, {"selection", location["range"]}, {"takeFocus", true}});
}

void Client::refresh(const std::string &uri) {
  rpc_.notify("heatlens/heatChanged", uri.empty() ? Json::object() : Json{{"uri", uri}});
  // These cover all documents, so changes that come together share them.
  if (std::exchange(isRefreshQueued_, true))
    return;
  loop_.after(std::chrono::milliseconds(20), [this] {
    isRefreshQueued_ = false;
    if (supports("/workspace/codeLens/refreshSupport"))
      rpc_.request("workspace/codeLens/refresh", nullptr);
    if (supports("/workspace/inlayHint/refreshSupport"))
      rpc_.request("workspace/inlayHint/refresh", nullptr);
  });
}

} // namespace heatlens
