#include "providers/present/markdown_page.h"

#include "indexer/support/error.h"

namespace heatlens {
namespace {

using LinkTo = llvm::function_ref<LineLink(uint32_t)>;

std::string linked(llvm::StringRef words, LinkTo linkTo) {
  std::string markdown;
  while (!words.empty()) {
    llvm::StringRef rest = words;
    if (uint32_t line = 0; (markdown.empty() || !llvm::isAlnum(markdown.back())) &&
                           rest.consume_front("line ") && !rest.consumeInteger(10, line) &&
                           line > 0) {
      const LineLink link = linkTo(line);
      markdown += text("[line {0}](<{1}#L{0}>)", link.line, link.uri);
      words = rest;
      continue;
    }
    if (llvm::StringRef("\\`*_[]<>&~|#$").contains(words.front()))
      markdown += '\\';
    markdown += words.front();
    words = words.drop_front();
  }
  return markdown;
}

std::string withCode(llvm::StringRef sentence, LinkTo linkTo) {
  const bool isBalanced = sentence.count('`') % 2 == 0;
  if (!isBalanced)
    return linked(sentence, linkTo);
  std::string markdown;
  for (const auto [position, part] : llvm::enumerate(llvm::to_vector(llvm::split(sentence, '`'))))
    markdown += position % 2 == 0 ? linked(part, linkTo) : part.empty() ? "" : text("`{0}`", part);
  return markdown;
}

} // namespace

std::string markdownOf(llvm::StringRef title, const TextPage &page, LinkTo linkTo) {
  std::string markdown = text("# {0}\n", linked(printable(title), linkTo));
  for (const auto &[content, tone] : page.lines) {
    llvm::StringRef words = llvm::StringRef(content).ltrim();
    const bool isItem = words.consume_front("- ") || words.size() < content.size();
    if (!words.empty())
      markdown += text("\n{0}{1}\n",
                       tone == TextPage::Tone::Heading ? "## "
                       : !isItem                       ? ""
                       : tone == TextPage::Tone::Quiet ? "  "
                                                       : "- ",
                       withCode(words, linkTo));
  }
  return markdown;
}

} // namespace heatlens
