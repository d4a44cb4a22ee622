#include "indexer/open/merge_profiles.h"

#include "indexer/formats/extbinary_format.h"
#include "indexer/formats/readers.h"
#include "indexer/index/index_builder.h"
#include "indexer/names/names.h"
#include "indexer/open/open_profile.h"
#include "indexer/support/parallel.h"
#include <deque>

namespace heatlens {
namespace {

constexpr uint32_t kindTraits = ProfileInfo::ContextSensitive | ProfileInfo::ProbeBased;

const char *kindOf(uint32_t traits) {
  return std::array{"has line offsets and no contexts", "has line offsets and contexts",
                    "has pseudo-probes and no contexts",
                    "has pseudo-probes and contexts"}[traits & kindTraits];
}

/// Hands an index's records to the builder, as a reader would.
void replay(const ProfileIndex &index, IndexBuilder &builder) {
  std::vector<FunctionTable::Name> names(index.functionCount());
  for (FunctionId function = 0; function < names.size(); ++function)
    names[function] = {index.storedName(function), index.guid(function)};
  std::vector<FunctionId> ids;
  builder.addFunctions(names, ids);
  builder.info.traits = index.info().traits;
  builder.symbolList = index.symbolList();
  std::vector<NodeId> nodes = {ProfileIndex::root};
  Record record;
  for (NodeId id = 1; id < index.nodeCount(); ++id) {
    const ProfileIndex::Node &node = index.node(id);
    nodes.push_back(builder.calleeContext(nodes[node.parent], node.callSite, ids[node.function]));
    if (!node.record)
      continue;
    index.read(id, record);
    for (Instance &instance : record.instances()) {
      instance.function = ids[instance.function];
      for (Target &target : llvm::concat<Target>(instance.targets, instance.vtables))
        target.function = ids[target.function];
    }
    record.normalize();
    builder.sink(nodes.back(), record);
  }
}

class Merger {
public:
  explicit Merger(IndexBuilder &builder) : builder_(builder) {
    builder.activity = "Merging";
    builder.sink = [this](NodeId context, Record &record) { add(context, record); };
  }

  void add(const WeightedProfile &profile) {
    weight_ = profile.weight;
    std::vector<FunctionId> left;
    if (!profile.without.empty())
      builder_.addFunctions(FunctionTable::Name{profile.without, guidOf(profile.without)}, left);
    without_ = left.empty() ? none : left.front();
    builder_.info = {};
    const InputFile file(profile.path);
    const std::string start = file.readUpTo(0, 4096);
    if (looksLikeProfile(start) && !start.starts_with(index_format::magic)) {
      readProfile(file, builder_);
      return noteKind(profile.path);
    }
    const IndexPointer index = openProfile(profile.path, builder_.progress());
    if (index->info().isRecording())
      fail("{0}: it is a recording of {1}, and only sample profiles are merged; convert it first",
           profile.path, index->metric().name);
    add(*index, profile.path);
  }

  void add(const ProfileIndex &index, const std::string &name) {
    replay(index, builder_);
    noteKind(name);
  }

  /// Returns the functions whose checksums differed.
  std::set<FunctionId> finish() {
    builder_.sink = nullptr;
    builder_.info = {
        .format = ProfileFormat::ExtBinary, .version = extbinary::oldestVersion, .traits = traits_};
    builder_.symbolList.clear();
    for (const std::string &symbol : symbols_)
      builder_.symbolList += symbol + '\0';
    builder_.addChunks(1, [&](size_t, unsigned, RecordBatch &batch) {
      for (auto [context, sum] : llvm::enumerate(sums_))
        if (Record record = std::exchange(sum, {}); record.size() > 0)
          batch.addAt(context, record);
    });
    return mismatches_;
  }

private:
  void add(NodeId context, Record &record) {
    const FunctionId function = record[0].function;
    if (function == without_)
      return;
    if (context >= sums_.size())
      sums_.resize(context + 1);
    if (sums_[context].size() == 0)
      sums_[context].reset(function);
    if (!sums_[context].add(record, weight_))
      mismatches_.insert(function);
  }

  void noteKind(const std::string &name) {
    const uint32_t traits = builder_.info.traits;
    if (!first_.empty() && (traits & kindTraits) != (traits_ & kindTraits))
      fail("{0}: it {1}, so it cannot be merged with {2}, which {3}", name, kindOf(traits), first_,
           kindOf(traits_));
    first_ = first_.empty() ? name : first_;
    traits_ |= traits & ~(ProfileInfo::Md5SymbolList | ProfileInfo::Compressed);
    const std::string list = std::exchange(builder_.symbolList, {});
    for (const llvm::StringRef symbol : llvm::split(list, '\0'))
      if (!symbol.empty() && !(traits & ProfileInfo::Md5SymbolList))
        symbols_.insert(symbol.str());
  }

  IndexBuilder &builder_;
  uint64_t weight_ = 1;
  FunctionId without_ = none;
  /// By context.
  std::deque<Record> sums_;
  std::set<FunctionId> mismatches_;
  std::string first_;
  uint32_t traits_ = 0;
  std::set<std::string> symbols_;
};

MergedProfile merged(const std::string &name, const Progress &progress,
                     llvm::function_ref<void(Merger &)> fill) {
  std::set<FunctionId> mismatches;
  MergedProfile result = {buildTemporaryIndex(name, progress, [&](IndexBuilder &builder) {
    Merger merger(builder);
    fill(merger);
    mismatches = merger.finish();
  })};
  for (const FunctionId function : mismatches)
    result.mismatches.insert(result.index->name(function));
  return result;
}

MergedProfile mergeInOrder(llvm::ArrayRef<WeightedProfile> profiles, const Progress &progress) {
  return merged(profiles.front().path, progress, [&](Merger &merger) {
    for (const WeightedProfile &profile : profiles)
      merger.add(profile);
  });
}

} // namespace

MergedProfile mergeProfiles(llvm::ArrayRef<WeightedProfile> profiles, const Progress &progress) {
  // Each part holds sums of its own.
  constexpr size_t mostParts = 4;
  constexpr size_t leastInPart = 8;
  const size_t count = std::min({size_t(threadCount()), mostParts, profiles.size() / leastInPart});
  if (count < 2)
    return mergeInOrder(profiles, progress);
  const auto startOf = [&](size_t part) { return profiles.size() * part / count; };
  std::vector<MergedProfile> parts(count);
  forEachInParallel(count, [&](size_t part, unsigned) {
    parts[part] =
        mergeInOrder(profiles.take_front(startOf(part + 1)).drop_front(startOf(part)), progress);
  });
  MergedProfile result = merged(profiles.front().path, progress, [&](Merger &merger) {
    for (const auto &[part, sums] : llvm::enumerate(parts))
      merger.add(*sums.index, profiles[startOf(part)].path);
  });
  // Which checksum came first is only known in order.
  const auto hasMismatch = [](const MergedProfile &part) { return !part.mismatches.empty(); };
  return hasMismatch(result) || llvm::any_of(parts, hasMismatch) ? mergeInOrder(profiles, progress)
                                                                 : result;
}

} // namespace heatlens
