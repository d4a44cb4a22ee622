#pragma once

#include "indexer/source/line_tracker.h"

/// A file has up to three texts at once, and a line of one is not a line of another. Lines start
/// at 1.
namespace heatlens {

/// In the text that was profiled.
enum class ProfiledLine : uint32_t {};
/// In the text that machine code was made from.
enum class CompiledLine : uint32_t {};
/// In the text as the user has it now.
enum class CurrentLine : uint32_t {};

/// The only way between the lines of an earlier text and the current ones. See LineTracker.
template <typename Line> class LineMap {
public:
  LineMap() = default;
  explicit LineMap(std::shared_ptr<LineTracker> tracker) : tracker_(std::move(tracker)) {}
  LineMap(llvm::StringRef earlier, llvm::StringRef current)
      : tracker_(std::make_shared<LineTracker>(keysOfLines(earlier), keysOfLines(current))) {}

  std::optional<CurrentLine> currentOf(Line line) const {
    return as<CurrentLine>(tracker_->currentOf(uint32_t(line)));
  }
  std::optional<CurrentLine> replacementOf(Line line) const {
    return as<CurrentLine>(tracker_->replacementOf(uint32_t(line)));
  }
  bool isUnchanged(Line first, Line last) const {
    return tracker_->isUnchanged(uint32_t(first), uint32_t(last));
  }
  CurrentLine placeOf(Line line) const { return CurrentLine(tracker_->placeOf(uint32_t(line))); }
  std::optional<Line> originalOf(CurrentLine line) const {
    return as<Line>(tracker_->originalOf(uint32_t(line)));
  }
  Line originalNear(CurrentLine line) const { return Line(tracker_->originalNear(uint32_t(line))); }
  std::shared_ptr<const std::vector<uint32_t>> places() const { return tracker_->places(); }
  /// For another thread. Null if the two texts are the same.
  std::shared_ptr<LineTracker> copyOfEdits() const {
    return tracker_->isEdited() ? std::make_shared<LineTracker>(*tracker_) : nullptr;
  }

private:
  template <typename Typed> static std::optional<Typed> as(std::optional<uint32_t> line) {
    return line ? std::optional(Typed(*line)) : std::nullopt;
  }

  std::shared_ptr<LineTracker> tracker_;
};

} // namespace heatlens
