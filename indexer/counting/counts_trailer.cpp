#include "indexer/counting/counts_trailer.h"

#include "indexer/migrations/migrations.h"
#include "indexer/support/tagged.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

constexpr llvm::StringLiteral magic = "HEATCNT2";
/// The size of the counts, their hash and the magic.
constexpr uint64_t footerBytes = 2 * sizeof(uint64_t) + magic.size();

} // namespace

void appendCounts(const std::string &recording, const std::string &name,
                  const ExactCounts &counts) {
  ByteWriter trailer;
  trailer.bytes(tagged::encode(counts));
  const uint64_t hash = llvm::xxh3_64bits(trailer.view());
  trailer.littleEndian(trailer.size(), sizeof(uint64_t));
  trailer.littleEndian(hash, sizeof(uint64_t));
  trailer.bytes(magic);

  std::error_code error;
  llvm::raw_fd_ostream out(recording, error, llvm::sys::fs::OF_Append);
  if (!error) {
    out << trailer.view();
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error)
    fail("{0}: cannot add the counts: {1}", name, error.message());
}

ExactCounts readAppendedCounts(const InputFile &recording) {
  const uint64_t end = recording.size() - std::min(recording.size(), footerBytes);
  const std::string footer = recording.readUpTo(end, footerBytes);
  const bool isOfFormat1 = footer.ends_with(migrations::countsMagic1);
  if (footer.size() < footerBytes || !(isOfFormat1 || footer.ends_with(magic)))
    return {};
  ByteReader fields(footer);
  const uint64_t size = std::min(end, fields.littleEndian(sizeof(uint64_t)));
  const std::string content = recording.readUpTo(end - size, size);
  if (llvm::xxh3_64bits(content) != fields.littleEndian(sizeof(uint64_t)))
    return {.problems = {Problem::warning(Problem::Code::CountsDamaged)}};
  return isOfFormat1 ? migrations::readCounts1(content) : tagged::decode<ExactCounts>(content);
}

} // namespace heatlens
