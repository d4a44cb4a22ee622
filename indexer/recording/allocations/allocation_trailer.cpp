#include "indexer/recording/allocations/allocation_trailer.h"

#include "indexer/support/tagged.h"
#include "indexer/support/trailer.h"

namespace heatlens {
namespace {

constexpr const char *magic = "HEATALC1";

/// A key of `weights` has `extra` numbers after its stack.
void removeCounting(const StackSet &set, size_t extra, decltype(StackSet::stacks) &weights) {
  std::vector<bool> isCounting;
  for (const RecordedModule &module : set.recording.modules)
    isCounting.push_back(llvm::StringRef(module.path).ends_with(allocationLibrary));
  const auto counts = [&](uint32_t address) { return isCounting[set.addresses[address].module]; };
  const auto isUsers = [&](uint32_t address) {
    return set.recording.modules[set.addresses[address].module].path != StackSet::kernel;
  };
  for (const auto &[key, weight] : std::exchange(weights, {})) {
    const llvm::ArrayRef<uint32_t> stack = llvm::ArrayRef(key).drop_back(extra);
    if (const auto *innermost = llvm::find_if(stack, isUsers);
        innermost != stack.end() && counts(*innermost))
      continue;
    std::vector<uint32_t> kept;
    std::ranges::remove_copy_if(stack, std::back_inserter(kept), counts);
    kept.insert(kept.end(), stack.end(), stack.end() + extra);
    addCount(weights[kept], weight);
  }
}

void addStacks(const AllocationLog &log, StackSet &set) {
  std::vector<uint32_t> modules;
  for (const AllocationLog::Module &module : log.modules)
    modules.push_back(set.moduleOfMapping(module.path, module.buildId));
  boost::unordered_flat_map<std::pair<uint32_t, uint64_t>, uint32_t> addresses;
  for (const AllocationLog::Stack &logged : log.stacks) {
    std::vector<uint32_t> stack;
    for (const auto [module, offset] : logged.frames) {
      if (module >= modules.size()) {
        stack.push_back(none);
        continue;
      }
      const auto [known, isNew] = addresses.try_emplace({module, offset}, set.addresses.size());
      if (isNew)
        set.addresses.push_back({.module = modules[module], .value = offset, .isReturn = true});
      stack.push_back(known->second);
    }
    set.closeGaps(stack);
    set.allocations[stack] += logged.counts;
  }
}

} // namespace

void appendAllocations(const std::string &recording, const std::string &name,
                       const AllocationLog &log) {
  if (const std::error_code error = Trailer{magic, tagged::encode(log)}.appendTo(recording))
    fail("{0}: cannot add the allocations: {1}", name, error.message());
}

void readAppendedAllocations(const InputFile &recording, const RecordingOptions &options,
                             StackSet &set) {
  const std::optional<Trailer> trailer = Trailer::of(recording, magic);
  if (!trailer)
    return;
  removeCounting(set, 0, set.stacks);
  removeCounting(set, 1, set.stacksByRun);
  if (trailer->isDamaged)
    set.recording.problems.push_back(Problem::warning(Problem::Code::AllocationsDamaged));
  // They are of all that ran.
  if (trailer->isDamaged || options.choosesPart())
    return;
  const auto log = tagged::decode<AllocationLog>(trailer->content);
  set.recording.allocations = {Allocations::Origin::Recorder, log.isSampled};
  addStacks(log, set);
}

} // namespace heatlens
