#pragma once

#include "indexer/formats/writers.h"
#include "indexer/open/merge_profiles.h"
#include "queries/inquiry.h"

/// The requests that write profiles, or delete what is stored.
namespace heatlens {

struct SavedProfile {
  /// What the format cannot hold, in the writer's words.
  std::vector<std::string> losses;
  std::vector<Problem> problems;
};
/// `written` is `origin`, or was made of it. Without a format it goes by the path.
SavedProfile saveDerived(const ProfileIndex &origin, const ProfileIndex &written,
                         const std::string &path, std::optional<OutputFormat> format,
                         const Progress &progress);

/// For the GCC that built the profile's program, or else for the one on the PATH.
OutputFormat chooseGccFormat(Inquiry &inquiry);

/// Into the cache if `path` is empty. A file gets all events of a recording, unless one is chosen.
/// Returns the size.
uint64_t saveIndex(Inquiry &inquiry, const std::string &path);

struct MergeAnswer : MergedProfile {
  SavedProfile saved;
};
MergeAnswer saveMerged(llvm::ArrayRef<WeightedProfile> profiles, const std::string &path,
                       std::optional<OutputFormat> format, const Progress &progress);

struct CleanAnswer {
  std::string folder;
  uint64_t freed = 0;
  uint64_t bytes = 0;
};
/// Without `all`, only what no profile needs.
CleanAnswer cleanStore(bool all);

} // namespace heatlens
