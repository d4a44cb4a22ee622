#include "providers/data/sharing.h"

namespace heatlens {
namespace {

constexpr uint64_t lineBytes = 64;
/// Of one thread at one instruction on one line.
constexpr size_t fewestTouches = 3;

struct Use {
  size_t touches = 0;
  uint64_t bytes = 0;
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
};
/// By access and thread.
using Uses = std::map<std::pair<size_t, uint32_t>, Use>;

std::map<std::tuple<uint32_t, bool, uint64_t>, Uses>
usesByLine(llvm::ArrayRef<DataAccess> accesses) {
  std::map<std::tuple<uint32_t, bool, uint64_t>, Uses> lines;
  for (const auto &[index, access] : llvm::enumerate(accesses))
    for (const Touch &touch : access.touches) {
      Use &use =
          lines[{touch.process, touch.isLinked, touch.address / lineBytes}][{index, touch.thread}];
      ++use.touches;
      use.bytes |= llvm::maskTrailingOnes<uint64_t>(std::min<uint64_t>(access.width, lineBytes))
                   << touch.address % lineBytes;
      use.first = std::min(use.first, touch.time);
      use.last = std::max(use.last, touch.time);
    }
  for (auto &[line, uses] : lines)
    std::erase_if(uses, [](const auto &entry) { return entry.second.touches < fewestTouches; });
  return lines;
}

/// The uses of one line that meet another thread's, and whether any two that meet have bytes in
/// common.
std::pair<Uses, bool> clashesAmong(const Uses &uses, llvm::ArrayRef<DataAccess> accesses) {
  Uses clashing;
  bool haveBytesInCommon = false;
  for (const auto &[writer, writing] : uses)
    for (const auto &[other, use] : uses)
      if (accesses[writer.first].stores && writer.second != other.second &&
          writing.first < use.last && use.first < writing.last) {
        clashing.insert({{writer, writing}, {other, use}});
        haveBytesInCommon |= (writing.bytes & use.bytes) != 0;
      }
  return {clashing, haveBytesInCommon};
}

} // namespace

std::vector<Sharing> sharingAmong(llvm::ArrayRef<DataAccess> accesses) {
  using Threads = std::map<size_t, std::set<uint32_t>>;
  std::map<std::pair<bool, std::set<size_t>>, std::pair<double, Threads>> groups;
  for (const auto &[line, uses] : usesByLine(accesses)) {
    const auto [clashing, isTrue] = clashesAmong(uses, accesses);
    std::set<size_t> involved;
    for (const auto &[user, use] : clashing)
      involved.insert(user.first);
    for (const auto &[user, use] : clashing) {
      auto &[cost, threads] = groups[{!isTrue, involved}];
      const DataAccess &access = accesses[user.first];
      cost += double(access.cost) * double(use.touches) / double(access.touches.size());
      threads[user.first].insert(user.second);
    }
  }
  std::vector<Sharing> found;
  for (const auto &[key, group] : groups) {
    Sharing &sharing = found.emplace_back(Sharing{key.first, uint64_t(group.first)});
    for (const auto &[access, threads] : group.second)
      sharing.parties.push_back({access, threads});
    std::ranges::stable_sort(sharing.parties, std::greater(), [&](const Sharing::Party &party) {
      return accesses[party.access].cost;
    });
  }
  std::ranges::stable_sort(found, std::greater(), &Sharing::cost);
  return found;
}

} // namespace heatlens
