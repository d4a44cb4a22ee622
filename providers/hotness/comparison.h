#pragma once

#include "providers/hotness/file_heat.h"

namespace heatlens {

/// Two profiles side by side, each as shares of its own total. docs/recording.md has the test.

struct Change {
  double baseShare = 0;
  double share = 0;
  /// It is more than sampling noise.
  bool isSignificant = false;

  double difference() const { return share - baseShare; }
  /// "+2.1%", in points of the whole.
  std::string label() const;
};

struct FunctionChange : Change {
  std::string name;
  /// In the new profile, or none.
  FunctionId function = none;
};

/// Throws unless the two count the same kind of thing.
void requireComparable(const ProfileIndex &base, const ProfileIndex &current);

/// Each function with what is inlined into it. The largest growth comes first.
std::vector<FunctionChange> compareFunctions(const ProfileIndex &base, const ProfileIndex &current);

/// By the lines of `heat`. A line that took the place of others is compared with those.
std::map<uint32_t, Change> compareLines(const Snapshot &base, const FileHeat &heat,
                                        const Progress &progress);

} // namespace heatlens
