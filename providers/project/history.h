#pragma once

#include "providers/project/sources.h"

namespace heatlens {

/// Gets back the text that a file had when it was profiled.

/// For a file that was mapped through debug information. If it has changed, its content becomes the
/// old text, or else a stand-in for that. Returns false if there is neither.
bool restoreProfiledText(MappedFile &file, const Sources &sources, const Progress &progress);

/// For a file that the profile fits. The first mapping that is kept for a profile stays.
/// `callees` are kept with it, so that its lines still take their cost.
void keepMapping(const MappedFile &file, llvm::ArrayRef<FunctionId> callees,
                 const Sources &sources);

/// The store keeps these three strings, each after its length.
struct KeptMapping {
  /// The key of the kept text.
  std::string text;
  /// A UnitMap.
  std::string unit;
  /// CodeLibrary::buildName(), if it came from a binary.
  std::string build;

  static std::optional<KeptMapping> of(const std::string &path, const ProfileIndex &index,
                                       const PathMap &paths);
  bool isOf(llvm::StringRef content) const;
  /// Empty if the text is lost.
  std::optional<MappedFile> open(const std::string &path, const IndexPointer &index,
                                 const PathMap &paths, const Progress &progress) const;
};

} // namespace heatlens
