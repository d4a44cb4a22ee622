#include "indexer/support/bytes.h"

#include "indexer/support/error.h"

namespace heatlens {

void ByteReader::needByte() {
  if (next_ == end_ && !refill()) [[unlikely]]
    reject("the data ends too early");
}

uint64_t ByteReader::longNumber() {
  if (end_ - next_ >= 3 && (next_[1] < 0x80 || next_[2] < 0x80)) [[likely]] {
    const bool hasThird = next_[1] >= 0x80;
    const uint64_t value =
        (next_[0] & 0x7f) | (next_[1] & 0x7f) << 7 | (hasThird ? next_[2] << 14 : 0);
    next_ += 2 + hasThird;
    return value;
  }
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    needByte();
    const uint8_t byte = *next_++;
    if (shift == 63 && byte > 1)
      reject("a number has more than 64 bits");
    value |= uint64_t(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
}

uint64_t ByteReader::littleEndian(unsigned byteCount) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 8 * byteCount; shift += 8) {
    needByte();
    value |= uint64_t(*next_++) << shift;
  }
  return value;
}

void ByteReader::terminatedString(std::string &into, size_t limit) {
  into.clear();
  for (bool ended = false; !ended;) {
    needByte();
    const llvm::StringRef window(reinterpret_cast<const char *>(next_), end_ - next_);
    const llvm::StringRef piece = window.take_front(window.find('\0'));
    into.append(piece.data(), piece.size());
    if (into.size() > limit)
      reject(text("a name is longer than the limit of {0:N} bytes", limit));
    ended = piece.size() < window.size();
    next_ += piece.size() + ended;
  }
}

std::string ByteReader::sizedString() {
  std::string result;
  take(number(), &result);
  return result;
}

void ByteReader::take(uint64_t size, std::string *into) {
  while (size > 0) {
    needByte();
    const size_t step = std::min<uint64_t>(size, end_ - next_);
    if (into)
      into->append(reinterpret_cast<const char *>(next_), step);
    next_ += step;
    size -= step;
  }
}

void ByteReader::reject(const std::string &cause) const {
  fail("offset {0}: {1}", position(), cause);
}

void ByteReader::rejectNumber(uint64_t value, uint64_t limit, const char *what) const {
  reject(text("{0} is {1:N}, past the limit of {2:N}", what, value, limit));
}

} // namespace heatlens
