#pragma once

#include "queries/ports.h"

namespace heatlens {

/// Relates the tables of one unit to the source as the user has it now.
class TableEdits {
public:
  /// `own` is for the file of `ports`, and may be null.
  TableEdits(const FilePorts &ports, const LoadedCode &unit, LineTracker *own, CurrentLines &others,
             const Progress &progress)
      : ports_(ports), unit_(unit), others_(others), progress_(progress),
        trackers_{{ports.code->path, own}} {}

  bool isStale(const InstructionTable &table, const LoopModel &loop);
  /// With its sources moved, and what has been edited marked as stale.
  TablePointer follow(const TablePointer &table);

private:
  /// Null if the file is as it was, or that cannot be told.
  LineTracker *trackerOf(const std::string &path);
  std::string compiledText(const std::string &path) const;

  const FilePorts &ports_;
  const LoadedCode &unit_;
  CurrentLines &others_;
  const Progress &progress_;
  std::map<std::string, LineTracker *> trackers_;
};

} // namespace heatlens
