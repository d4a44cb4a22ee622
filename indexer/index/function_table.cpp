#include "indexer/index/function_table.h"

#include "indexer/names/names.h"
#include "indexer/support/append.h"
#include "indexer/support/error.h"

#include <llvm/Support/Endian.h>

namespace heatlens {

namespace {

/// A profile may spell out GUIDs that are not MD5s, so they are mixed once more.
uint32_t hashOf(uint64_t guid) { return guid * 0x9e3779b97f4a7c15 >> 32; }

} // namespace

FunctionId FunctionTable::intern(const Name &given) {
  const auto &[name, guid] = given;
  if (size() >= slots_.size() / 4 * 3)
    reserve(2 * size_t(size()) + 16);
  const uint32_t hash = hashOf(guid);
  size_t at = homeOf(hash);
  while (slots_[at].function != none &&
         (slots_[at].hash != hash || entries[slots_[at].function].guid != guid))
    at = at + 1 == slots_.size() ? 0 : at + 1;
  const bool isNew = slots_[at].function == none;
  if (isNew) {
    slots_[at] = {hash, size()};
    append(entries, {.guid = guid});
    totals.emplace_back();
  }
  const FunctionId id = slots_[at].function;
  if (!name.empty() && (isNew || entries[id].nameSize == 0) && !guidSpelledBy(name)) {
    entries[id].name = names.size();
    entries[id].nameSize = name.size();
    names += name;
    ++named_;
    if (name.contains('.'))
      dotted_.push_back(id);
  }
  return id;
}

void FunctionTable::intern(llvm::ArrayRef<Name> batch, std::vector<FunctionId> &ids) {
  constexpr size_t lookahead = 16;
  for (size_t at = 0; at < batch.size(); ++at) {
    if (at + lookahead < batch.size())
      __builtin_prefetch(slots_.data() + homeOf(hashOf(batch[at + lookahead].guid)));
    ids.push_back(intern(batch[at]));
  }
}

void FunctionTable::reserve(size_t count) {
  if (count < slots_.size() / 4 * 3)
    return;
  entries.reserve(count);
  totals.reserve(count);
  // Slots are in the order of their hashes, so this writes from one end to the other.
  for (const Slot &slot : std::exchange(slots_, std::vector<Slot>(count * 3 / 2 + 16))) {
    if (slot.function == none)
      continue;
    size_t at = homeOf(slot.hash);
    while (slots_[at].function != none)
      at = at + 1 == slots_.size() ? 0 : at + 1;
    slots_[at] = slot;
  }
}

void FunctionTable::expectGrowth(size_t factor) {
  entries.reserve(entries.size() * factor);
  totals.reserve(totals.size() * factor);
  names.reserve(names.size() * factor);
}

void FunctionTable::linkVariants(ProfileInfo &info) {
  info.set(ProfileInfo::Md5Names, named_ == 0 && size() > 0);
  std::vector<FunctionId> variants = std::exchange(dotted_, {});
  std::ranges::sort(variants);
  for (const FunctionId variant : variants) {
    const std::string name = names.substr(entries[variant].name, entries[variant].nameSize);
    const llvm::StringRef stem = stemOf(name);
    if (stem.size() == name.size())
      continue;
    info.set(ProfileInfo::UniqueSuffixes, !uniqueSuffixOf(name).empty());
    const FunctionId plain = intern({stem, guidOf(stem)});
    entries[variant].nextVariant = std::exchange(entries[plain].firstVariant, variant);
  }
}

// The layout is that of LLVM's generator, whose linked lists took a tenth of all indexing time.
uint64_t FunctionTable::emitGuidTable(llvm::SmallVectorImpl<char> &bytes) const {
  using Traits = index_format::GuidTableTraits;
  using namespace llvm::support::endian;
  const uint32_t bucketCount = llvm::PowerOf2Ceil(size() / 2 + 1);
  const auto bucketOf = [&](uint64_t guid) {
    return Traits::ComputeHash(guid) & (bucketCount - 1);
  };
  std::vector<uint32_t> lengths(bucketCount);
  for (const index_format::Function &function : entries)
    if (++lengths[bucketOf(function.guid)] > UINT16_MAX)
      throw Error("too many of the profile's GUIDs have the same hash");
  // Offset 0 marks an empty bucket.
  uint32_t end = sizeof(uint32_t);
  std::vector<uint32_t> header = {bucketCount, size()};
  for (const uint32_t length : lengths) {
    header.push_back(length ? end : 0);
    end += length ? sizeof(uint16_t) + length * Traits::entryBytes : 0;
  }
  end = llvm::alignTo(end, sizeof(uint32_t));
  bytes.assign(end + header.size() * sizeof(uint32_t), 0);
  std::memcpy(bytes.data() + end, header.data(), header.size() * sizeof(uint32_t));
  constexpr size_t lookahead = 16;
  const auto chainOf = [&](FunctionId id) { return &header[2 + bucketOf(entries[id].guid)]; };
  for (FunctionId id = 0; id < size(); ++id) {
    if (id + 2 * lookahead < size()) {
      __builtin_prefetch(chainOf(id + 2 * lookahead));
      __builtin_prefetch(bytes.data() + *chainOf(id + lookahead));
    }
    char *chain = bytes.data() + *chainOf(id);
    const uint16_t length = read16le(chain);
    write16le(chain, length + 1);
    char *entry = chain + sizeof length + length * Traits::entryBytes;
    write32le(entry, Traits::ComputeHash(entries[id].guid));
    write64le(entry + 4, entries[id].guid);
    write64le(entry + 12, uint64_t(id) * sizeof(index_format::Function));
  }
  return end;
}

} // namespace heatlens
