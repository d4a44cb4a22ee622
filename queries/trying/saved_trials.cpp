#include "queries/trying/saved_trials.h"

#include "indexer/jobs/store.h"
#include "indexer/support/output_file.h"
#include "indexer/support/tagged.h"

#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

constexpr const char *resultName = "result";

/// An insertion fits any text, so only the very same patch tells that nothing has changed.
bool givesSamePatch(const TryAnswer &answer) try {
  return llvm::StringRef(answer.best.patch)
      .contains(patchOf(answer.best.replacements, answer.root));
} catch (const Error &) {
  return false;
}

} // namespace

std::string trialsFolderOf(const std::string &root) {
  return joinPath(store::directory(), text("trials/{0:x-16}", llvm::xxh3_64bits(root)));
}

void saveTrials(const std::string &folder, const TryAnswer &answer) {
  std::ignore = llvm::sys::fs::create_directories(folder);
  saveFile(joinPath(folder, resultName), tagged::encode(answer));
}

std::optional<TryAnswer> askSavedTrials(const std::string &path) {
  for (llvm::StringRef root = path; !root.empty(); root = llvm::sys::path::parent_path(root))
    if (const std::string saved = joinPath(trialsFolderOf(root.str()), resultName);
        llvm::sys::fs::exists(saved))
      return tagged::decode<TryAnswer>(readFile(saved));
  return std::nullopt;
}

bool canApplyEdits(const TryAnswer &answer) {
  return !answer.best.replacements.empty() && givesSamePatch(answer);
}

} // namespace heatlens
