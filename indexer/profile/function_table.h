#pragma once

#include "indexer/profile/index_format.h"
#include "indexer/profile/profile_info.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace heatlens {

/// The functions of an index that is being built.
class FunctionTable {
public:
  /// `name` is empty if only the GUID is known.
  FunctionId intern(llvm::StringRef name, uint64_t guid);
  void reserve(size_t count);
  /// Links each name with a suffix to its stem, and notes what kind of names there are.
  void linkVariants(ProfileInfo &info);
  /// Replaces `bytes` with the hash table, and returns the offset of its buckets.
  uint64_t emitGuidTable(llvm::SmallVectorImpl<char> &bytes) const;

  uint32_t size() const { return entries.size(); }

  std::vector<index_format::Function> entries;
  std::vector<index_format::FunctionTotals> totals;
  std::string names;

private:
  boost::unordered_flat_map<uint64_t, FunctionId> idsByGuid_;
  std::vector<FunctionId> dotted_;
  uint32_t named_ = 0;
};

} // namespace heatlens
