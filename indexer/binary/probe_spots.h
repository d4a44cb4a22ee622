#pragma once

#include "indexer/binary/binary_file.h"
#include "indexer/binary/code_map.h"

#include <llvm/MC/MCPseudoProbe.h>

namespace heatlens {

/// Relates a binary's pseudo-probes to lines. The binary only says where a probe's block starts,
/// so the block is taken to last until the next one of the same copy of the function.
class ProbeSpots {
public:
  explicit ProbeSpots(const BinaryFile &binary);

  /// Gives the unit's definitions their checksums, and a spot for each probe and line.
  void add(const CodeMap &code, UnitMap &unit) const;

private:
  llvm::MCPseudoProbeDecoder decoder_;
};

} // namespace heatlens
