#include "queries/trying/hand_over.h"

#include "indexer/support/shell.h"
#include "runner/counting/engines.h"

namespace heatlens {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

std::string replaced(StringRef text, StringRef part, StringRef with) {
  return llvm::join(llvm::split(text, part), with);
}

/// GCC names each file of counts by the path of its object, with '#' for '/' or as it is.
void keepCounts(const std::string &counts, const std::string &kept, const PrivateCopy &copy) {
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(counts)) {
    if (!entry.is_regular_file())
      continue;
    const std::string name = copy.asUsers(entry.path().string().substr(counts.size()));
    const fs::path target = kept + replaced(name, replaced(copy.prefix(), "/", "#"), "");
    fs::create_directories(target.parent_path());
    fs::copy_file(entry, target);
  }
}

std::string keep(const std::string &path, const std::string &folder, const PrivateCopy &copy) {
  const std::string kept = joinPath(folder, "profile" + fs::path(path).extension().string());
  if (fs::is_directory(path))
    keepCounts(path, kept, copy);
  else
    saveFile(kept, path.ends_with(".json") ? copy.asUsers(readFile(path)) : readFile(path));
  return kept;
}

/// A build may go on using an earlier result, so each has a folder of its own.
std::string newFolderUnder(const std::string &folder) {
  for (size_t number = 1;; ++number)
    if (const std::string path = joinPath(folder, std::to_string(number));
        fs::create_directories(path))
      return path;
}

} // namespace

Improvement handOver(const Prepared &winner, const Laboratory &laboratory,
                     const std::string &folder) {
  const Idea &idea = winner.idea;
  const PrivateCopy &copy = laboratory.copy();
  const std::string own = newFolderUnder(folder);
  Improvement best = {.names = idea.names,
                      .flags = idea.flags,
                      .environment = idea.environment,
                      .patch = idea.patch + patchOf(idea.replacements, laboratory.root()),
                      .replacements = idea.replacements,
                      .launcher = winner.recipe.launcher,
                      .assumptions = idea.assumptions};
  for (Replacement &replacement : best.replacements)
    replacement.path = copy.asUsers(replacement.path);
  if (!best.patch.empty()) {
    best.patchFile = joinPath(own, "faster.patch");
    saveFile(best.patchFile, best.patch);
  }
  llvm::append_range(best.flags, winner.profileFlags);
  if (!winner.learnt.empty()) {
    const std::string kept = keep(winner.learnt, own, copy);
    for (std::string &word : llvm::concat<std::string>(best.flags, best.launcher))
      word = replaced(word, winner.learnt, kept);
  }
  if (idea.usesBolt) {
    const std::string program = copy.asUsers(laboratory.stage().program());
    std::vector<std::string> words = {findBolt(), program, "-o", program + ".bolt"};
    llvm::append_range(words, boltFlags(keep(winner.boltProfile, own, copy)));
    best.flags.emplace_back("-Wl,--emit-relocs");
    best.afterBuild = text("{0} && mv {1} {2}", llvm::join(llvm::map_range(words, forShell), " "),
                           forShell(program + ".bolt"), forShell(program));
  }
  return best;
}

} // namespace heatlens
