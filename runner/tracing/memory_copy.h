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
  /// Null if it is not mapped. The rest of its page follows it, aligned as it was.
  uint8_t *byteAt(uint64_t address) {
    Recent &recent = recent_[address / pageBytes % recent_.size()];
    if (recent.number != address / pageBytes || recent.copy != copies_)
      recent = {address / pageBytes, copies_, pageAt(address - address % pageBytes)};
    return recent.page ? recent.page->bytes.data() + address % pageBytes : nullptr;
  }

private:
  struct alignas(64) Page {
    std::array<uint8_t, pageBytes> bytes;
  };
  struct Recent {
    uint64_t number = 0;
    uint64_t copy = 0;
    Page *page = nullptr;
  };

  Page *pageAt(uint64_t start);

  pid_t thread_ = 0;
  uint64_t copies_ = 0;
  boost::unordered_flat_map<uint64_t, Page *> pages_;
  std::deque<Page> pool_;
  std::array<Recent, 256> recent_ = {};
};

} // namespace heatlens
