#pragma once

#include "indexer/index/context_trie.h"
#include "indexer/index/function_table.h"
#include "indexer/index/index_file.h"
#include "indexer/index/record_batch.h"
#include "indexer/profile/recording.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// Writes an index. Records stream to the file; only the tables of functions and contexts are held
/// in memory. The same input gives the same bytes, on any number of threads.
class IndexBuilder {
public:
  IndexBuilder(std::string profileName, OutputFile &out, const Progress &progress);

  /// Readers set the format, the traits that it declares, and the summary if it has one. An
  /// identity or a fingerprint that is set stays.
  ProfileInfo info;
  std::string symbolList;
  Recording recording;
  /// While it is set, records go there and not into the index: normalized, with the builder's ids,
  /// one at a time and in any order.
  std::function<void(NodeId context, Record &)> sink;
  const char *activity = "Indexing the profile";

  /// Appends the id of each function to `ids`.
  void addFunctions(llvm::ArrayRef<FunctionTable::Name> names, std::vector<FunctionId> &ids);
  NodeId context(llvm::ArrayRef<Frame> callers, FunctionId function);
  NodeId calleeContext(NodeId caller, Location callSite, FunctionId function);
  void expectFunctions(size_t count) { functions_.reserve(count); }
  void expectContexts(size_t count) { contexts_.reserve(count); }

  /// Runs `readChunk` on several threads and adds the chunks in order. Records of one context are
  /// summed. `readChunk` must not call the builder.
  void addChunks(size_t count,
                 llvm::function_ref<void(size_t chunk, unsigned thread, RecordBatch &)> readChunk);
  const Progress &progress() const { return progress_; }
  void finish();

private:
  void requireRoomForContext() const;
  void expectGrowth(size_t factor);
  void commit(RecordBatch &batch);
  void divert(RecordBatch &batch, NodeId context, Record &record);
  void addShares(NodeId context, llvm::ArrayRef<RecordBatch::Share> shares);
  void mergeRepeatedRecords();
  std::vector<NodeId> groupPlaces();
  Summary summarizeWritten(llvm::ArrayRef<NodeId> places) const;
  void readWritten(const llvm::sys::fs::mapped_file_region &file, uint64_t offset,
                   Record &record) const;

  std::string profileName_;
  IndexFileWriter file_;
  const Progress &progress_;
  FunctionTable functions_;
  ContextTrie contexts_;
  std::vector<std::pair<FunctionId, NodeId>> inlinedPlaces_;
  /// The offsets of records for contexts that already had one.
  std::vector<std::pair<NodeId, uint64_t>> repeats_;
  SummaryBuilder summary_;
  uint64_t fingerprint_ = 0;
};

} // namespace heatlens
