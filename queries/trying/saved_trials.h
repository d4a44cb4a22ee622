#pragma once

#include "queries/trying/trial.h"

#include <optional>

namespace heatlens {

/// Where the results for the project with this root are kept.
std::string trialsFolderOf(const std::string &root);
void saveTrials(const std::string &folder, const TryAnswer &answer);

/// The last result of the project that has this file or folder.
std::optional<TryAnswer> askSavedTrials(const std::string &path);
/// Whether its edits still fit the files on disk.
bool canApplyEdits(const TryAnswer &answer);

} // namespace heatlens
