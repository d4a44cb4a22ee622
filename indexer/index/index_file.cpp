#include "indexer/index/index_file.h"

#include <llvm/Support/xxhash.h>

#include <unistd.h>

namespace heatlens {

using namespace index_format;
using llvm::sys::fs::mapped_file_region;

namespace {

constexpr size_t headerBytes = magic.size() + sizeof(version);
constexpr size_t alignment = 8;

template <typename Value> llvm::StringRef bytesOf(const Value &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

llvm::StringRef bytesOf(const std::vector<uint64_t> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(uint64_t)};
}

uint64_t checksumOf(const Directory &directory) {
  return llvm::xxh3_64bits(bytesOf(directory).drop_back(sizeof directory.checksum));
}

mapped_file_region map(int descriptor, Extent extent, llvm::StringRef name) {
  std::error_code error;
  mapped_file_region mapping(descriptor, mapped_file_region::readonly, extent.size, extent.offset,
                             error);
  if (error)
    fail("{0}: cannot map the index: {1}", name, error.message());
  return mapping;
}

} // namespace

IndexFileWriter::IndexFileWriter(OutputFile &file) : file_(file) {
  append(magic);
  append(bytesOf(version));
  startSection(Records);
}

void IndexFileWriter::startSection(Section section) {
  section_ = nullptr;
  append(std::string(llvm::alignTo(position(), alignment) - position(), '\0'));
  section_ = &directory_.sections[section];
  section_->offset = position();
}

void IndexFileWriter::append(llvm::StringRef bytes) {
  // The kernel caches a file in blocks as large as its writes, and a query maps whole blocks.
  constexpr size_t largestWrite = 128 << 10;
  for (size_t done = 0; done < bytes.size(); done += largestWrite)
    file_.append(bytes.substr(done, largestWrite));
  if (section_)
    section_->size += bytes.size();
  while (!bytes.empty()) {
    const llvm::StringRef piece = bytes.take_front(pageBytes - unfinishedPage_.size());
    bytes = bytes.drop_front(piece.size());
    if (piece.size() == pageBytes) {
      checksums_.push_back(llvm::xxh3_64bits(piece));
    } else if ((unfinishedPage_ += piece).size() == pageBytes) {
      checksums_.push_back(llvm::xxh3_64bits(unfinishedPage_));
      unfinishedPage_.clear();
    }
  }
}

mapped_file_region IndexFileWriter::mapWritten() const {
  return map(file_.descriptor(), {0, position()}, file_.temporaryPath());
}

uint64_t IndexFileWriter::contentHash() const {
  return llvm::xxh3_64bits(bytesOf(checksums_)) ^ llvm::xxh3_64bits(unfinishedPage_);
}

void IndexFileWriter::finish(uint64_t guidBuckets) {
  if (!unfinishedPage_.empty())
    checksums_.push_back(llvm::xxh3_64bits(unfinishedPage_));
  directory_.guidBuckets = guidBuckets;
  directory_.pagedBytes = position();
  directory_.checksum = checksumOf(directory_);
  file_.append(bytesOf(checksums_));
  file_.append(bytesOf(directory_));
}

IndexFile::IndexFile(InputFile file, Extent extent, std::string cacheEntry)
    : file_(std::move(file)), extent_(extent), cacheEntry_(std::move(cacheEntry)) {
  const uint64_t size = extent.size;
  if (size < headerBytes + sizeof(Directory))
    failDamaged("it is cut short");
  const std::string header = file_.readUpTo(extent.offset, headerBytes);
  version_ = llvm::support::endian::read64le(header.data() + magic.size());
  if (version_ < 1 || version_ > index_format::version)
    fail("{0}: this index has format version {1}, and this heatlens reads up to version {2}; "
         "upgrade "
         "heatlens, or index the profile again",
         file_.name(), version_, index_format::version);
  file_.read(extent.offset + size - sizeof(Directory), sizeof(Directory),
             reinterpret_cast<char *>(&directory_));
  const uint64_t paged = directory_.pagedBytes;
  const uint64_t pages = llvm::divideCeil(paged, pageBytes);
  if (directory_.checksum != checksumOf(directory_) || paged > size ||
      paged + pages * sizeof(uint64_t) + sizeof(Directory) != size)
    failDamaged("it is cut short, or its directory is overwritten");
  for (const Extent &section : directory_.sections)
    if (section.offset % alignment || section.offset > paged ||
        section.size > paged - section.offset)
      failDamaged("a section lies outside the file");
  mapping_ = map(file_.descriptor(), extent, file_.name());
  checked_ = std::vector<std::atomic<bool>>(pages);
}

void IndexFile::checkPage(uint64_t page) const {
  const llvm::StringRef paged(mapping_.const_data(), directory_.pagedBytes);
  if (llvm::xxh3_64bits(paged.substr(page * pageBytes, pageBytes)) !=
      llvm::support::endian::read64le(paged.end() + page * sizeof(uint64_t)))
    failDamaged(text("the page at offset {0} fails its checksum", page * pageBytes));
  checked_[page].store(true, std::memory_order_relaxed);
}

void IndexFile::checkAllPages() const {
  for (uint64_t page = 0; page < checked_.size(); ++page)
    checkPage(page);
}

void IndexFile::failDamaged(const std::string &cause) const {
  if (cacheEntry_.empty())
    fail("{0}: the index is damaged: {1}; copy it again, or rebuild it with 'heatlens index'",
         file_.name(), cause);
  ::unlink(cacheEntry_.c_str());
  throw DamagedCacheEntry(text("{0}: the cached index is damaged: {1}", cacheEntry_, cause));
}

} // namespace heatlens
