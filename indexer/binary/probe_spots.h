#pragma once

#include "indexer/binary/binary_file.h"
#include "indexer/binary/code_map.h"

#include <llvm/MC/MCPseudoProbe.h>

namespace heatlens {

/// Relates a binary's pseudo-probes to lines. The binary only says where a probe is, so it is taken
/// to cover the code of its copy of the function that runs whenever it does.
class ProbeSpots {
public:
  explicit ProbeSpots(const DebugInfo &debug);

  /// Gives the unit's definitions their checksums, and a spot for each probe and line.
  void add(uint32_t unitId, const CodeMap &code, UnitMap &unit) const;

private:
  const DebugInfo &debug_;
  llvm::MCPseudoProbeDecoder decoder_;
};

} // namespace heatlens
