#pragma once

#include "indexer/source/line_numbers.h"
#include "providers/project/sources.h"

namespace heatlens {

/// A line of a profiled file, and where it is now.
struct FollowedLine {
  std::string path;
  ProfiledLine profiled = {};
  CurrentLine current = {};
  /// The line itself is gone or changed, and `current` is the nearest to where it was.
  bool isStale = false;
};

/// Finds the lines of earlier texts in files as the user has them now. It reads files, and is for
/// one thread at a time.
class CurrentLines {
public:
  /// By path.
  using Texts = std::map<std::string, std::vector<LineKey>>;

  /// `open` stands in for what is on disk.
  explicit CurrentLines(Texts open = {}) : open_(std::move(open)) {}

  FollowedLine follow(const SourceLine &place);
  /// Whether the user has the file as it is on disk.
  bool isSaved(const std::string &path) const;
  /// Each path must always come with the same text. The lines of a file that is gone stay put.
  LineTracker &since(const std::string &path, llvm::StringRef earlier);

private:
  Texts open_;
  std::map<std::string, LineTracker> trackers_;
};

} // namespace heatlens
