#include "runner/simulating/cache_model.h"

namespace heatlens {
namespace {

constexpr uint64_t pageBytes = 4096;
/// Recent cores have 2,000 to 4,000.
constexpr uint64_t tlbEntries = 3072;
constexpr uint32_t pageWays = 8;
/// Other cores use the last cache too.
constexpr uint64_t sharersOfLastCache = 2;
/// Prefetchers follow no longer one.
constexpr int64_t longestStride = 2048;

/// The second cache goes by physical addresses, and the kernel hands out pages in no order.
uint64_t physicalLineOf(uint64_t line) {
  constexpr uint64_t linesInPage = pageBytes / CacheModel::lineBytes;
  const uint64_t frame = line / linesInPage * 0x9e37'79b9'7f4a'7c15 >> 40;
  return frame * linesInPage + line % linesInPage;
}

} // namespace

bool CacheModel::Sets::touch(uint64_t key, uint64_t index) {
  uint64_t *set = &keys_[startOf(index)];
  uint64_t displaced = key;
  for (uint32_t way = 0; way < ways_; ++way) {
    std::swap(displaced, set[way]);
    if (displaced == key)
      return true;
  }
  return false;
}

bool CacheModel::Sets::has(uint64_t key, uint64_t index) const {
  return llvm::is_contained(llvm::ArrayRef(keys_).slice(startOf(index), ways_), key);
}

CacheModel::CacheModel(const MachineCosts &costs)
    : first_(costs.firstCache.bytes / lineBytes, costs.firstCache.ways),
      second_(costs.secondCache.bytes / lineBytes, costs.secondCache.ways),
      tlb_(tlbEntries, pageWays),
      pagesInLast_(costs.lastCacheBytes / sharersOfLastCache / pageBytes, pageWays) {}

bool CacheModel::continuesStream(uint64_t line) const {
  const auto has = [&](uint64_t near) { return first_.has(near, near); };
  return (has(line - 1) && has(line - 2)) || (has(line + 1) && has(line + 2));
}

CacheModel::Access CacheModel::access(uint64_t address, Stride &stride) {
  const auto step = int64_t(address - stride.last);
  const bool isStrided = step == stride.step && std::abs(step) <= longestStride;
  stride = {address, step};
  const uint64_t line = address / lineBytes;
  if (first_.touch(line, line))
    return {};
  const uint64_t page = address / pageBytes;
  Access access = {Level::Second, isStrided || continuesStream(line), !tlb_.touch(page, page)};
  if (second_.touch(line, physicalLineOf(line)))
    return access;
  // A stream uses a page once, so its later lines are no nearer than its first.
  const bool isStreamed = access.isForeseen && address % pageBytes >= uint64_t(lineBytes);
  const bool isRecent = isStreamed ? wasStreamRecent_ : pagesInLast_.touch(page, page);
  if (access.isForeseen)
    wasStreamRecent_ = isRecent;
  access.level = isRecent ? Level::LikelyLast : Level::LikelyMemory;
  return access;
}

} // namespace heatlens
