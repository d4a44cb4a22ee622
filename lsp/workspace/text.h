#pragma once

#include "indexer/source/line_tracker.h"
#include "lsp/client/client.h"

namespace heatlens {

/// The text of a document as the editor has it. Lines start at 1.
class Text {
public:
  void assign(llvm::StringRef content);

  /// Applies one of the changes of a didChange notification.
  void apply(const Json &change, Encoding encoding);

  uint32_t lineCount() const { return lines_.size(); }
  const std::vector<LineKey> &keys() const { return keys_; }
  /// Empty past the end.
  llvm::StringRef line(uint32_t number) const;
  Json endOfLine(uint32_t number, Encoding encoding) const;
  /// The Range of `word` on a line. Failing that, of what stands at `column`, which starts at 1 and
  /// counts bytes, or of the line's first word.
  Json rangeOfWord(uint32_t number, llvm::StringRef word, uint32_t column, Encoding encoding) const;
  /// The identifier at a Position, or "".
  llvm::StringRef wordAt(const Json &position, Encoding encoding) const;

  /// Follows the lines of an earlier text through all later edits, for as long as it is held.
  std::shared_ptr<LineTracker> track(std::vector<LineKey> original);

private:
  struct Place {
    uint32_t line;
    size_t byte;
    auto operator<=>(const Place &) const = default;
  };
  /// A position past the end of a line or of the text means that end.
  Place placeOf(const Json &position, Encoding encoding) const;
  void replaceLines(uint32_t first, uint32_t removed, llvm::ArrayRef<llvm::StringRef> inserted);

  std::vector<std::string> lines_;
  std::vector<LineKey> keys_;
  std::vector<std::weak_ptr<LineTracker>> trackers_;
};

} // namespace heatlens
