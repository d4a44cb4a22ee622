#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <memory>
#include <optional>
#include <vector>

namespace heatlens {

/// Two lines with one key say the same. Indentation and bytes outside ASCII do not count, since an
/// editor may have decoded the file.
using LineKey = uint64_t;
LineKey keyOfLine(llvm::StringRef line);
std::vector<LineKey> keysOfLines(llvm::StringRef content);

/// Follows the lines of an original text through edits. A line that changed has no counterpart, and
/// one that was moved past others keeps its own. Lines start at 1.
class LineTracker {
public:
  LineTracker(std::vector<LineKey> original, std::vector<LineKey> current);

  /// Replaces `removed` current lines, from `first` on.
  void replace(uint32_t first, uint32_t removed, llvm::ArrayRef<LineKey> inserted);

  std::optional<uint32_t> currentOf(uint32_t original);
  std::optional<uint32_t> originalOf(uint32_t current);
  /// For a line that is gone: the current line that took its place, if there is one.
  std::optional<uint32_t> replacementOf(uint32_t original);

  bool isEdited() const { return original_ != current_; }
  /// Whether these original lines are all still there, in order, with no new code among them.
  bool isUnchanged(uint32_t first, uint32_t last);

  /// Where an original line is now, or else the nearest line to where it was.
  uint32_t placeOf(uint32_t original);
  /// The same for all original lines, from the first. Later edits leave the result as it is.
  std::shared_ptr<const std::vector<uint32_t>> places();
  /// The original of this line, or of the last line before it that has one.
  uint32_t originalNear(uint32_t current);

private:
  struct Span {
    uint32_t begin;
    uint32_t end;
    bool empty() const { return begin >= end; }
  };
  void resolve();
  /// Visits what lies between the lines that kept their order. One side may be empty.
  void forEachGap(llvm::function_ref<void(Span original, Span current)> visit);
  void match(Span original, Span current, int depth);
  void matchMoved();
  void pairMoved(uint32_t original, uint32_t current);
  void findReplacements();
  void countChanges();

  const std::vector<LineKey> original_;
  std::vector<LineKey> current_;
  /// These hold line numbers, or 0 for none, and are indexed from 0.
  std::vector<uint32_t> originals_;
  /// For the lines that `originals_` leaves out, since it only rises.
  std::vector<uint32_t> movedFrom_;
  std::vector<uint32_t> currents_;
  std::vector<uint32_t> replacements_;
  std::shared_ptr<const std::vector<uint32_t>> places_;
  /// For each original line, how many changes there are up to it. Empty until it is needed.
  std::vector<uint32_t> changesUpTo_;
  bool isResolved_ = false;
};

} // namespace heatlens
