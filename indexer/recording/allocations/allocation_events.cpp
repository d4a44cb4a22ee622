#include "indexer/recording/allocations/allocation_events.h"

namespace heatlens {

std::optional<Metric> allocationEvent(llvm::StringRef name) {
  for (const Metric &metric : {Metric::allocations(), Metric::allocatedBytes()})
    if (metric.name == name)
      return metric;
  return std::nullopt;
}

void weighByAllocations(const Metric &metric, StackSet &set) {
  set.metric = metric;
  set.samples = 0;
  set.stacks.clear();
  set.stacksByRun.clear();
  set.threads.clear();
  set.registers.clear();
  set.recording.notSampled = 0;
  for (const auto &[stack, counts] : set.allocations) {
    addCount(set.samples, counts.count);
    if (const uint64_t weight = metric.kind == Metric::Kind::Bytes ? counts.bytes : counts.count)
      set.stacks[stack] = weight;
  }
}

void summarizeAllocations(StackSet &set) {
  // The user's line and its caller are nearly always among so many frames outside the system's
  // code.
  constexpr size_t keptFrames = 8;
  llvm::append_values(set.recording.events, Metric::allocations().name,
                      Metric::allocatedBytes().name);
  std::vector<bool> isOutsideSystem;
  for (const StackAddress &address : set.addresses)
    isOutsideSystem.push_back(llvm::any_of(address.frames, [&](const SourceFrame &frame) {
      return frame.file != none && !isSystemFile(set.files.files[frame.file].path);
    }));
  std::map<std::vector<uint32_t>, AllocationCounts> sites;
  for (const auto &[stack, counts] : set.allocations) {
    auto end = stack.begin();
    for (size_t found = 0; end != stack.end() && found < keptFrames; ++end)
      found += isOutsideSystem[*end];
    sites[{stack.begin(), end}] += counts;
  }
  for (const auto &[stack, counts] : sites) {
    set.recording.allocations.sites.push_back({uint32_t(set.keptStacks.size()), counts});
    set.keptStacks.push_back(stack);
  }
}

} // namespace heatlens
