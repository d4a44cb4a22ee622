#include "runner/tracing/memory_copy.h"

#include <sys/uio.h>

#include <algorithm>
#include <cstring>

namespace heatlens {

void MemoryCopy::startOver(pid_t thread) {
  thread_ = thread;
  pages_.clear();
  ++copies_;
}

MemoryCopy::Page *MemoryCopy::pageAt(uint64_t start) {
  const auto [known, isNew] = pages_.try_emplace(start);
  if (isNew) {
    Page &page = pages_.size() > pool_.size() ? pool_.emplace_back() : pool_[pages_.size() - 1];
    const iovec local = {page.bytes.data(), pageBytes};
    const iovec remote = {std::bit_cast<void *>(start), pageBytes};
    if (::process_vm_readv(thread_, &local, 1, &remote, 1, 0) == pageBytes)
      known->second = &page;
  }
  return known->second;
}

size_t MemoryCopy::read(uint64_t address, void *into, size_t size) {
  size_t done = 0;
  for (const uint8_t *bytes = nullptr; done < size && (bytes = byteAt(address + done));) {
    const size_t part = std::min(size - done, pageBytes - (address + done) % pageBytes);
    std::memcpy(static_cast<uint8_t *>(into) + done, bytes, part);
    done += part;
  }
  return done;
}

std::string MemoryCopy::bytesAt(uint64_t address, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(read(address, bytes.data(), size));
  return bytes;
}

std::optional<uint64_t> MemoryCopy::wordAt(uint64_t address) {
  uint64_t word = 0;
  return read(address, &word, sizeof word) == sizeof word ? std::optional(word) : std::nullopt;
}

size_t MemoryCopy::write(uint64_t address, const void *from, size_t size) {
  size_t done = 0;
  for (uint8_t *bytes = nullptr; done < size && (bytes = byteAt(address + done));) {
    const size_t part = std::min(size - done, pageBytes - (address + done) % pageBytes);
    std::memcpy(bytes, static_cast<const uint8_t *>(from) + done, part);
    done += part;
  }
  return done;
}

} // namespace heatlens
