#include "providers/code/row_counts.h"

#include "providers/contexts/instances.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/ProfileData/SampleProf.h>

namespace heatlens {
namespace {

/// Sums the profile's instances onto the inlined copies in a function that they stand for.
class ScopeCounts {
public:
  ScopeCounts(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
              const Progress &progress)
      : index_(*file.snapshot.index), scopes_(function.scopes), counts_(scopes_.size()),
        isExact_(!unit.binary.empty() && !index_.info().has(ProfileInfo::ProbeBased)),
        hasDiscriminators_(!index_.info().has(ProfileInfo::ProbeBased) &&
                           !index_.metric().isAdditive()) {
    std::vector<FunctionId> functions;
    for (uint32_t id = 0; id < scopes_.size(); ++id)
      for (const FunctionId name : index_.findVariants(scopes_[id].function)) {
        const uint32_t parent = scopes_[id].parent;
        const uint32_t offset =
            parent == none ? 0 : lineOffset(scopes_[id].callLine, scopes_[parent].functionLine);
        callees_[{parent, offset, name}].push_back(id);
        functions.push_back(name);
      }
    for (const CodeRow &row : function.rows)
      if (copiesOf(row) > 1) {
        uint32_t &most = mostCopies_[{row.scope, row.line}];
        most = std::max(most, copiesOf(row));
      }
    if (index_.info().has(ProfileInfo::ProbeBased)) {
      const auto map = file.heat ? file.heat->file->map : file.snapshot.sources->mainMap(progress);
      map->loadDefiners(functions, progress);
      probeSites_ = map->sitesOf(functions);
    }
    forEachInstance(file.snapshot, functions, progress,
                    [&](const InstanceInContext &found) { add(found); });
  }

  bool isExact() const { return isExact_; }

  Count of(const CodeRow &row) const {
    if (row.scope == none || row.line == 0)
      return std::nullopt;
    const auto &counts = counts_[row.scope];
    const uint32_t offset = lineOffset(row.line, scopes_[row.scope].functionLine);
    // The count of an unrolled or vectorised line says nothing of the loop that does the leftovers.
    if (copiesOf(row) < mostCopies_.lookup({row.scope, row.line}))
      return std::nullopt;
    if (const auto found = counts.find({offset, baseOf(row.discriminator)});
        found != counts.end() && (isExact_ || row.discriminator))
      return found->second / copiesOf(row);
    Count largest;
    for (auto entry = counts.lower_bound({offset, 0});
         entry != counts.end() && entry->first.offset == offset; ++entry)
      largest = std::max(largest.value_or(0), entry->second);
    // A line without a record never ran, unless this build inlined what the profiled one did not.
    return (isExact_ && row.discriminator) || (!largest && (isExact_ || !counts.empty())) ? 0
                                                                                          : largest;
  }

private:
  bool isFlowSensitive() const { return index_.info().has(ProfileInfo::FlowSensitive); }
  /// A profile multiplies the counts of unrolled and vectorised code by this.
  uint32_t copiesOf(const CodeRow &row) const {
    return hasDiscriminators_ && !isFlowSensitive()
               ? llvm::DILocation::getDuplicationFactorFromDiscriminator(row.discriminator)
               : 1;
  }
  uint32_t baseOf(uint32_t discriminator) const {
    return !hasDiscriminators_ ? 0
           : isFlowSensitive()
               ? discriminator
               : llvm::DILocation::getBaseDiscriminatorFromDiscriminator(discriminator);
  }

  llvm::SmallVector<uint32_t> lineOffsetsOf(FunctionId function, uint32_t offset) const {
    if (!index_.info().has(ProfileInfo::ProbeBased))
      return {offset & 0xffff};
    llvm::SmallVector<uint32_t> offsets;
    if (const auto sites = probeSites_.find(function); sites != probeSites_.end())
      for (const Spot &spot :
           std::ranges::equal_range(sites->second.front().spots, offset, {}, &Spot::offset))
        offsets.push_back(lineOffset(spot.line, sites->second.front().line));
    return offsets;
  }

  /// Whether the frame at `position` was a copy inside another function, and so not this code.
  bool wasInlinedAt(const InstanceInContext &found, size_t position) {
    size_t up = found.frames.size() - 1 - position;
    uint32_t instance = found.position;
    for (; up > 0 && instance != 0; --up)
      instance = found.record[instance].parent;
    const ProfileInfo &info = index_.info();
    if (instance != 0)
      return !info.has(ProfileInfo::PreInlined) ||
             (found.record[instance].attributes & llvm::sampleprof::ContextWasInlined);
    NodeId node = found.node;
    for (; up > 0; --up)
      node = index_.node(node).parent;
    const auto [known, isNew] = inlinedNodes_.try_emplace(node);
    return isNew ? known->second = position > 0 && wasInlined(index_, node) : known->second;
  }

  uint32_t descend(uint32_t scope, llvm::ArrayRef<Frame> frames) const {
    for (; frames.size() > 1 && scope != none; frames = frames.drop_front()) {
      const uint32_t parent = std::exchange(scope, none);
      for (const uint32_t offset : lineOffsetsOf(frames[0].function, frames[0].callSite.offset))
        if (const auto found = callees_.find({parent, offset, frames[1].function});
            found != callees_.end())
          for (const uint32_t candidate : found->second)
            if (scope == none ||
                baseOf(scopes_[candidate].callDiscriminator) == frames[0].callSite.discriminator)
              scope = candidate;
    }
    return scope;
  }

  void add(const InstanceInContext &found) {
    for (size_t first = 0; first < found.frames.size(); ++first) {
      const auto root = callees_.find({none, 0, found.frames[first].function});
      const uint32_t scope = root == callees_.end()
                                 ? none
                                 : descend(root->second.front(), found.frames.drop_front(first));
      if (scope == none || wasInlinedAt(found, first))
        continue;
      std::map<Location, uint64_t> own;
      for (const Sample &sample : found.instance().samples)
        for (const uint32_t offset :
             lineOffsetsOf(found.instance().function, sample.location.offset)) {
          uint64_t &count = own[{offset, hasDiscriminators_ ? sample.location.discriminator : 0}];
          count = std::max(count, sample.count);
        }
      for (const auto &[location, count] : own)
        addCount(counts_[scope][location], count);
      return;
    }
  }

  const ProfileIndex &index_;
  const std::vector<CodeScope> &scopes_;
  std::vector<std::map<Location, uint64_t>> counts_;
  const bool isExact_;
  const bool hasDiscriminators_;
  /// By the caller's scope, the offset of the call and the callee.
  std::map<std::tuple<uint32_t, uint32_t, FunctionId>, std::vector<uint32_t>> callees_;
  /// By scope and line.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> mostCopies_;
  SiteTable probeSites_;
  llvm::DenseMap<NodeId, bool> inlinedNodes_;
};

} // namespace

RowCounts countRows(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
                    const Progress &progress) {
  const auto counts = std::make_shared<const ScopeCounts>(file, unit, function, progress);
  return {[counts](const CodeRow &row) { return counts->of(row); }, counts->isExact()};
}

} // namespace heatlens
