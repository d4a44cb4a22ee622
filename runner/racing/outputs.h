#pragma once

#include "runner/run/run.h"

#include <map>
#include <set>

namespace heatlens {

/// One of the things that a run leaves.
struct OutputPart {
  enum class Kind { StandardOutput, Status, File };
  Kind kind = Kind::StandardOutput;
  /// Only for a file.
  std::string path;

  auto operator<=>(const OutputPart &) const = default;
};

/// A hash or the value of each part. A file that is gone by the end of the run is no part.
using Outputs = std::map<OutputPart, std::string>;

/// To be called before anything else writes the files.
Outputs outputsOf(const Ending &ending, const Run::Captured &captured,
                  const std::set<std::string> &files);

/// Compares all runs of two programs.
class OutputComparison {
public:
  /// `side` is 0 for the old program, which comes first, and 1 for the new one.
  void add(size_t side, const Outputs &outputs);

  enum class Verdict {
    Same,
    Differs,
    /// The old program does not even agree with itself, as with a time stamp.
    Varies
  };
  std::vector<OutputPart> partsThat(Verdict verdict) const;

private:
  std::optional<Outputs> first_;
  std::map<OutputPart, Verdict> verdicts_;
};

} // namespace heatlens
