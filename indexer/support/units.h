#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

/// Every unit and rounding that people read. Editors get these labels from the server.
namespace heatlens {

/// "11,208".
std::string exactCount(uint64_t count);
/// "11.2k".
std::string shortCount(uint64_t count);
/// "35.0 ms".
std::string duration(double nanoseconds);
/// "9.1%". A share that is not 0 never reads as 0.
std::string percent(double share);
/// "8.1× faster" or "12% slower", for the new time over the old.
std::string speedChange(double ratio);
/// "+2.1%".
std::string signedPercent(double difference);
std::string plural(uint64_t count, llvm::StringRef noun);
std::string byteSize(uint64_t bytes);

/// Control characters and invalid UTF-8 become visible, so that text cannot steer a terminal.
std::string printable(llvm::StringRef text);

} // namespace heatlens
