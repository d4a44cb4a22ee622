#include "indexer/source/unit_map.h"

#include <llvm/ADT/STLExtras.h>

namespace heatlens {

void Definition::addSpot(uint32_t offset, uint32_t spotFile, uint32_t spotLine, bool isStray) {
  const Spot spot = {offset, spotFile, spotLine};
  if (spotLine == 0 || (!spots.empty() && spots.back() == spot))
    return;
  spots.push_back(spot);
  if (spotFile == file && !isStray)
    endLine = std::max(endLine, spotLine);
}

uint32_t UnitMap::internFile(llvm::StringRef path, llvm::StringRef md5) {
  const auto [entry, isNew] = fileIndexes_.try_emplace(path, files.size());
  if (isNew)
    files.push_back({path.str()});
  if (!md5.empty())
    files[entry->second].md5 = md5;
  return entry->second;
}

UnitMap UnitMap::read(ByteReader &bytes) {
  UnitMap unit;
  unit.error = bytes.sizedString();
  for (uint64_t left = bytes.number(); left > 0; --left)
    unit.files.push_back({bytes.sizedString(), bytes.sizedString()});
  const auto number = [&] { return bytes.number32("a number"); };
  const auto file = [&] { return uint32_t(bytes.numberUpTo(unit.files.size() - 1, "a file")); };
  for (uint64_t left = bytes.number(); left > 0; --left) {
    Definition &definition =
        unit.definitions.emplace_back(Definition{bytes.sizedString(), file(), number(), number(),
                                                 number() != 0, number() != 0, bytes.number()});
    for (uint64_t spots = bytes.number(); spots > 0; --spots)
      definition.spots.push_back({number(), file(), number()});
  }
  return unit;
}

void UnitMap::write(ByteWriter &bytes) const {
  bytes.sizedString(error);
  bytes.number(files.size());
  for (const SourceFile &file : files) {
    bytes.sizedString(file.path);
    bytes.sizedString(file.md5);
  }
  bytes.number(definitions.size());
  for (const Definition &definition : definitions) {
    std::vector<Spot> spots = definition.spots;
    std::ranges::sort(spots);
    spots.erase(llvm::unique(spots), spots.end());
    bytes.sizedString(definition.name);
    for (const uint64_t field : std::initializer_list<uint64_t>{
             definition.file, definition.line, definition.endLine, definition.isLocal,
             definition.isOnlyInlined, definition.checksum, spots.size()})
      bytes.number(field);
    for (const Spot &spot : spots)
      for (const uint32_t field : {spot.offset, spot.file, spot.line})
        bytes.number(field);
  }
}

} // namespace heatlens
