#include "indexer/recording/symbols/address_placement.h"

#include "indexer/names/names.h"

namespace heatlens {
namespace {

using Places = std::vector<std::optional<uint64_t>>;
using Kind = StackAddress::Kind;

/// Loading moves code by whole pages, and by another distance in each process.
class LoadDistances {
public:
  LoadDistances(const SymbolTable &symbols, const CodeLayout &layout,
                llvm::ArrayRef<StackAddress> addresses)
      : layout_(layout) {
    for (const SymbolTable::Symbol &symbol : symbols.all())
      byWord_[lastWordOf(symbol.name)].push_back(&symbol);
    for (const StackAddress &address : addresses)
      for (const uint64_t distance : candidatesFor(address))
        ++votes_[distance];
    for (const auto &[distance, votes] : votes_)
      if (votes > 1)
        likely_.push_back(distance);
    std::ranges::stable_sort(likely_, std::greater(),
                             [&](uint64_t distance) { return votes_[distance]; });
    likely_.resize(std::min(likely_.size(), mostLikely));
  }

  std::optional<uint64_t> place(const StackAddress &address) {
    std::vector<uint64_t> distances = candidatesFor(address);
    if (distances.empty())
      llvm::copy_if(likely_, std::back_inserter(distances),
                    [&](uint64_t distance) { return layout_.offsetOf(address.value - distance); });
    // A program at fixed addresses is not moved.
    if (distances.empty() && layout_.offsetOf(address.value))
      return address.value;
    std::ranges::sort(distances, std::greater(),
                      [&](uint64_t distance) { return votes_[distance]; });
    if (distances.empty() || (distances.size() > 1 && votes_[distances[0]] == votes_[distances[1]]))
      return std::nullopt;
    return address.value - distances.front();
  }

private:
  static constexpr uint64_t page = 4096;
  static constexpr size_t mostLikely = 256;

  std::vector<uint64_t> candidatesFor(const StackAddress &address) const {
    std::set<uint64_t> distances;
    if (const auto named = byWord_.find(lastWordOf(address.hint));
        !address.hint.empty() && named != byWord_.end())
      for (const SymbolTable::Symbol *symbol : named->second)
        for (uint64_t offset = (address.value - symbol->address) % page;
             offset < symbol->size + address.isReturn && distances.size() < mostLikely;
             offset += page)
          if (address.hintOffset == offset || address.hintOffset == StackAddress::noOffset)
            distances.insert(address.value - symbol->address - offset);
    return {distances.begin(), distances.end()};
  }

  const CodeLayout &layout_;
  llvm::StringMap<std::vector<const SymbolTable::Symbol *>> byWord_;
  std::map<uint64_t, size_t> votes_;
  std::vector<uint64_t> likely_;
};

} // namespace

bool fitsHint(const SymbolTable &symbols, const StackAddress &address, uint64_t place) {
  const bool hasOffset = address.hintOffset != StackAddress::noOffset;
  return !address.hint.empty() &&
         llvm::any_of(symbols.around(place - address.isReturn), [&](const auto &symbol) {
           // perf may name a function by its debug information, and not by its symbol.
           return (!hasOffset || place - symbol.address == address.hintOffset) &&
                  ((hasOffset && !address.isInAnyModule) ||
                   lastWordOf(symbol.name) == lastWordOf(address.hint));
         });
}

Places placeAddresses(const SymbolTable &symbols, const CodeLayout &layout,
                      llvm::ArrayRef<StackAddress> addresses) {
  Places asOffsets;
  for (const StackAddress &address : addresses)
    asOffsets.push_back(layout.addressOf(address.value));
  if (llvm::all_of(addresses, [](const auto &address) { return address.kind == Kind::FileOffset; }))
    return asOffsets;

  LoadDistances distances(symbols, layout, addresses);
  Places asLoaded;
  for (const StackAddress &address : addresses)
    asLoaded.push_back(address.kind == Kind::FileOffset ? std::nullopt : distances.place(address));
  const auto evidenceFor = [&](const Places &places) {
    std::pair<size_t, size_t> fittingAndPlaced;
    for (const auto &[address, place] : llvm::zip(addresses, places))
      if (address.kind == Kind::Either && place) {
        fittingAndPlaced.first += fitsHint(symbols, address, *place);
        ++fittingAndPlaced.second;
      }
    return fittingAndPlaced;
  };
  const bool areLoaded = evidenceFor(asLoaded) > evidenceFor(asOffsets);
  for (auto [address, place, loaded] : llvm::zip(addresses, asOffsets, asLoaded))
    if (address.kind == Kind::Runtime || (address.kind == Kind::Either && areLoaded))
      place = loaded;
  return asOffsets;
}

} // namespace heatlens
