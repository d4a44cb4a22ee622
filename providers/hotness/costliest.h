#pragma once

#include "providers/hotness/file_heat.h"

namespace heatlens {

struct HotLine {
  SourceLine place;
  uint64_t count = 0;
  uint64_t cost = 0;
  FunctionId function = none; ///< None if no function starts around it.
  /// Trimmed, and cut short.
  std::string text;
};

enum class Scope { Project, WithLibraries };

/// The costliest comes first. If the project has no lines, those of libraries are given.
std::vector<HotLine> costliestLines(const Snapshot &snapshot, Scope scope, size_t limit,
                                    const Progress &progress);

/// For a recording: each with its cost, the costliest first. The costs add up to the total.
std::vector<std::pair<FunctionId, uint64_t>>
costliestFunctions(const Snapshot &snapshot, size_t limit, const Progress &progress);

struct FileCost {
  std::string path;
  /// At least that of its costliest line.
  uint64_t cost = 0;
};
/// The files that may have one of the `limit` costliest lines, the likeliest first.
std::vector<FileCost> costliestFiles(const Snapshot &snapshot, Scope scope, size_t limit,
                                     const Progress &progress);

} // namespace heatlens
