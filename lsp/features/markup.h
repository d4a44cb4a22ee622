#pragma once

#include "lsp/client.h"

namespace heatlens {

/// Builds a hover in Markdown or plain text, whichever the client reads. All that it is given stays
/// text.
class Markup {
public:
  explicit Markup(const Client &client) : client_(client) {}

  Markup &paragraph();
  Markup &item();
  Markup &plain(llvm::StringRef text);
  Markup &bold(llvm::StringRef text);
  Markup &code(llvm::StringRef text);
  /// Text in which code stands between backticks.
  Markup &withCode(llvm::StringRef text);
  /// Only the text, for a client that does not follow such links.
  Markup &link(llvm::StringRef text, const char *command, const Json &argument);
  Markup &codeBlock(llvm::ArrayRef<std::string> lines);

  bool hasLinks() const { return client_.followsCommandLinks(); }
  bool empty() const { return value_.empty(); }
  /// As MarkupContent.
  Json json() const;

private:
  const Client &client_;
  std::string value_;
  bool isInList_ = false;
};

} // namespace heatlens
