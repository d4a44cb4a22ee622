#pragma once

#include "providers/contexts/calls.h"
#include "providers/contexts/contexts.h"
#include "providers/hotness/cost.h"
#include "providers/hotness/waits.h"

namespace heatlens {

struct LineHeat {
  /// Empty for a line that only has calls. 0 means compiled and never sampled.
  std::optional<uint64_t> count;
  Cost cost;
  /// The part of the cost that is in code of others.
  uint64_t absorbed = 0;
  /// 1 for the file's costliest. 0 if it was never sampled.
  uint32_t rank = 0;
  ContextTally contexts;
  /// Under the line's calls. Without what the line has itself, and a recursive sample counts once.
  uint64_t callSamples = 0;
  /// The hottest comes first.
  std::vector<Neighbour> callees;

  /// The longest comes first.
  std::vector<LineWait> waits;
  /// Those of the user's functions that it calls, unless they are idle.
  uint64_t waitsInCalls = 0;

  /// Whether an edit of the line would lose a figure.
  bool hasFigures() const { return isSampled() || !waits.empty(); }
  bool isSampled() const { return count > 0 || cost.total > 0; }
};

/// One range of source, with all the names that it has in the profile.
struct FunctionHeat {
  enum class State { Ok, Stale, Ambiguous };

  /// The hottest comes first.
  std::vector<FunctionId> names;
  uint32_t line = 0;
  uint32_t endLine = 0;
  FunctionTotals totals;
  /// A stale function has no lines. An ambiguous one has only those that are surely its own, and
  /// its totals may include its namesakes'.
  State state = State::Ok;
  /// Too few counts miss their lines for it to be stale, but some do.
  bool hasMisfit = false;
  ContextTally contexts;
};

/// Lines start at 1, and refer to `file->content`.
struct FileHeat {
  Snapshot snapshot;
  std::shared_ptr<const MappedFile> file;
  std::map<uint32_t, LineHeat> lines;
  uint32_t sampledLines = 0;
  /// Ordered by line.
  std::vector<FunctionHeat> functions;
  std::vector<Problem> problems;
  /// Only after followEdits(): the lines that took the place of sampled ones.
  std::set<uint32_t> staleLines;

  /// The innermost, or null.
  const FunctionHeat *functionAt(uint32_t line) const;
};

enum class Namesakes {
  /// Looks through the whole program for static functions that share a name with the file's.
  Search,
  /// Quicker on a large program, but it may count such a function's samples here.
  KnownSoFar
};

FileHeat fileHeat(const Snapshot &snapshot, const std::string &path, Namesakes namesakes,
                  const Progress &progress);

/// Moves the heat to the lines of the file as it is on disk now.
FileHeat followEdits(FileHeat heat);

} // namespace heatlens
