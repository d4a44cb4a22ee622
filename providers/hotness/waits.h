// A wait is on the innermost line of the user's on its stack, as a sample's cost is.
#pragma once

#include "providers/project/current_lines.h"
#include "providers/project/snapshot.h"

namespace heatlens {

class Ownership;

struct WaitPlace {
  /// None if no stack was seen.
  FunctionId function = none;
  uint32_t offset = 0;
  /// Empty if no frame has its source here.
  std::optional<SourceLine> line;
  /// Only a query sets it.
  std::optional<FollowedLine> now;
};

struct TimeAtPlace {
  WaitPlace place;
  uint64_t time = 0;
  /// For a holder: it was waiting there itself.
  bool isWaiting = false;
};

/// All waits of one kind on one line. Its lists have the longest first.
struct LineWait {
  WaitPlace place;
  WaitKind kind = WaitKind::Other;
  uint64_t time = 0;
  bool isIdle = false;
  /// Symbols.
  std::set<std::string> locks;
  std::vector<TimeAtPlace> holders;
  /// The user's lines that called its function, which may be a mere wrapper of a lock.
  std::vector<TimeAtPlace> callers;
};

/// Finds the lines of a recording's waits, under the snapshot's pin. For one thread.
class WaitLines {
public:
  WaitLines(const Snapshot &snapshot, const Progress &progress);
  ~WaitLines();

  /// The longest comes first.
  std::vector<LineWait> all();
  /// `stack` is an index in Waiting::stacks, or none.
  WaitPlace placeOf(uint32_t stack);
  /// By line: the waits that are not idle, in the calls that a line of this file makes.
  std::map<uint32_t, uint64_t> inCallsOf(const std::string &path);

  /// The user's lines on that stack. The innermost comes first.
  std::vector<WaitPlace> ownPlacesOf(uint32_t stack);
  /// Whether the pin lets that stack through.
  bool isAllowed(uint32_t stack) const;

private:
  const WaitPlace &locate(RecordedStack::Frame frame);

  const Snapshot &snapshot_;
  const Waiting &waiting_;
  const Progress &progress_;
  const std::unique_ptr<Ownership> ownership_;
  std::map<std::pair<FunctionId, uint32_t>, WaitPlace> places_;
};

/// Whether it is long enough to be shown unasked.
bool isNotableWait(uint64_t time, const Waiting &waiting);

} // namespace heatlens
