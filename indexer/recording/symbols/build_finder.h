#pragma once

#include "indexer/binary/unwind_table.h"
#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

inline Recording::Found foundOf(const Build &build) {
  using enum Recording::Found;
  return !build.debug.empty() ? DebugInformation : !build.program.empty() ? Program : Nothing;
}

/// Finds the files of the builds that were recorded. One with a build id is taken under any name,
/// and under no other id.
class BuildFinder {
public:
  /// `path` is the recording's. `given` is the binary that the user named, or "".
  BuildFinder(std::string path, std::string given, const Recording &recording,
              const Progress &progress);

  /// Whether the given binary stands for this module: by its build id, or without one by name.
  bool isGivenFor(const RecordedModule &module) const;
  const std::string &given() const { return given_; }
  const std::string &givenId() const { return givenId_; }

  /// Both paths are empty if it is not on this machine.
  Build findHere(uint32_t module);
  /// Asks debuginfod for what is missing.
  Build find(uint32_t module);
  UnwindTable unwindTable(uint32_t module);

private:
  Build search(const RecordedModule &module);
  const std::vector<std::string> &neighbours();

  const std::string recording_;
  const std::string given_;
  const std::string givenId_;
  const std::vector<RecordedModule> &modules_;
  const std::vector<KeptCopy> &copies_;
  const Progress &progress_;
  /// By path and build id.
  std::map<std::pair<std::string, std::string>, Build> found_;
  std::optional<std::vector<std::string>> neighbours_;
};

} // namespace heatlens
