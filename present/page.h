// The one model of all that people read: a hover, a command's output, a listing or a report.
// terminal_text.h, markdown.h and html.h each draw any page.
#pragma once

#include "indexer/profile/waiting.h"
#include "present/words.h"

namespace heatlens {

struct Table {
  struct Cell {
    enum class Role { Number, Figure, Text, Source };

    Words content;
    Role role = Role::Number;
    Tone background = Tone::Plain;
  };
  struct Row {
    std::vector<Cell> cells;
    Tone background = Tone::Plain;
  };

  /// May be empty.
  std::vector<Cell> headings;
  std::vector<Row> rows;
  /// It fills the page, and its rows are ruled.
  bool isWide = false;
};

/// A frame of a flame graph, with the frames that it calls.
struct Flame {
  std::string label;
  std::string details;
  /// Of its caller's.
  double width = 1;
  /// Frames of one function have the same.
  uint32_t shade = 0;
  std::optional<uint32_t> anchor;
  std::vector<Flame> children;
};

/// A row for each thread, which shows its states over time.
struct Timeline {
  struct Row {
    std::string label;
    /// As in ThreadLife.
    uint32_t firstStep = 0;
    std::string steps;

    /// The mean percent of each Waiting::State, in one of `count` equal parts of the row.
    std::array<double, Waiting::StateCount> statesIn(size_t part, size_t count) const;
  };
  static constexpr std::array stateNames = {"running", "queued", "waiting", "idle"};

  std::vector<Row> rows;
  /// At equal distances, from the start to the end.
  std::vector<std::string> ticks;
};

struct Block {
  enum class Kind {
    Heading,
    Subheading,
    Paragraph,
    Item,
    /// More on the item before it.
    Detail,
    /// A line whose columns are aligned by spaces.
    Row,
    /// An empty line, where blocks are not set apart anyway.
    Gap,
    Table,
    Flames,
    Timeline
  };

  Kind kind = Kind::Paragraph;
  Words words;
  /// What stands before an item or a detail, with its padding.
  std::string label;
  /// Of a heading, for jumps.
  std::optional<uint32_t> anchor;
  std::shared_ptr<const Table> table;
  std::shared_ptr<const Flame> flames;
  std::shared_ptr<const Timeline> timeline;
  bool fitsTerminal = false;
};

class Page {
public:
  Page &heading(Words words) { return add({Block::Kind::Heading, std::move(words)}); }
  Page &subheading(Words words, uint32_t anchor) {
    return add({Block::Kind::Subheading, std::move(words), "", anchor});
  }
  Page &paragraph(Words words) { return add({Block::Kind::Paragraph, std::move(words)}); }
  Page &item(Words words, std::string label = "- ") {
    return add({Block::Kind::Item, std::move(words), std::move(label)});
  }
  Page &detail(const Words &words, size_t indent) {
    return add({Block::Kind::Detail, words.in(Tone::Quiet), std::string(indent, ' ')});
  }
  Page &row(Words words) { return add({Block::Kind::Row, std::move(words)}); }
  Page &gap() { return add({Block::Kind::Gap}); }
  Page &table(Table table) {
    return add({.kind = Block::Kind::Table, .table = std::make_shared<Table>(std::move(table))});
  }
  Page &flames(Flame root) {
    return add({.kind = Block::Kind::Flames, .flames = std::make_shared<Flame>(std::move(root))});
  }
  Page &timeline(Timeline rows) {
    return add(
        {.kind = Block::Kind::Timeline, .timeline = std::make_shared<Timeline>(std::move(rows))});
  }
  /// Goes on with the last block.
  Page &operator+=(const Words &more) {
    require(!blocks.empty(), "a block has begun");
    blocks.back().words += more;
    return *this;
  }
  Page &append(const Page &other) {
    blocks.insert(blocks.end(), other.blocks.begin(), other.blocks.end());
    return *this;
  }

  /// In a terminal, the blocks so far are wrapped or cut at `terminalColumns`.
  Page &fitTerminal() {
    for (Block &block : blocks)
      block.fitsTerminal = true;
    return *this;
  }
  static constexpr size_t terminalColumns = 100;

  bool empty() const { return blocks.empty(); }

  /// Of a page that is a file of its own.
  std::string title;
  std::vector<Block> blocks;

private:
  Page &add(Block block) {
    blocks.push_back(std::move(block));
    return *this;
  }
};

} // namespace heatlens
