#pragma once

#include <llvm/ProfileData/SampleProf.h>

/// ExtBinary's constants: LLVM 22's, and those that came after it.
namespace heatlens::extbinary {

using namespace llvm::sampleprof;

constexpr uint64_t oldestVersion = 103;
constexpr uint64_t newestVersion = 105;
constexpr uint64_t firstCompositeVersion = 105;

constexpr uint64_t compositeOffsetsSection = 7;
constexpr uint64_t compositeProfileSection = 33;
constexpr uint64_t lineCountsBlock = 0;

/// A flag as it stands in a section's header.
template <typename Flag> constexpr uint64_t bit(Flag flag) {
  return uint64_t(flag) << (std::is_same_v<Flag, SecCommonFlags> ? 0 : 32);
}
constexpr uint64_t eytzingerNames = bit(8);
constexpr uint64_t eytzingerOffsets = bit(2);
constexpr uint64_t md5SymbolList = bit(1);

constexpr uint32_t largestOffset = 0xffff;

struct Section {
  uint64_t type = 0;
  uint64_t flags = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  template <typename Flag> bool has(Flag flag) const { return flags & bit(flag); }
  bool isCompressed() const { return has(SecCommonFlags::SecFlagCompress); }
};

} // namespace heatlens::extbinary
