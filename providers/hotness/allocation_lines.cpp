#include "providers/hotness/allocation_lines.h"

#include "providers/hotness/waits.h"

namespace heatlens {
namespace {

bool isAtLeast(uint64_t part, double share, uint64_t whole) {
  return part > 0 && double(part) >= share * double(whole);
}

bool holdsOfPeak(double share, const AllocationCounts &line, const AllocationCounts &total) {
  // Less rests on a few samples, and is nobody's worry.
  constexpr uint64_t leastBytes = 256 << 10;
  return line.heldAtPeak >= leastBytes && isAtLeast(line.heldAtPeak, share, total.heldAtPeak);
}

bool isSameLine(const SourceLine &one, const SourceLine &other) {
  return one.line == other.line && one.file->path == other.file->path;
}

void addCaller(const SourceLine &caller, uint64_t count, LineAllocations &line) {
  auto same = llvm::find_if(line.callers, [&](const LineAllocations::Caller &known) {
    return isSameLine(known.line, caller);
  });
  if (same == line.callers.end())
    same = line.callers.insert(same, {caller});
  same->count += count;
}

} // namespace

AllocationLines allocationsByLine(const Snapshot &snapshot, const Progress &progress) {
  AllocationLines result;
  WaitLines stacks(snapshot, progress);
  std::map<std::pair<std::string, uint32_t>, LineAllocations> lines;
  for (const auto &[stack, counts] : snapshot.sources->index()->recording().allocations.sites) {
    progress.stopIfCancelled();
    if (!stacks.isAllowed(stack))
      continue;
    result.total += counts;
    const std::vector<WaitPlace> own = stacks.ownPlacesOf(stack);
    if (own.empty())
      continue;
    const SourceLine &place = *own.front().line;
    LineAllocations &line =
        lines.try_emplace({place.file->path, place.line}, LineAllocations{place}).first->second;
    line.counts += counts;
    if (own.size() > 1)
      addCaller(*own[1].line, counts.count, line);
  }
  for (auto &[key, line] : lines) {
    std::ranges::stable_sort(line.callers, std::greater(), &LineAllocations::Caller::count);
    result.lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(result.lines, std::greater(),
                           [](const LineAllocations &line) { return line.counts.count; });
  return result;
}

AllocationMarks AllocationMarks::of(const AllocationCounts &line, const AllocationCounts &total) {
  // A container's first block replaces none, and its smallest ones cannot be told apart by size.
  constexpr double leastRegrown = 0.25;
  constexpr double leastTemporary = 0.5;
  constexpr double leastOfPeak = 0.1;
  return {isAtLeast(line.temporary, leastTemporary, line.count),
          isAtLeast(line.regrown, leastRegrown, line.count), holdsOfPeak(leastOfPeak, line, total)};
}

bool isNotable(const AllocationCounts &line, const AllocationCounts &total) {
  constexpr double leastShare = 0.01;
  return isAtLeast(line.count, leastShare, total.count) ||
         isAtLeast(line.bytes, leastShare, total.bytes) || holdsOfPeak(leastShare, line, total);
}

} // namespace heatlens
