#include "indexer/index/index_builder.h"

#include "indexer/profile/limits.h"
#include "indexer/support/parallel.h"
#include "indexer/support/tagged.h"

#include <llvm/ADT/ScopeExit.h>

#include <condition_variable>
#include <future>

namespace heatlens {

using namespace index_format;

namespace {

/// Lets chunks through one at a time, in order.
class Turnstile {
public:
  /// Returns false if an earlier chunk has failed.
  bool waitFor(size_t chunk) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return current_ == chunk; });
    return !failed_;
  }

  void pass(size_t chunk, bool succeeded) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return current_ == chunk; });
    ++current_;
    failed_ |= !succeeded;
    changed_.notify_all();
  }

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t current_ = 0;
  bool failed_ = false;
};

} // namespace

IndexBuilder::IndexBuilder(std::string profileName, OutputFile &out, const Progress &progress)
    : profileName_(std::move(profileName)), file_(out), progress_(progress) {}

void IndexBuilder::addFunctions(llvm::ArrayRef<FunctionTable::Name> names,
                                std::vector<FunctionId> &ids) {
  functions_.intern(names, ids);
  if (functions_.size() > limits::functions)
    fail("{0}: more than the limit of {1:N} functions", profileName_, limits::functions);
}

void IndexBuilder::requireRoomForContext() const {
  if (contexts_.nodes.size() >= limits::contexts)
    fail("{0}: more than the limit of {1:N} contexts", profileName_, limits::contexts);
}

NodeId IndexBuilder::context(llvm::ArrayRef<Frame> callers, FunctionId function) {
  requireRoomForContext();
  return contexts_.intern(callers, function);
}

NodeId IndexBuilder::calleeContext(NodeId caller, Location callSite, FunctionId function) {
  requireRoomForContext();
  return contexts_.child(caller, callSite, function);
}

void IndexBuilder::addChunks(size_t count,
                             llvm::function_ref<void(size_t, unsigned, RecordBatch &)> readChunk) {
  std::vector<RecordBatch> batches(std::min<size_t>(threadCount(), count));
  for (RecordBatch &batch : batches)
    batch.summarize_ = !info.summary.hasThresholds();
  Turnstile turnstile;
  std::mutex sinkMutex;
  forEachInParallel(count, [&](size_t chunk, unsigned thread) {
    bool succeeded = false;
    const llvm::scope_exit pass([&] { turnstile.pass(chunk, succeeded); });
    RecordBatch &batch = batches[thread];
    batch.flush_ = [&] {
      if (!turnstile.waitFor(chunk))
        throw Cancelled();
      progress_.report(activity, chunk, count);
      if (!sink)
        commit(batch);
    };
    if (sink)
      batch.divert_ = [&](NodeId context, Record &record) {
        const std::lock_guard lock(sinkMutex);
        divert(batch, context, record);
      };
    batch.clearNames();
    readChunk(chunk, thread, batch);
    batch.flush_();
    // Tables that double copy themselves, and the kernel clears each copy's pages. A format that
    // lists its names first has all of its functions by now.
    constexpr size_t parts = 16;
    if (chunk + 1 == count / parts && !sink && !batch.names_.empty())
      expectGrowth(parts + 2);
    succeeded = true;
  });
  for (const RecordBatch &batch : batches) {
    info.traits |= batch.traits_;
    summary_.add(batch.summary_);
  }
}

void IndexBuilder::expectGrowth(size_t factor) {
  functions_.expectGrowth(factor);
  inlinedPlaces_.reserve(inlinedPlaces_.size() * factor);
}

void IndexBuilder::divert(RecordBatch &batch, NodeId id, Record &record) {
  if (!batch.names_.empty()) {
    std::vector<FunctionId> &ids = batch.builderIds_;
    addFunctions(llvm::ArrayRef(batch.names_).drop_front(ids.size()), ids);
    for (Frame &frame : batch.callers_)
      frame.function = ids[frame.function];
    for (Instance &instance : record.instances()) {
      instance.function = ids[instance.function];
      for (std::vector<Target> *targets : {&instance.targets, &instance.vtables})
        for (Target &target : *targets)
          target.function = ids[target.function];
    }
  }
  record.normalize();
  ++info.records;
  sink(id != none ? id : context(batch.callers_, record[0].function), record);
  batch.callers_.clear();
}

