#include "indexer/data/spill_slots.h"

namespace heatlens {

void SpillSlots::finish() {
  // A temporary has no entry in DWARF, so its size is not known. Few are larger than a string.
  constexpr int64_t usualTemporary = 32;
  for (const auto &[offset, accesses] : slots_) {
    const auto taken = taken_.upper_bound(offset - usualTemporary);
    const size_t stores = llvm::count_if(accesses, std::mem_fn(&DataAccess::stores));
    // Arguments for a call are only stored, and those from the caller only loaded.
    if ((taken != taken_.end() && *taken <= offset) || stores == 0 || stores == accesses.size())
      continue;
    std::set<std::string> names;
    for (const DataAccess *access : accesses)
      if (!access->name.empty())
        names.insert(access->name);
    for (DataAccess *access : accesses) {
      access->kind = DataAccess::Kind::Spill;
      // A slot may serve several variables in turn.
      if (names.size() == 1)
        access->name = *names.begin();
    }
  }
}

} // namespace heatlens
