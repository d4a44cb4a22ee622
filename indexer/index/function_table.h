#pragma once

#include "indexer/index/index_format.h"
#include "indexer/profile/profile_info.h"

namespace heatlens {

/// The functions of an index that is being built.
class FunctionTable {
public:
  struct Name {
    llvm::StringRef text; ///< Empty if only the GUID is known.
    uint64_t guid = 0;
  };

  FunctionId intern(const Name &name);
  /// Appends the ids to `ids`. Much quicker than one at a time, since the cache misses overlap.
  void intern(llvm::ArrayRef<Name> batch, std::vector<FunctionId> &ids);
  void reserve(size_t count);
  /// Reserves only memory that stays untouched if the guess is too high.
  void expectGrowth(size_t factor);
  /// Links each name with a suffix to its stem, and notes what kind of names there are.
  void linkVariants(ProfileInfo &info);
  /// Replaces `bytes` with the hash table, and returns the offset of its buckets.
  uint64_t emitGuidTable(llvm::SmallVectorImpl<char> &bytes) const;

  uint32_t size() const { return entries.size(); }

  std::vector<index_format::Function> entries;
  std::vector<index_format::FunctionTotals> totals;
  std::string names;

private:
  /// Library maps cannot prefetch, and looking up millions of GUIDs is all cache misses.
  struct Slot {
    uint32_t hash = 0;
    FunctionId function = none;
  };
  size_t homeOf(uint32_t hash) const { return uint64_t(hash) * slots_.size() >> 32; }

  std::vector<Slot> slots_;
  std::vector<FunctionId> dotted_;
  uint32_t named_ = 0;
};

} // namespace heatlens
