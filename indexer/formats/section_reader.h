#pragma once

#include "indexer/formats/extbinary_format.h"
#include "indexer/support/bytes.h"
#include "indexer/support/files.h"
#include "indexer/support/progress.h"

struct z_stream_s;

namespace heatlens {

/// Streams one section of an ExtBinary file through a small window, inflating it if needed.
class SectionReader final : public ByteReader {
public:
  SectionReader(const InputFile &file, const extbinary::Section &section, const Progress &progress);
  ~SectionReader() override;

  /// After decompression.
  uint64_t size() const { return size_; }
  /// Reads the length of a list whose entries take at least a byte each.
  uint64_t length(uint64_t limit, const char *what);
  void expectEnd();

  [[noreturn]] void reject(const std::string &cause) const override;

private:
  bool refill() override;
  void readStored(std::string &into);
  size_t inflateWindow();

  const InputFile &file_;
  const extbinary::Section section_;
  const Progress &progress_;
  uint64_t size_;
  uint64_t storedBytesRead_ = 0;
  std::string window_;
  std::string compressed_;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s *)> inflater_;
  bool inflaterEnded_ = false;
};

} // namespace heatlens
