#include "lsp/features/markup.h"

namespace heatlens {
namespace {

using Style = Prose::Style;

std::string fenceFor(llvm::StringRef text, size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

class Writer {
public:
  Writer(const Client &client, llvm::function_ref<Json(const Command &)> argumentOf)
      : isMarkdown_(client.readsMarkdown()), hasLinks_(client.followsCommandLinks()),
        argumentOf_(argumentOf) {}

  std::string write(llvm::ArrayRef<Prose::Span> spans) {
    while (!spans.empty()) {
      const auto listing =
          spans.take_while([](const Prose::Span &span) { return span.style == Style::Listing; });
      if (listing.empty())
        add(spans.front());
      else
        addListing(listing);
      spans = spans.drop_front(std::max<size_t>(1, listing.size()));
    }
    return value_;
  }

private:
  void add(const Prose::Span &span) {
    if (span.style == Style::Paragraph) {
      startParagraph();
    } else if (span.style == Style::Item) {
      value_ += value_.empty() ? "- " : isInList_ ? "\n- " : "\n\n- ";
      isInList_ = true;
    } else if (span.style == Style::Plain) {
      addText(span.text);
    } else if (span.style == Style::Bold) {
      const char *mark = isMarkdown_ ? "**" : "";
      value_ += mark;
      addText(span.text);
      value_ += mark;
    } else if (span.style != Style::Code && hasLinks_) {
      value_ += span.style == Style::Button ? " · " : "";
      addLink(span);
    } else if (span.style != Style::Button) {
      addCode(span.text);
    }
  }

  void startParagraph() {
    value_ += value_.empty() ? "" : "\n\n";
    isInList_ = false;
  }

  void addText(llvm::StringRef text) {
    for (; !text.empty(); text = text.drop_front()) {
      // An address would become a link.
      const bool isMarkup = llvm::StringRef("\\`*_[]<>|~&$!@").contains(text.front()) ||
                            text.starts_with("://") ||
                            (text.front() == '.' && value_.ends_with("www"));
      if (isMarkup && isMarkdown_)
        value_ += '\\';
      value_ += text.front();
    }
  }

  void addCode(const std::string &text) {
    const std::string fence = isMarkdown_ && !text.empty() ? fenceFor(text, 1) : "";
    const char *padding = fence.size() > 1 ? " " : "";
    value_ += fence + padding + text + padding + fence;
  }

  void addLink(const Prose::Span &span) {
    value_ += '[';
    addText(span.text);
    value_ += text("](command:{0}?", span.command.name);
    for (const char byte : serialize(Json::array({argumentOf_(span.command)})))
      if (llvm::isAlnum(byte))
        value_ += byte;
      else
        value_ += {'%', llvm::hexdigit(uint8_t(byte) >> 4), llvm::hexdigit(byte & 15)};
    value_ += ')';
  }

  void addListing(llvm::ArrayRef<Prose::Span> lines) {
    const std::string block =
        llvm::join(llvm::map_range(lines, [](const Prose::Span &line) { return line.text; }), "\n");
    const std::string fence = fenceFor(block, 3);
    startParagraph();
    value_ += isMarkdown_ ? fence + "text\n" + block + "\n" + fence : block;
  }

  const bool isMarkdown_;
  const bool hasLinks_;
  const llvm::function_ref<Json(const Command &)> argumentOf_;
  std::string value_;
  bool isInList_ = false;
};

} // namespace

Json markupOf(const Prose &prose, const Client &client,
              llvm::function_ref<Json(const Command &)> argumentOf) {
  return {{"kind", client.readsMarkdown() ? "markdown" : "plaintext"},
          {"value", Writer(client, argumentOf).write(prose.spans)}};
}

} // namespace heatlens
