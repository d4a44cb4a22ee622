#pragma once

#include "present/page.h"
#include "queries/reaggregation.h"
#include "queries/saving.h"

namespace heatlens {

/// What a command that writes a file says once it has.
struct Receipt {
  std::string sentence;
  Json json;
  /// What the file lacks.
  std::vector<std::string> losses;
};

/// An empty `output` is the cache.
Receipt receiptOfIndex(const ProfileIndex &index, const std::string &output, uint64_t bytes);
/// It has no sentence.
Receipt receiptOf(const SavedProfile &saved, const std::string &output);
Receipt receiptOf(const MergeAnswer &merged, size_t profiles, const std::string &output);
Receipt receiptOf(const ProfileIndex &origin, const Reaggregated &merged, const SavedProfile &saved,
                  const std::string &output);
Receipt receiptOf(const CleanAnswer &cleaned);

} // namespace heatlens
