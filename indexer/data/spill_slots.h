#pragma once

#include "indexer/data/data_model.h"

#include <map>
#include <set>

namespace heatlens {

/// Tells the words of a frame that hold spilled values from the objects that live there.
class SpillSlots {
public:
  /// Each offset is as in Value::Base::Frame.
  void noteAddressTaken(int64_t offset) { taken_.insert(offset); }
  /// `access` is of no variable that has its home there. It must stay in place until finish().
  void note(int64_t offset, DataAccess &access) { slots_[offset].push_back(&access); }
  /// Marks the spills, and passes the names of their variables on among them.
  void finish();

private:
  std::set<int64_t> taken_;
  std::map<int64_t, std::vector<DataAccess *>> slots_;
};

} // namespace heatlens
