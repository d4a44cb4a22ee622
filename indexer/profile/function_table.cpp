#include "indexer/profile/function_table.h"

#include "indexer/profile/names.h"

#include <llvm/Support/OnDiskHashTable.h>

namespace heatlens {

FunctionId FunctionTable::intern(llvm::StringRef name, uint64_t guid) {
  const auto [found, isNew] = idsByGuid_.try_emplace(guid, size());
  const FunctionId id = found->second;
  if (isNew) {
    entries.push_back({.guid = guid});
    totals.emplace_back();
  }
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

void FunctionTable::reserve(size_t count) {
  idsByGuid_.reserve(count);
  entries.reserve(count);
  totals.reserve(count);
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
    const FunctionId plain = intern(stem, guidOf(stem));
    entries[variant].nextVariant = std::exchange(entries[plain].firstVariant, variant);
  }
}

uint64_t FunctionTable::emitGuidTable(llvm::SmallVectorImpl<char> &bytes) const {
  llvm::OnDiskChainedHashTableGenerator<index_format::GuidTableTraits> generator;
  for (FunctionId id = 0; id < size(); ++id)
    generator.insert(entries[id].guid, uint64_t(id) * sizeof(index_format::Function));
  bytes.clear();
  llvm::raw_svector_ostream out(bytes);
  out.write_zeros(sizeof(uint32_t)); // Offset 0 marks an empty bucket.
  return generator.Emit(out);
}

} // namespace heatlens
