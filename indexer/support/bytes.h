#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/LEB128.h>

#include <cstdint>
#include <memory>
#include <string>

namespace heatlens {

/// Reads ULEB128 numbers and strings, never past the end. llvm::DataExtractor would do for bytes in
/// memory, but it cannot stream, and decoding is where indexing spends its time.
class ByteReader {
public:
  explicit ByteReader(llvm::StringRef bytes = {}) { setWindow(bytes); }
  ByteReader(const ByteReader &) = delete;
  ByteReader &operator=(const ByteReader &) = delete;
  virtual ~ByteReader() = default;

  uint64_t number() {
    if (next_ != end_ && *next_ < 0x80) [[likely]]
      return *next_++;
    return longNumber();
  }
  /// Reads a number that must not exceed `limit`.
  uint64_t numberUpTo(uint64_t limit, const char *what) {
    const uint64_t value = number();
    if (value > limit) [[unlikely]]
      rejectNumber(value, limit, what);
    return value;
  }
  uint32_t number32(const char *what) { return numberUpTo(UINT32_MAX, what); }
  uint64_t littleEndian(unsigned byteCount);
  /// Replaces `into` with the bytes up to the next NUL.
  void terminatedString(std::string &into, size_t limit);
  std::string sizedString();
  /// Consumes `size` bytes, and appends them to `into` if that is given.
  void take(uint64_t size, std::string *into = nullptr);

  bool atEnd() { return next_ == end_ && !refill(); }
  uint64_t position() const { return windowEnd_ - (end_ - next_); }

  /// Throws an Error that says where the data is.
  [[noreturn]] virtual void reject(const std::string &cause) const;

protected:
  /// Calls setWindow() with at least one more byte, or returns false at the end.
  virtual bool refill() { return false; }
  void setWindow(llvm::StringRef bytes) {
    next_ = bytes.bytes_begin();
    end_ = bytes.bytes_end();
    windowEnd_ += bytes.size();
  }

private:
  void needByte();
  uint64_t longNumber();
  [[noreturn]] void rejectNumber(uint64_t value, uint64_t limit, const char *what) const;

  const uint8_t *next_ = nullptr;
  const uint8_t *end_ = nullptr;
  uint64_t windowEnd_ = 0;
};

/// A growing buffer of ULEB128 numbers and strings.
class ByteWriter {
public:
  void number(uint64_t value) {
    constexpr size_t longest = 10;
    char *start = room(longest);
    size_ += llvm::encodeULEB128(value, reinterpret_cast<uint8_t *>(start));
  }
  void littleEndian(uint64_t value, unsigned byteCount) {
    for (unsigned shift = 0; shift < 8 * byteCount; shift += 8) {
      *room(1) = char(value >> shift);
      ++size_;
    }
  }
  void bytes(llvm::StringRef bytes) {
    std::copy(bytes.begin(), bytes.end(), room(bytes.size()));
    size_ += bytes.size();
  }
  void sizedString(llvm::StringRef string) {
    number(string.size());
    bytes(string);
  }

  size_t size() const { return size_; }
  char *data() { return buffer_.data(); }
  llvm::StringRef view() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

private:
  char *room(size_t wanted) {
    if (buffer_.size() - size_ < wanted) [[unlikely]]
      buffer_.resize(2 * size_ + wanted);
    return buffer_.data() + size_;
  }

  std::string buffer_;
  size_t size_ = 0;
};

} // namespace heatlens
