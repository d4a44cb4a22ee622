#pragma once

#include "indexer/index/function_table.h"
#include "indexer/index/record_codec.h"
#include "indexer/profile/profile_info.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <llvm/Support/xxhash.h>

#include <functional>

namespace heatlens {

/// Takes the records of one chunk of a profile, on one thread, and does all the work on them that
/// needs no shared state. A chunk's functions all come from function(), or all from the builder.
class RecordBatch {
public:
  /// `name` must stay valid until the chunk ends.
  FunctionId function(llvm::StringRef name);
  /// `callers` are the frames above the record's function. The record is normalized in passing.
  void add(llvm::ArrayRef<Frame> callers, Record &record);
  /// For a context that came from the builder.
  void addAt(NodeId context, Record &record);
  void set(ProfileInfo::Trait trait) { traits_ |= trait; }

private:
  friend class IndexBuilder;

  struct NameHash {
    using is_avalanching = void;
    size_t operator()(llvm::StringRef name) const { return llvm::xxh3_64bits(name); }
  };
  /// What one record adds to one function.
  struct Share {
    FunctionId function = none;
    bool hasInstance = false;
    uint64_t self = 0;
    uint64_t total = 0;
    /// Linear in the counts, so that merging records leaves the sum as it is.
    uint64_t fingerprint = 0;
  };
  struct Entry {
    NodeId context;
    uint32_t callers;
    uint32_t functions; ///< The length of its table, and of its run in shares_.
    size_t position;
    size_t tablePosition;
  };

  void encode(NodeId context, uint32_t callers, Record &record);
  void addShares(const Record &record);
  void clearRecords();
  void clearNames();

  std::function<void()> flush_;
  /// If it is set, it takes each record in place of encode().
  std::function<void(NodeId context, Record &)> divert_;
  bool summarize_ = false;
  uint32_t traits_ = 0;
  SummaryBuilder summary_;

  boost::unordered_flat_map<llvm::StringRef, FunctionId, NameHash> idsByName_;
  std::vector<FunctionTable::Name> names_;
  std::vector<FunctionId> builderIds_;

  RecordEncoder encoder_;
  ByteWriter bytes_;
  std::vector<Entry> entries_;
  std::vector<Frame> callers_;
  std::vector<Share> shares_;
  std::vector<uint32_t> path_;
  std::vector<uint32_t> timesOnPath_;
};

} // namespace heatlens
