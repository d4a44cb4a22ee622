#include "indexer/recording/perf/record_stream.h"

#include "indexer/profile/limits.h"

namespace heatlens::perf {
namespace {

constexpr size_t chunkBytes = 256 << 10;

} // namespace

std::optional<Record> RecordStream::Window::take() {
  if (rest().size() < Record::headerBytes)
    return std::nullopt;
  const uint64_t head = Fields(rest()).word();
  const size_t size = head >> 48;
  if (size < Record::headerBytes)
    fail("a record has the size {0}", size);
  if (size > rest().size())
    return std::nullopt;
  const llvm::StringRef body = rest().slice(Record::headerBytes, size);
  begin_ += size;
  return Record{RecordType(head), uint16_t(head >> 32), body};
}

uint64_t RecordStream::Window::skip(uint64_t size) {
  size = std::min<uint64_t>(size, rest().size());
  begin_ += size;
  return size;
}

void RecordStream::Window::append(size_t room, llvm::function_ref<size_t(char *)> fill) {
  std::memmove(bytes_.data(), bytes_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  bytes_.resize(std::max(bytes_.size(), end_ + room));
  end_ += fill(bytes_.data() + end_);
}

std::optional<Record> RecordStream::nextInFile() {
  for (;;) {
    if (const std::optional<Record> record = read_.take())
      return record;
    const size_t size = std::min<uint64_t>(chunkBytes, end_ - next_);
    if (size == 0)
      return std::nullopt;
    read_.append(size, [&](char *into) { return file_.read(next_, size, into), size; });
    next_ += size;
  }
}

bool RecordStream::unpackMore() {
  if (!packed_.src)
    return false;
  unpacked_.append(chunkBytes, [&](char *into) {
    ZSTD_outBuffer out = {into, chunkBytes, 0};
    if (const size_t status = ZSTD_decompressStream(zstd_.get(), &out, &packed_);
        ZSTD_isError(status))
      fail("its compressed data is damaged: {0}", ZSTD_getErrorName(status));
    if (packed_.pos == packed_.size && out.pos < out.size)
      packed_ = {};
    unpackedBytes_ += out.pos;
    return out.pos;
  });
  if (unpackedBytes_ / limits::perfCompressionRatio > position() + chunkBytes)
    fail("it unpacks to more than the limit of {0:N} times its size", limits::perfCompressionRatio);
  return true;
}

std::optional<Record> RecordStream::next() {
  for (;;) {
    if (const std::optional<Record> record = unpacked_.take())
      return record;
    if (unpackMore())
      continue;
    const std::optional<Record> record = nextInFile();
    if (!record)
      return std::nullopt;
    Fields fields(record->body);
    if (record->type == RecordType::Compressed || record->type == RecordType::CompressedWithSize) {
      const llvm::StringRef packed =
          record->type == RecordType::Compressed ? record->body : fields.bytes(fields.word());
      packed_ = {packed.data(), packed.size(), 0};
      if (!zstd_)
        zstd_.reset(ZSTD_createDCtx());
    } else if (record->type == RecordType::HardwareTrace ||
               record->type == RecordType::TracingData) {
      // Their payload follows them, and their size leaves it out.
      const uint64_t size = record->type == RecordType::TracingData ? fields.half() : fields.word();
      next_ += std::min(size - read_.skip(size), end_ - next_);
      return Record{record->type};
    } else {
      return record;
    }
  }
}

} // namespace heatlens::perf
