#include "indexer/index/index_bundle.h"

#include "indexer/support/bytes.h"
#include "indexer/support/error.h"

namespace heatlens {
namespace {

using index_format::Extent;

constexpr llvm::StringLiteral bundleMagic = "HEATMANY";
constexpr uint64_t wordBytes = sizeof(uint64_t);
/// Each index is mapped by itself, and no kernel has larger pages.
constexpr uint64_t alignment = 64 << 10;

} // namespace

std::vector<Extent> indexesIn(const InputFile &file) {
  constexpr uint64_t footerBytes = wordBytes + bundleMagic.size();
  const uint64_t end = file.size() - std::min(file.size(), footerBytes);
  const std::string footer = file.readUpTo(end, footerBytes);
  if (footer.size() < footerBytes || !footer.ends_with(bundleMagic))
    return {{0, file.size()}};

  const uint64_t count = ByteReader(footer).littleEndian(wordBytes);
  const auto check = [&](bool holds) {
    if (!holds)
      fail("{0}: the index is damaged: its table of metrics is overwritten; copy it again",
           file.name());
  };
  check(count > 0 && count <= end / alignment + 1 && count * wordBytes <= end);
  const uint64_t tableStart = end - count * wordBytes;
  const std::string table = file.readUpTo(tableStart, count * wordBytes);
  std::vector<Extent> extents;
  uint64_t used = 0;
  for (ByteReader sizes(table); !sizes.atEnd();) {
    const Extent extent = {llvm::alignTo(used, alignment), sizes.littleEndian(wordBytes)};
    check(extent.offset <= tableStart && extent.size <= tableStart - extent.offset);
    extents.push_back(extent);
    used = extent.offset + extent.size;
  }
  check(used == tableStart);
  return extents;
}

void IndexBundleWriter::add(llvm::function_ref<void()> copy) {
  const uint64_t offset = llvm::alignTo(file_.size(), alignment);
  file_.append(std::string(offset - file_.size(), '\0'));
  copy();
  extents_.push_back({offset, file_.size() - offset});
}

void IndexBundleWriter::finish() {
  if (extents_.size() < 2)
    return;
  ByteWriter table;
  for (const Extent &extent : extents_)
    table.littleEndian(extent.size, wordBytes);
  table.littleEndian(extents_.size(), wordBytes);
  table.bytes(bundleMagic);
  file_.append(table.view());
}

} // namespace heatlens