void IndexBuilder::commit(RecordBatch &batch) {
  addFunctions(llvm::ArrayRef(batch.names_).drop_front(batch.builderIds_.size()),
               batch.builderIds_);
  const bool translate = !batch.names_.empty();
  if (translate) {
    for (Frame &frame : batch.callers_)
      frame.function = batch.builderIds_[frame.function];
    for (RecordBatch::Share &share : batch.shares_)
      share.function = batch.builderIds_[share.function];
  }

  constexpr size_t ahead = 16;
  llvm::ArrayRef<Frame> callers = batch.callers_;
  llvm::ArrayRef<RecordBatch::Share> allShares = batch.shares_;
  for (const RecordBatch::Entry &entry : batch.entries_) {
    const auto shares = allShares.take_front(entry.functions);
    allShares = allShares.drop_front(entry.functions);
    // A record's functions lie all over the tables, and the other threads wait for this one.
    for (const RecordBatch::Share &next :
         allShares.drop_front(std::min(ahead, allShares.size())).take_front(entry.functions)) {
      __builtin_prefetch(&functions_.totals[next.function]);
      __builtin_prefetch(&functions_.entries[next.function]);
    }
    for (size_t slot = 0; translate && slot < shares.size(); ++slot)
      llvm::support::endian::write32le(batch.bytes_.data() + entry.tablePosition +
                                           slot * sizeof(FunctionId),
                                       shares[slot].function);
    const NodeId id = entry.context != none
                          ? entry.context
                          : context(callers.take_front(entry.callers), shares[0].function);
    callers = callers.drop_front(entry.callers);

    const uint64_t offset = file_.position() + entry.position;
    if (contexts_.nodes[id].record) {
      repeats_.emplace_back(id, offset);
    } else {
      contexts_.nodes[id].record = offset;
      ++info.records;
    }
    addShares(id, shares);
  }
  file_.append(batch.bytes_.view());
  batch.clearRecords();
}

void IndexBuilder::addShares(NodeId context, llvm::ArrayRef<RecordBatch::Share> shares) {
  std::vector<Node> &nodes = contexts_.nodes;
  addCount(nodes[context].inclusive, shares[0].total);
  for (const RecordBatch::Share &share : shares) {
    if (!share.hasInstance)
      continue;
    FunctionTotals &totals = functions_.totals[share.function];
    addCount(totals.self, share.self);
    addCount(totals.total, share.total);
    addCount(info.totalSamples, share.self);
    fingerprint_ += share.fingerprint * (functions_.entries[share.function].guid | 1);
    if (share.function == nodes[context].function)
      continue;
    inlinedPlaces_.emplace_back(share.function, context);
    // If the function is a caller here too, that frame's subtree already holds these samples.
    NodeId caller = nodes[context].parent;
    while (caller != rootNode && nodes[caller].function != share.function)
      caller = nodes[caller].parent;
    if (caller == rootNode)
      addCount(totals.inclusive, share.total);
  }
}

