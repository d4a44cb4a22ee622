#pragma once

#include <llvm/ADT/StringRef.h>

#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <string>

namespace heatlens {

/// Unpacks gzip or zstd piece by piece, and passes other data on as it is.
class Unpacker {
public:
  /// `start` is that of the data.
  explicit Unpacker(llvm::StringRef start);
  Unpacker(const Unpacker &) = delete;
  Unpacker &operator=(const Unpacker &) = delete;
  ~Unpacker();

  /// Takes what it needs from the front of `packed`. The result holds until the next call. Throws
  /// if the data is damaged.
  llvm::StringRef next(llvm::StringRef &packed);
  /// Whether the data may end here.
  bool isAtEnd() const { return isAtEnd_; }

private:
  std::unique_ptr<z_stream> gzip_;
  ZSTD_DCtx *zstd_ = nullptr;
  std::string window_;
  bool isAtEnd_ = true;
};

} // namespace heatlens
