#pragma once

#include "indexer/index/index_builder.h"
#include "indexer/recording/stacks/stacks.h"

#include <llvm/ADT/DenseSet.h>
#include <set>

namespace heatlens {

/// A function with a line of it.
struct StackFrame {
  FunctionId function = none;
  uint32_t offset = 0;
  bool isInlined = false;

  uint64_t key() const { return uint64_t(function) << 32 | offset; }
};

/// Gives a recording's source frames the functions and offsets that a sample profile would have.
class FrameTable {
public:
  /// Names the addresses that have no frame yet.
  FrameTable(StackSet &set, IndexBuilder &builder);

  /// The outermost comes first. The last one has the address's own line.
  llvm::ArrayRef<StackFrame> at(uint32_t address) const { return frames_[address]; }
  const std::string &nameOf(FunctionId function) const { return *names_.at(function); }

  /// What Recording::sites holds. Call it last.
  std::string takeSites();

private:
  /// One range of source, or one symbol without debug information.
  struct Range {
    /// The usual line offset if it is free. Lines of other files, and wrapped ones, get another.
    uint32_t offsetOf(uint32_t file, uint32_t line);

    Definition definition;
    bool hasExtent = false;
    /// Set where other ranges have the same name.
    std::string uniqueName;
    FunctionId function = none;
    /// The name that `function` is for. A clone has the range of its original.
    std::string name;
    boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, uint32_t> offsets;
    llvm::DenseSet<uint32_t> taken;
  };

  /// Returns the range of each frame of each address.
  std::vector<Range *> findRanges();
  void nameNamesakes();
  FunctionId functionNamed(const std::string &name);

  StackSet &set_;
  IndexBuilder &builder_;
  /// By stem, file, and line or module.
  std::map<std::tuple<llvm::StringRef, uint32_t, uint32_t>, Range> ranges_;
  std::map<std::string, FunctionId> ids_;
  llvm::DenseMap<FunctionId, const std::string *> names_;
  std::vector<std::vector<StackFrame>> frames_;
};

} // namespace heatlens
