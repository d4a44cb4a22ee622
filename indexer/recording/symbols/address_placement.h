#pragma once

#include "indexer/binary/symbol_table.h"
#include "indexer/recording/stacks/stacks.h"

namespace heatlens {

/// For each recorded address, the one that the linker gave it, if that can be told. Without a file
/// offset, the hints say how far the binary was moved when it was loaded.
std::vector<std::optional<uint64_t>> placeAddresses(const SymbolTable &symbols,
                                                    const CodeLayout &layout,
                                                    llvm::ArrayRef<StackAddress> addresses);

/// Whether the symbol at `place` is the one that the recording names.
bool fitsHint(const SymbolTable &symbols, const StackAddress &address, uint64_t place);

} // namespace heatlens
