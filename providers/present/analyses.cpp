#include "providers/present/eviction_notes.h"
#include "providers/present/port_notes.h"

namespace heatlens {

llvm::ArrayRef<Analysis> analyses() {
  static const std::array all = {
      EvictionNotes::analysis(),
      PortNotes::analysis(),
  };
  return all;
}

} // namespace heatlens
