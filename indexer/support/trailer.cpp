#include "indexer/support/trailer.h"

#include "indexer/support/bytes.h"
#include "indexer/support/error.h"

#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace heatlens {

// The content is followed by its size, its hash and the magic.
std::optional<Trailer> Trailer::of(const InputFile &file, llvm::StringRef magic) {
  constexpr uint64_t footerBytes = 2 * sizeof(uint64_t) + magicBytes;
  const uint64_t end = file.size() - std::min(file.size(), footerBytes);
  const std::string footer = file.readUpTo(end, footerBytes);
  if (footer.size() < footerBytes || !footer.ends_with(magic))
    return std::nullopt;
  ByteReader fields(footer);
  const uint64_t size = std::min(end, fields.littleEndian(sizeof(uint64_t)));
  Trailer trailer = {magic.str(), file.readUpTo(end - size, size)};
  trailer.isDamaged = llvm::xxh3_64bits(trailer.content) != fields.littleEndian(sizeof(uint64_t));
  return trailer;
}

std::error_code Trailer::appendTo(const std::string &path) const {
  require(magic.size() == magicBytes, "the footer has one size");
  ByteWriter footer;
  footer.littleEndian(content.size(), sizeof(uint64_t));
  footer.littleEndian(llvm::xxh3_64bits(content), sizeof(uint64_t));
  footer.bytes(magic);
  std::error_code error;
  llvm::raw_fd_ostream out(path, error, llvm::sys::fs::OF_Append);
  if (error)
    return error;
  out << content << footer.view();
  out.close();
  error = out.error();
  out.clear_error();
  return error;
}

} // namespace heatlens
