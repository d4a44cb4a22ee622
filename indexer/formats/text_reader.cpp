#include "indexer/formats/readers.h"
#include "indexer/formats/text_parser.h"
#include "indexer/profile/limits.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

/// Lines are only counted for an error, so that chunks need not know of each other.
uint64_t lineNumberAt(const InputFile &file, uint64_t offset) {
  uint64_t line = 1;
  for (uint64_t done = 0; done < offset; done += defaultChunkBytes)
    line +=
        std::ranges::count(file.readUpTo(done, std::min(defaultChunkBytes, offset - done)), '\n');
  return line;
}

/// Reads the records whose first line starts in a given range of the file.
class ChunkReader {
public:
  void read(const InputFile &file, uint64_t begin, uint64_t end, RecordBatch &batch) {
    // The byte before the range tells whether it starts at a line.
    base_ = begin == 0 ? 0 : begin - 1;
    size_ = 0;
    extend(file, end - base_);
    size_t first = buffer().starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    if (begin > 0 && (first = findRecord(0)) == llvm::StringRef::npos)
      return;

    size_t last = llvm::StringRef::npos;
    for (size_t step = 16 << 10; last == llvm::StringRef::npos && base_ + size_ < file.size();
         step *= 2) {
      if (size_ > limits::textRecordBytes)
        fail("{0}:{1}: a function's record is larger than the limit of {2:N} bytes", file.name(),
             lineNumberAt(file, base_ + first), limits::textRecordBytes);
      const size_t searched = size_ - 1;
      extend(file, step);
      last = findRecord(searched);
    }
    if (last == llvm::StringRef::npos) {
      bytes_[size_++] = '\n';
      last = size_;
    }
    try {
      parser_.parse(buffer().slice(first, last), batch);
    } catch (const TextParser::SyntaxError &error) {
      fail("{0}:{1}: {2}", file.name(), lineNumberAt(file, base_ + (error.line - bytes_.data())),
           error.what());
    }
  }

private:
  llvm::StringRef buffer() const { return {bytes_.data(), size_}; }

  void extend(const InputFile &file, size_t wanted) {
    wanted = std::min(wanted, file.size() - base_ - size_);
    bytes_.resize(std::max(bytes_.size(), size_ + wanted + 1));
    file.read(base_ + size_, wanted, bytes_.data() + size_);
    size_ += wanted;
  }

  /// The start of the first record after a newline at or past `from`.
  size_t findRecord(size_t from) const {
    for (; (from = buffer().find('\n', from)) < size_ - 1; ++from)
      if (startsRecord(bytes_[from + 1]))
        return from + 1;
    return llvm::StringRef::npos;
  }

  TextParser parser_;
  std::string bytes_;
  size_t size_ = 0;
  uint64_t base_ = 0;
};

} // namespace

void readTextProfile(const InputFile &file, IndexBuilder &builder, size_t chunkBytes) {
  builder.info.format = ProfileFormat::Text;
  std::vector<ChunkReader> readers(threadCount());
  builder.addChunks(llvm::divideCeil(file.size(), chunkBytes), [&](size_t chunk, unsigned thread,
                                                                   RecordBatch &batch) {
    readers[thread].read(file, chunk * chunkBytes, (chunk + 1) * chunkBytes, batch);
  });
  if (builder.info.records == 0)
    fail("{0}:1: the file is empty: it holds no function's samples", file.name());
}

} // namespace heatlens
