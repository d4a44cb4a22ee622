#pragma once

#include "indexer/index/index_format.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"

#include <atomic>
#include <vector>

/// The container of an index: sections over pages that each have a checksum.
namespace heatlens {

/// A cached index was damaged and has been deleted. Opening its profile again rebuilds it.
class DamagedCacheEntry : public Error {
public:
  using Error::Error;
};

class IndexFileWriter {
public:
  /// Starts the Records section.
  explicit IndexFileWriter(OutputFile &file);

  void startSection(index_format::Section section);
  void append(llvm::StringRef bytes);
  template <typename Entry> void appendTable(llvm::ArrayRef<Entry> table) {
    append({reinterpret_cast<const char *>(table.data()), table.size() * sizeof(Entry)});
  }
  uint64_t position() const { return file_.size(); }
  llvm::sys::fs::mapped_file_region mapWritten() const;
  /// Of everything written so far.
  uint64_t contentHash() const;
  void finish(uint64_t guidBuckets);

private:
  OutputFile &file_;
  index_format::Directory directory_;
  index_format::Extent *section_ = nullptr;
  std::string unfinishedPage_;
  std::vector<uint64_t> checksums_;
};

/// A mapped index. Each page is checked when it is first used, so opening takes constant time and
/// damage never becomes a wrong number. Any thread may use it.
class IndexFile {
public:
  /// `extent` is one of indexesIn(). `cacheEntry`, if given, is deleted when damage is found.
  IndexFile(InputFile file, index_format::Extent extent, std::string cacheEntry);

  const InputFile &file() const { return file_; }
  const index_format::Extent &extent() const { return extent_; }
  uint64_t version() const { return version_; }
  const index_format::Directory &directory() const { return directory_; }
  uint64_t sizeOf(index_format::Section section) const { return directory_.sections[section].size; }

  llvm::StringRef bytes(index_format::Section section, uint64_t offset, uint64_t size) const {
    const index_format::Extent &extent = directory_.sections[section];
    if (offset > extent.size || size > extent.size - offset) [[unlikely]]
      failDamaged("an offset points outside its section");
    offset += extent.offset;
    for (uint64_t page = offset / index_format::pageBytes;
         page * index_format::pageBytes < offset + size; ++page)
      if (!checked_[page].load(std::memory_order_relaxed)) [[unlikely]]
        checkPage(page);
    return {mapping_.const_data() + offset, size};
  }

  template <typename Entry>
  llvm::ArrayRef<Entry> table(index_format::Section section, uint64_t first, uint64_t count) const {
    const llvm::StringRef raw = bytes(
        section, llvm::SaturatingMultiply<uint64_t>(first, sizeof(Entry)), count * sizeof(Entry));
    return {reinterpret_cast<const Entry *>(raw.data()), count};
  }

  void checkAllPages() const;
  [[noreturn]] void failDamaged(const std::string &cause) const;

private:
  void checkPage(uint64_t page) const;

  InputFile file_;
  index_format::Extent extent_;
  uint64_t version_ = 0;
  std::string cacheEntry_;
  index_format::Directory directory_;
  llvm::sys::fs::mapped_file_region mapping_;
  mutable std::vector<std::atomic<bool>> checked_;
};

} // namespace heatlens
