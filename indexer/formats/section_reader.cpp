#include "indexer/formats/section_reader.h"

#include "indexer/profile/limits.h"
#include "indexer/support/error.h"

#include <zlib.h>

namespace heatlens {
namespace {

constexpr size_t windowBytes = 128 << 10;
constexpr uint64_t bestDeflateRatio = 1032;

void deleteInflater(z_stream *inflater) {
  inflateEnd(inflater);
  delete inflater;
}

} // namespace

SectionReader::SectionReader(const InputFile &file, const extbinary::Section &section,
                             const Progress &progress)
    : file_(file), section_(section), progress_(progress), size_(section.size),
      inflater_(nullptr, deleteInflater) {
  if (!section.isCompressed() || section.size == 0)
    return;
  // Two numbers come first: the sizes after and before inflating.
  readStored(compressed_);
  const auto *next = reinterpret_cast<uint8_t *>(compressed_.data());
  const uint8_t *end = next + compressed_.size();
  const char *error = nullptr;
  size_ = llvm::decodeULEB128AndInc(next, end, &error);
  if (!error)
    llvm::decodeULEB128AndInc(next, end, &error);
  if (error)
    reject("the compressed section has no valid sizes");
  const uint64_t limit = std::min(limits::decompressedBytes, section.size * bestDeflateRatio);
  if (size_ > limit)
    reject(
        text("the section would decompress to {0:N} bytes, past the limit of {1:N}", size_, limit));
  inflater_.reset(new z_stream());
  inflater_->next_in = const_cast<uint8_t *>(next);
  inflater_->avail_in = end - next;
  if (inflateInit(inflater_.get()) != Z_OK)
    throw std::bad_alloc();
}

SectionReader::~SectionReader() = default;

uint64_t SectionReader::length(uint64_t limit, const char *what) {
  const uint64_t value = numberUpTo(limit, what);
  if (value > size_ - position())
    reject(text("{0} is {1:N}, more than the section holds", what, value));
  return value;
}

void SectionReader::expectEnd() {
  if (!atEnd())
    reject("unexpected bytes at the end of a section");
}

void SectionReader::reject(const std::string &cause) const {
  if (section_.isCompressed())
    fail("{0}: offset {1} in the compressed section at offset {2}: {3}", file_.name(), position(),
         section_.offset, cause);
  fail("{0}: offset {1}: {2}", file_.name(), section_.offset + position(), cause);
}

bool SectionReader::refill() {
  progress_.stopIfCancelled();
  if (inflater_)
    window_.resize(inflateWindow());
  else
    readStored(window_);
  setWindow(window_);
  return !window_.empty();
}

void SectionReader::readStored(std::string &into) {
  into.resize(std::min(windowBytes, section_.size - storedBytesRead_));
  file_.read(section_.offset + storedBytesRead_, into.size(), into.data());
  storedBytesRead_ += into.size();
}

size_t SectionReader::inflateWindow() {
  z_stream &stream = *inflater_;
  window_.resize(std::min(windowBytes, size_ + 1));
  stream.next_out = reinterpret_cast<uint8_t *>(window_.data());
  stream.avail_out = window_.size();
  while (stream.avail_out > 0 && !inflaterEnded_) {
    if (stream.avail_in == 0) {
      readStored(compressed_);
      stream.next_in = reinterpret_cast<uint8_t *>(compressed_.data());
      stream.avail_in = compressed_.size();
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    inflaterEnded_ = status == Z_STREAM_END;
    if (status != Z_OK && !inflaterEnded_)
      reject(text("cannot decompress: {0}", stream.msg ? stream.msg : "the data ends too early"));
  }
  if (stream.total_out > size_ || (inflaterEnded_ && stream.total_out != size_))
    reject("the section does not decompress to the size that it states");
  progress_.report("Indexing the profile", storedBytesRead_,
                   section_.type >= extbinary::SecFuncProfileFirst ? section_.size : 0);
  return window_.size() - stream.avail_out;
}

} // namespace heatlens
