#include "runner/sampling/stopped_mappings.h"

namespace heatlens {

// A library may take the place of another at any time, so they are read as often as is cheap.
std::vector<Mapped> StoppedMappings::update(const Origin &origin, uint64_t address,
                                            MappedFiles &files) {
  constexpr int restsForEachReading = 20;
  const auto start = std::chrono::steady_clock::now();
  if (start < nextReading_ && space.find(address))
    return {};
  const std::vector<MappingSeen> seen = mappingsOf(origin.id.thread);
  nextReading_ = start + restsForEachReading * (std::chrono::steady_clock::now() - start);
  std::vector<Mapped> added;
  for (const MappingSeen &mapping : seen) {
    if (llvm::is_contained(known_, mapping))
      continue;
    const uint32_t file = files.hold(origin.id.thread, mapping);
    space.map(mapping.start, {mapping.end, mapping.offset - mapping.start, file});
    added.push_back({origin, mapping.start, mapping.end, mapping.offset, file});
  }
  known_ = seen;
  return added;
}

} // namespace heatlens
