#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace heatlens {

/// Where a binary's code is in its file. Each part has its own distance from offset to address.
struct CodeLayout {
  struct Part {
    uint64_t address = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  std::optional<uint64_t> addressOf(uint64_t offset) const {
    for (const Part &part : parts)
      if (offset - part.offset < part.size)
        return part.address + offset - part.offset;
    return std::nullopt;
  }
  std::optional<uint64_t> offsetOf(uint64_t address) const {
    for (const Part &part : parts)
      if (address - part.address < part.size)
        return part.offset + address - part.address;
    return std::nullopt;
  }

  std::vector<Part> parts;
};

} // namespace heatlens
