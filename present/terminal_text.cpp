#include "present/terminal_text.h"

#include <llvm/Support/Unicode.h>

#include <llvm/Support/ConvertUTF.h>

namespace heatlens {
namespace {

size_t widthOf(llvm::StringRef text) {
  return std::max(0, llvm::sys::unicode::columnWidthUTF8(text));
}

std::string shownOf(const Span &span) {
  return span.kind == Span::Kind::Code ? "`" + span.text + "`" : span.text;
}

/// At least one line. It breaks at spaces, and only then inside a word.
std::vector<Words> wrapped(const Words &words, size_t columns) {
  std::vector<Words> lines(1);
  size_t used = 0;
  const auto append = [&](llvm::StringRef piece, Tone tone) {
    if (used > 0 && used + widthOf(piece) > columns) {
      lines.emplace_back();
      used = 0;
      piece = piece.ltrim(' ');
    }
    lines.back() += Words(piece, tone);
    used += widthOf(piece);
  };
  for (const Span &span : words.spans()) {
    const std::string shown = span.kind == Span::Kind::Button ? "" : shownOf(span);
    for (llvm::StringRef rest = shown; !rest.empty();) {
      size_t size = std::min(rest.size(), rest.find(' ', rest.find_first_not_of(' ')));
      if (widthOf(rest.take_front(size)) > columns)
        size = llvm::getNumBytesForUTF8(rest.front());
      append(rest.take_front(size), span.tone);
      rest = rest.substr(size);
    }
  }
  return lines;
}

class Writer {
public:
  explicit Writer(bool hasColour) : hasColour_(hasColour) {}

  void add(const Block &block) {
    if (block.table)
      return addTable(*block.table);
    if (block.flames)
      return addFlames(*block.flames, 0);
    if (block.timeline)
      return addTimeline(*block.timeline);
    const bool isHeading =
        block.kind == Block::Kind::Heading || block.kind == Block::Kind::Subheading;
    const Words words = isHeading ? block.words.in(Tone::Strong) : block.words;
    result += block.label;
    if (!block.fitsTerminal)
      return addLine(words);
    const size_t indent = widthOf(block.label);
    const std::vector<Words> lines = wrapped(words, Page::terminalColumns - indent - 1);
    if (block.kind == Block::Kind::Row)
      return addLine(lines.front() + (lines.size() > 1 ? "…" : ""));
    for (const Words &line : lines) {
      result.append(&line == &lines.front() ? 0 : indent, ' ');
      addLine(line);
    }
  }

  std::string result;

private:
  void addLine(const Words &words) {
    constexpr std::array codes = {"",         "1",          "2",         "32",       "33",
                                  "1;31",     "1;31",       "1;38;5;33", "38;5;135", "38;5;179",
                                  "38;5;214", "1;38;5;202", "1;38;5;196"};
    static_assert(codes.size() == size_t(Tone::Heat5) + 1);
    for (const Span &span : words.spans()) {
      if (span.kind == Span::Kind::Button)
        continue;
      const std::string shown = shownOf(span);
      result += hasColour_ && span.tone != Tone::Plain
                    ? text("\x1b[{0}m{1}\x1b[0m", codes[size_t(span.tone)], shown)
                    : shown;
    }
    result += '\n';
  }

  void addTable(const Table &table) {
    std::vector<Table::Row> rows = table.rows;
    if (!table.headings.empty())
      rows.insert(rows.begin(), {table.headings, Tone::Strong});
    std::vector<size_t> widths;
    for (const Table::Row &row : rows) {
      widths.resize(std::max(widths.size(), row.cells.size()));
      for (auto [cell, width] : llvm::zip(row.cells, widths))
        width = std::max(width, widthOf(cell.content.str()));
    }
    for (const Table::Row &row : rows) {
      Words line;
      for (const auto &[cell, width] : llvm::zip(row.cells, widths)) {
        const bool isLeft =
            cell.role == Table::Cell::Role::Text || cell.role == Table::Cell::Role::Source;
        const bool isLast = &cell == &row.cells.back();
        const std::string padding(width - widthOf(cell.content.str()), ' ');
        line += (isLeft ? "" : padding) + cell.content.in(cell.background);
        line += isLast ? "" : (isLeft ? padding : "") + "  ";
      }
      addLine(line.in(row.background));
    }
  }

  void addTimeline(const Timeline &timeline) {
    constexpr size_t columns = 50;
    const std::array<Words, Waiting::StateCount> marks = {
        Words("█", Tone::Heat3), Words("▒", Tone::Heat2), Words("━", Tone::Waiting), quiet("·")};
    for (const Timeline::Row &row : timeline.rows) {
      Words line;
      for (size_t column = 0; column < columns; ++column) {
        const auto states = row.statesIn(column, columns);
        const auto *most = std::ranges::max_element(states);
        line += *most > 0 ? marks[most - states.begin()] : " ";
      }
      addLine(line + "  " + row.label);
    }
    Words legend;
    for (const auto &[mark, name] : llvm::zip(marks, Timeline::stateNames))
      legend += words("  {0} {1}", mark, quiet(name));
    addLine(quiet(padded(timeline.ticks.front(), columns - widthOf(timeline.ticks.back())) +
                  timeline.ticks.back()) +
            legend);
  }

  void addFlames(const Flame &flame, size_t depth) {
    addLine(std::string(2 * depth, ' ') + flame.details);
    for (const Flame &child : flame.children)
      addFlames(child, depth + 1);
  }

  const bool hasColour_;
};

} // namespace

std::string terminalTextOf(const Page &page, bool hasColour) {
  Writer writer(hasColour);
  if (!page.title.empty())
    writer.add({Block::Kind::Heading, page.title});
  for (const Block &block : page.blocks)
    writer.add(block);
  return std::move(writer.result);
}

std::string padded(llvm::StringRef text, size_t width) {
  return text.str() + std::string(width - std::min(width, widthOf(text)), ' ');
}

} // namespace heatlens
