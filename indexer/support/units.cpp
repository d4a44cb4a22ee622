#include "indexer/support/units.h"

#include "indexer/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace heatlens {
namespace {

std::string scaled(double value, llvm::ArrayRef<const char *> units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit)
    value /= 1000;
  return (unit == 0 || value >= 99.95 ? text("{0:F0}", value) : text("{0:F1}", value)) +
         units[unit];
}

} // namespace

std::string exactCount(uint64_t count) { return text("{0:N}", count); }

std::string shortCount(uint64_t count) { return scaled(count, {"", "k", "M", "G", "T", "P", "E"}); }

std::string duration(double nanoseconds) {
  return scaled(nanoseconds, {" ns", " us", " ms", " s"});
}

std::string speedChange(double ratio) {
  const char *direction = ratio < 1 ? "faster" : "slower";
  if (const double factor = std::max(ratio, 1 / ratio); factor >= 1.95)
    return text(factor < 9.95 ? "{0:F1}× {1}" : "{0:F0}× {1}", factor, direction);
  const double points = std::abs(ratio - 1) * 100;
  return text(points < 9.95 ? "{0:F1}% {1}" : "{0:F0}% {1}", points, direction);
}

std::string signedPercent(double difference) {
  return text("{0}{1:F1}%", difference < 0 ? "−" : "+", std::abs(difference) * 100);
}

std::string percent(double share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : text("{0:F1}%", share * 100);
}

std::string plural(uint64_t count, llvm::StringRef noun) {
  return text("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string byteSize(uint64_t bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); }

std::string printable(llvm::StringRef text) {
  if (llvm::all_of(text, llvm::isPrint))
    return text.str();
  const std::string valid = llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::string result;
  for (size_t at = 0; at < valid.size(); ++at) {
    const uint8_t byte = valid[at];
    const bool isHighControl = byte == 0xc2 && uint8_t(valid[at + 1]) < 0xa0;
    at += isHighControl;
    if (isHighControl || byte == 0x7f || (byte < ' ' && byte != '\t'))
      result += "�";
    else
      result += char(byte);
  }
  return result;
}

} // namespace heatlens
