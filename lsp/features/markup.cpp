#include "lsp/features/markup.h"

#include "providers/wording.h"

namespace heatlens {
namespace {

std::string fenceFor(llvm::StringRef text, size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

} // namespace

Markup &Markup::paragraph() {
  value_ += empty() ? "" : "\n\n";
  isInList_ = false;
  return *this;
}

Markup &Markup::item() {
  value_ += empty() ? "- " : isInList_ ? "\n- " : "\n\n- ";
  isInList_ = true;
  return *this;
}

Markup &Markup::plain(llvm::StringRef text) {
  const std::string safe = printable(text);
  for (size_t at = 0; at < safe.size(); ++at) {
    const llvm::StringRef rest = llvm::StringRef(safe).drop_front(at);
    // An address would become a link.
    const bool isMarkup = llvm::StringRef("\\`*_[]<>|~&$!@").contains(safe[at]) ||
                          rest.starts_with("://") ||
                          (safe[at] == '.' && llvm::StringRef(value_).ends_with("www"));
    if (isMarkup && client_.readsMarkdown())
      value_ += '\\';
    value_ += safe[at];
  }
  return *this;
}

Markup &Markup::bold(llvm::StringRef text) {
  const char *mark = client_.readsMarkdown() ? "**" : "";
  value_ += mark;
  plain(text).value_ += mark;
  return *this;
}

Markup &Markup::code(llvm::StringRef text) {
  if (!client_.readsMarkdown() || text.empty())
    return plain(text);
  const std::string fence = fenceFor(text, 1);
  const char *padding = fence.size() > 1 ? " " : "";
  value_ += fence + padding + printable(text) + padding + fence;
  return *this;
}

Markup &Markup::withCode(llvm::StringRef text) {
  bool isCode = true;
  for (const llvm::StringRef part : llvm::split(text, '`'))
    (isCode = !isCode) ? code(part) : plain(part);
  return *this;
}

Markup &Markup::link(llvm::StringRef label, const char *command, const Json &argument) {
  if (!hasLinks())
    return code(label);
  value_ += '[';
  plain(label).value_ += text("](command:{0}?", command);
  for (const char byte : serialize(Json::array({argument})))
    if (llvm::isAlnum(byte))
      value_ += byte;
    else
      value_ += {'%', llvm::hexdigit(uint8_t(byte) >> 4), llvm::hexdigit(byte & 15)};
  value_ += ')';
  return *this;
}

Markup &Markup::codeBlock(llvm::ArrayRef<std::string> lines) {
  const std::string block = llvm::join(llvm::map_range(lines, printable), "\n");
  const std::string fence = fenceFor(block, 3);
  paragraph().value_ += client_.readsMarkdown() ? fence + "text\n" + block + "\n" + fence : block;
  return *this;
}

Json Markup::json() const {
  return {{"kind", client_.readsMarkdown() ? "markdown" : "plaintext"}, {"value", value_}};
}

} // namespace heatlens
