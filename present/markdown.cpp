#include "present/markdown.h"

#include "present/json.h"
#include "present/terminal_text.h"

namespace heatlens {
namespace {

std::string fenceFor(llvm::StringRef text, size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

bool isAligned(const Block &block) {
  return block.kind == Block::Kind::Row || block.table || block.flames || block.timeline;
}

class Writer {
public:
  explicit Writer(const MarkdownOptions &options) : options_(options) {}

  std::string write(const Page &page) {
    if (!page.title.empty())
      addHeading("# ", page.title);
    for (llvm::ArrayRef<Block> blocks = page.blocks; !blocks.empty();) {
      const llvm::ArrayRef<Block> aligned = blocks.take_while(isAligned);
      if (aligned.empty())
        add(blocks.front());
      else
        addAligned(aligned);
      blocks = blocks.drop_front(std::max<size_t>(1, aligned.size()));
    }
    return result_ + (page.title.empty() ? "" : "\n");
  }

private:
  void add(const Block &block) {
    switch (block.kind) {
    case Block::Kind::Heading:
      return addHeading("## ", block.words);
    case Block::Kind::Subheading:
      return addHeading("### ", block.words);
    case Block::Kind::Item:
      return addItem(block);
    case Block::Kind::Gap:
      return;
    default:
      startParagraph();
      result_ += block.kind == Block::Kind::Detail ? "  " : "";
      add(block.words);
    }
  }

  void startParagraph() {
    result_ += result_.empty() ? "" : "\n\n";
    isInList_ = false;
  }

  void addHeading(const char *mark, const Words &words) {
    startParagraph();
    result_ += options_.hasMarkup ? mark : "";
    add(words);
  }

  void addItem(const Block &item) {
    result_ += result_.empty() ? "- " : isInList_ ? "\n- " : "\n\n- ";
    isInList_ = true;
    if (const llvm::StringRef label = llvm::StringRef(item.label).trim();
        !label.empty() && label != "-")
      addText(label.str() + " ");
    add(item.words);
  }

  void add(const Words &words) {
    for (const Span &span : words.spans())
      add(span);
  }

  void add(const Span &span) {
    const bool isCommand = span.kind == Span::Kind::Link || span.kind == Span::Kind::Button;
    if (isCommand && options_.argumentOf) {
      addCommand(span);
    } else if (span.kind == Span::Kind::Code || span.kind == Span::Kind::Link) {
      addCode(span.text);
    } else if (span.kind == Span::Kind::Line && options_.linkTo) {
      const MarkdownOptions::LineLink link = options_.linkTo(span.target);
      result_ += text("[line {0}](<{1}#L{0}>)", link.line, link.uri);
    } else if (span.kind != Span::Kind::Button) {
      const char *mark = options_.hasMarkup && span.tone == Tone::Strong ? "**" : "";
      result_ += mark;
      addText(span.text);
      result_ += mark;
    }
  }

  void addText(llvm::StringRef text) {
    for (; !text.empty(); text = text.drop_front()) {
      const bool startsBlock =
          result_.empty() || result_.ends_with('\n') || result_.ends_with("- ");
      // An address would become a link.
      const bool isMarkup = llvm::StringRef("\\`*_[]<>|~&$!@").contains(text.front()) ||
                            (text.front() == '#' && startsBlock) || text.starts_with("://") ||
                            (text.front() == '.' && result_.ends_with("www"));
      if (isMarkup && options_.hasMarkup)
        result_ += '\\';
      result_ += text.front();
    }
  }

  void addCode(const std::string &code) {
    const std::string fence = options_.hasMarkup ? fenceFor(code, 1) : "";
    const char *padding = fence.size() > 1 ? " " : "";
    result_ += fence + padding + code + padding + fence;
  }

  void addCommand(const Span &span) {
    result_ += span.kind == Span::Kind::Button ? " · [" : "[";
    addText(span.text);
    result_ += text("](command:{0}?", span.command.name);
    for (const char byte : serialize(Json::array({options_.argumentOf(span.command)})))
      if (llvm::isAlnum(byte))
        result_ += byte;
      else
        result_ += {'%', llvm::hexdigit(uint8_t(byte) >> 4), llvm::hexdigit(byte & 15)};
    result_ += ')';
  }

  void addAligned(llvm::ArrayRef<Block> blocks) {
    Page lines;
    lines.blocks = blocks;
    const std::string listing = llvm::StringRef(terminalTextOf(lines, false)).rtrim('\n').str();
    const std::string fence = fenceFor(listing, 3);
    startParagraph();
    result_ += options_.hasMarkup ? fence + "text\n" + listing + "\n" + fence : listing;
  }

  const MarkdownOptions &options_;
  std::string result_;
  bool isInList_ = false;
};

} // namespace

std::string markdownOf(const Page &page, const MarkdownOptions &options) {
  return Writer(options).write(page);
}

} // namespace heatlens
