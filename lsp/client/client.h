#pragma once

#include "rpc/rpc.h"

#include <set>

namespace heatlens {

enum class Encoding { Utf8, Utf16 };

/// The editor: what it can do, and what the server tells it.
class Client {
public:
  Client(EventLoop &loop, Rpc &rpc) : loop_(loop), rpc_(rpc) {}

  void setCapabilities(Json capabilities);
  /// Whether the capability at this JSON pointer is true.
  bool supports(const char *pointer) const;
  bool has(const char *pointer) const {
    return capabilities_.contains(Json::json_pointer(pointer));
  }
  Encoding encoding() const { return encoding_; }
  bool readsMarkdown() const { return readsMarkdown_; }
  bool followsCommandLinks() const { return followsCommandLinks_; }

  void show(Problem::Severity severity, llvm::StringRef message);
  /// For what each file may meet anew. The status goes on listing it.
  void warnOnce(const std::string &message);
  /// What its user does to run heatlens.reload, as a sentence.
  std::string howToReload() const;
  void showDocument(const Json &location);
  /// Makes it ask again about one document, or about everything if `uri` is empty.
  void refresh(const std::string &uri = "");

  std::string name;

private:
  bool lists(const char *pointer, const char *value) const;

  EventLoop &loop_;
  Rpc &rpc_;
  Json capabilities_;
  std::set<std::string> warnings_;
  Encoding encoding_ = Encoding::Utf16;
  bool readsMarkdown_ = false;
  bool followsCommandLinks_ = false;
  bool isRefreshQueued_ = false;
};

} // namespace heatlens
