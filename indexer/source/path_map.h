#pragma once

#include "indexer/source/unit_map.h"
#include "indexer/support/problem.h"

#include <map>

namespace heatlens {

/// Relates the paths of a build, which may have happened elsewhere, to those of the checkout.
class PathMap {
public:
  /// `prefixes` maps build folders to local ones.
  PathMap(std::string root, std::map<std::string, std::string> prefixes)
      : root_(std::move(root)), prefixes_(std::move(prefixes)) {}

  const std::string &root() const { return root_; }
  void addPrefix(const std::string &from, const std::string &to) {
    prefixes_.try_emplace(from, to);
  }
  /// A file or folder that the user has moved since. Both paths are canonical.
  struct Rename {
    std::string from;
    std::string to;
  };
  void setRenames(std::vector<Rename> renames) { renames_ = std::move(renames); }
  bool hasRenames() const { return !renames_.empty(); }
  std::vector<std::string> formerPathsOf(const std::string &path) const;

  /// Applies the longest of the user's prefixes, if any fits.
  std::string remap(llvm::StringRef buildPath) const;
  /// Remapped, absolute, free of links and renamed. The file need not exist.
  std::string normalize(llvm::StringRef buildPath) const;
  /// The local file for a normalized path, or "".
  std::string localPathOf(const std::string &path) const;

  /// Picks the normalized `candidates` that stand for `localPath`. It adds a problem if that is a
  /// guess, or if it cannot be decided.
  std::vector<SourceFile> match(const std::string &localPath, llvm::ArrayRef<SourceFile> candidates,
                                std::vector<Problem> &problems) const;

private:
  std::string afterRenames(const std::string &path) const;
  std::string findUnderRoot(llvm::StringRef path) const;

  std::string root_;
  std::map<std::string, std::string> prefixes_;
  std::vector<Rename> renames_;
};

/// Whether `content` has this hexadecimal MD5, with either kind of line ending.
bool hasMd5(llvm::StringRef content, llvm::StringRef md5);

} // namespace heatlens
