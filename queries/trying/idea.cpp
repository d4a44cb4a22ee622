#include "queries/trying/idea.h"

#include "indexer/support/files.h"

namespace heatlens {
namespace {

using llvm::StringRef;

bool setSameVariable(const Idea &one, const Idea &other) {
  return llvm::any_of(one.environment, [&](StringRef mine) {
    return llvm::any_of(other.environment, [&](StringRef theirs) {
      return mine.split('=').first == theirs.split('=').first;
    });
  });
}

bool setSameLevel(const Idea &one, const Idea &other) {
  const auto isLevel = [](StringRef flag) { return flag.starts_with("-O"); };
  return llvm::any_of(one.flags, isLevel) && llvm::any_of(other.flags, isLevel);
}

bool patchSameFile(const Idea &one, const Idea &other) {
  const std::set<std::string> theirs = filesOfPatch(other.patch);
  return llvm::any_of(filesOfPatch(one.patch),
                      [&](const std::string &file) { return theirs.contains(file); });
}

} // namespace

std::string Idea::name() const { return llvm::join(names, " + "); }

std::optional<Idea> Idea::with(const Idea &other) const {
  // A policy is for the very code that it was tuned on.
  const bool spoilsPolicy = (training == Training::Policy && other.changesBuild()) ||
                            (other.training == Training::Policy && changesBuild());
  if (spoilsPolicy || (training != Training::None && other.training != Training::None) ||
      setSameVariable(*this, other) || setSameLevel(*this, other) || patchSameFile(*this, other))
    return std::nullopt;
  Idea both = *this;
  llvm::append_range(both.names, other.names);
  llvm::append_range(both.flags, other.flags);
  llvm::append_range(both.environment, other.environment);
  llvm::append_range(both.replacements, other.replacements);
  llvm::append_range(both.assumptions, other.assumptions);
  both.kind = std::max(kind, other.kind);
  both.patch += other.patch;
  both.training = std::max(training, other.training);
  both.tunedFile += other.tunedFile;
  both.usesBolt |= other.usesBolt;
  return normalize(both.replacements) ? std::optional(both) : std::nullopt;
}

std::set<std::string> filesOfPatch(StringRef patch) {
  std::set<std::string> files;
  const std::vector<StringRef> lines = splitLines(patch);
  for (const auto &[old, now] : llvm::zip(lines, llvm::drop_begin(lines)))
    if (old.starts_with("--- ") && now.starts_with("+++ "))
      for (const StringRef line : {old, now})
        if (const StringRef name = line.drop_front(4).split('\t').first; name != "/dev/null")
          files.insert(name.split('/').second.str());
  return files;
}

} // namespace heatlens
