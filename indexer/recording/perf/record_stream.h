#pragma once

#include "indexer/recording/perf/format.h"
#include "indexer/support/files.h"

#include <zstd.h>

namespace heatlens::perf {

/// The records in a range of a file, as they were written, with compressed ones unpacked.
class RecordStream {
public:
  RecordStream(InputFile file, uint64_t begin, uint64_t end)
      : file_(std::move(file)), next_(begin), end_(end) {}

  /// The record lasts until the next call.
  std::optional<Record> next();

  uint64_t position() const { return next_ - read_.rest().size(); }
  /// At the end: whether part of a record is left.
  bool isCut() const { return !read_.rest().empty() || !unpacked_.rest().empty(); }
  const InputFile &file() const { return file_; }

private:
  /// Bytes that are appended in pieces, and taken as whole records.
  class Window {
  public:
    llvm::StringRef rest() const { return {bytes_.data() + begin_, end_ - begin_}; }
    std::optional<Record> take();
    /// Returns how many there were.
    uint64_t skip(uint64_t size);
    /// `fill` returns how many of the bytes it wrote.
    void append(size_t room, llvm::function_ref<size_t(char *)> fill);

  private:
    std::string bytes_;
    size_t begin_ = 0;
    size_t end_ = 0;
  };

  std::optional<Record> nextInFile();
  bool unpackMore();

  InputFile file_;
  uint64_t next_;
  uint64_t end_;
  Window read_;
  /// All compressed records form one stream, and a record may span several.
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_ = {nullptr, ZSTD_freeDCtx};
  ZSTD_inBuffer packed_ = {};
  Window unpacked_;
  uint64_t unpackedBytes_ = 0;
};

} // namespace heatlens::perf
