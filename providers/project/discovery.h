#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/progress.h"

#include <string>
#include <vector>

namespace heatlens {

/// The files under a project's root that heatlens could use.
struct FoundFiles {
  /// The newest comes first, and what heatlens made of another profile last.
  std::vector<std::string> profiles;
  /// Those that are surely named as profiles, and do not start like one. The newest comes first.
  std::vector<std::string> brokenProfiles;
  std::vector<std::string> programs;
  /// Folders with a compile database, the shallowest first.
  std::vector<std::string> databases;
  std::vector<std::string> cFiles;

  bool operator==(const FoundFiles &) const = default;
};

/// Looks at a bounded number of files, the shallow ones first.
FoundFiles findFiles(const std::string &root, const Progress &progress);

/// For one of `brokenProfiles`.
Problem whyBroken(const std::string &path);

/// The program with debug information whose functions cover most of the profile, or "". Of several
/// that cover as much, the one with the fewest other functions.
std::string bestBinaryFor(const ProfileIndex &index, llvm::ArrayRef<std::string> programs,
                          const Progress &progress);

} // namespace heatlens