void IndexBuilder::finish() {
  mergeRepeatedRecords();
  functions_.linkVariants(info);
  // Each table is made on another thread while the sections before it are written.
  auto grouping = std::async(std::launch::async, [&] { return groupPlaces(); });
  contexts_.sumSubtrees(functions_.totals);
  file_.startSection(Nodes);
  file_.appendTable<Node>(contexts_.nodes);
  const std::vector<NodeId> places = grouping.get();

  llvm::SmallVector<char, 0> guidTable;
  auto guidBuckets =
      std::async(std::launch::async, [&] { return functions_.emitGuidTable(guidTable); });
  if (!info.summary.hasThresholds())
    info.summary = info.has(ProfileInfo::ContextSensitive) || !repeats_.empty()
                       ? summarizeWritten(places)
                       : summary_.finish();
  progress_.stopIfCancelled();

  file_.startSection(Functions);
  file_.appendTable<Function>(functions_.entries);
  file_.startSection(Totals);
  file_.appendTable<FunctionTotals>(functions_.totals);
  file_.startSection(Places);
  file_.appendTable<NodeId>(places);
  file_.startSection(Names);
  file_.append(functions_.names);
  file_.startSection(SymbolList);
  file_.append(symbolList);
  file_.startSection(Recorded);
  file_.append(info.isRecording() || !recording.modules.empty() ? tagged::encode(recording) : "");
  guidBuckets.wait();
  file_.startSection(Guids);
  file_.appendTable<char>(guidTable);
  info.identity = info.identity ? info.identity : file_.contentHash();
  info.fingerprint = info.fingerprint ? info.fingerprint : fingerprint_;
  file_.startSection(Info);
  file_.append(tagged::encode(info));
  file_.finish(guidBuckets.get());
}

void IndexBuilder::mergeRepeatedRecords() {
  if (repeats_.empty())
    return;
  std::ranges::sort(repeats_);
  const auto written = file_.mapWritten();
  RecordEncoder encoder;
  ByteWriter bytes;
  RecordSum sum;
  const auto add = [&](uint64_t offset) {
    sum.add([&](Record &part) { readWritten(written, offset, part); });
  };
  for (auto repeat = repeats_.begin(); repeat != repeats_.end();) {
    progress_.stopIfCancelled();
    const NodeId id = repeat->first;
    sum.clear();
    add(contexts_.nodes[id].record);
    for (; repeat != repeats_.end() && repeat->first == id; ++repeat)
      add(repeat->second);
    contexts_.nodes[id].record = file_.position() + bytes.size();
    encoder.encode(sum.result(), bytes);
    if (bytes.size() > 1 << 20 || repeat == repeats_.end()) {
      file_.append(bytes.view());
      bytes.clear();
    }
  }
}

std::vector<NodeId> IndexBuilder::groupPlaces() {
  if (!repeats_.empty()) {
    std::ranges::sort(inlinedPlaces_);
    inlinedPlaces_.erase(llvm::unique(inlinedPlaces_), inlinedPlaces_.end());
  }
  const auto forEachPlace = [&](const auto &visit) {
    for (NodeId id = rootNode + 1; id < contexts_.nodes.size(); ++id)
      visit(contexts_.nodes[id].function, id);
    for (const auto &[function, id] : inlinedPlaces_)
      visit(function, id);
  };
  // Places come in no order, and this fits the cache better than the functions' entries do.
  std::vector<uint64_t> cursors(functions_.size());
  forEachPlace([&](FunctionId function, NodeId) { ++cursors[function]; });
  uint64_t count = 0;
  for (const auto &[function, cursor] : llvm::zip(functions_.entries, cursors)) {
    function.places = cursor;
    function.firstPlace = count;
    cursor = count;
    count += function.places;
  }
  std::vector<NodeId> places(count);
  forEachPlace([&](FunctionId function, NodeId id) { places[cursors[function]++] = id; });
  inlinedPlaces_ = {};
  return places;
}

Summary IndexBuilder::summarizeWritten(llvm::ArrayRef<NodeId> places) const {
  const auto written = file_.mapWritten();
  return summarizeByFunction(functions_.size(), [&](FunctionId id, RecordSum &sum) {
    progress_.stopIfCancelled();
    const Function &function = functions_.entries[id];
    for (const NodeId place : places.slice(function.firstPlace, function.places)) {
      const Node &node = contexts_.nodes[place];
      if (node.function == id && node.record)
        sum.add([&](Record &part) { readWritten(written, node.record, part); });
    }
  });
}

void IndexBuilder::readWritten(const llvm::sys::fs::mapped_file_region &file, uint64_t offset,
                               Record &record) const {
  ByteReader bytes(llvm::StringRef(file.const_data(), file.size()).drop_front(offset));
  bytes.number();
  decodeRecord(bytes, functions_.size(), record);
}

} // namespace heatlens
