#include "indexer/recording/formats/unpacker.h"

#include "indexer/support/error.h"

namespace heatlens {

Unpacker::Unpacker(llvm::StringRef start) : window_(1 << 16, '\0') {
  if (start.starts_with("\x28\xb5\x2f\xfd")) {
    zstd_ = ZSTD_createDCtx();
  } else if (start.starts_with("\x1f\x8b")) {
    gzip_ = std::make_unique<z_stream>();
    inflateInit2(gzip_.get(), 16 + MAX_WBITS);
  }
}

Unpacker::~Unpacker() {
  ZSTD_freeDCtx(zstd_);
  if (gzip_)
    inflateEnd(gzip_.get());
}

llvm::StringRef Unpacker::next(llvm::StringRef &packed) {
  if ((!zstd_ && !gzip_) || (isAtEnd_ && packed.empty()))
    return std::exchange(packed, {});
  if (zstd_) {
    ZSTD_inBuffer in = {packed.data(), packed.size(), 0};
    ZSTD_outBuffer out = {window_.data(), window_.size(), 0};
    const size_t status = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(status))
      throw Error("its zstd data is damaged");
    isAtEnd_ = status == 0;
    packed = packed.drop_front(in.pos);
    return {window_.data(), out.pos};
  }
  if (isAtEnd_)
    inflateReset(gzip_.get());
  gzip_->next_in = const_cast<Bytef *>(packed.bytes_begin());
  gzip_->avail_in = packed.size();
  gzip_->next_out = reinterpret_cast<Bytef *>(window_.data());
  gzip_->avail_out = window_.size();
  const int status = inflate(gzip_.get(), Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
    throw Error("its gzip data is damaged");
  isAtEnd_ = status == Z_STREAM_END;
  packed = packed.take_back(gzip_->avail_in);
  return {window_.data(), window_.size() - gzip_->avail_out};
}

} // namespace heatlens
