#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

namespace heatlens {

/// A private copy of another process's memory, fetched page by page. Writes stay in the copy.
class MemoryCopy {
public:
  static constexpr uint64_t pageBytes = 4096;

  /// Forgets all pages.
  void startOver(pid_t thread);
  size_t pageCount() const { return pages_.size(); }

  /// These return how many of the bytes are mapped.
  size_t read(uint64_t address, void *into, size_t size);
  size_t write(uint64_t address, const void *from, size_t size);
  /// As many as are mapped.
  std::string bytesAt(uint64_t address, size_t size);
  std::optional<uint64_t> wordAt(uint64_t address);

private:
  using Page = std::array<uint8_t, pageBytes>;

  /// Null if it is not mapped.
  uint8_t *byteAt(uint64_t address);

  pid_t thread_ = 0;
  boost::unordered_flat_map<uint64_t, Page *> pages_;
  std::deque<Page> pool_;
};

} // namespace heatlens
