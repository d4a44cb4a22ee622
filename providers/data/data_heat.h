#pragma once

#include "indexer/data/data_model.h"
#include "providers/project/snapshot.h"

/// The cost of a recording's loads and stores, by what they touch.
namespace heatlens {

/// A line of a file that is here.
struct LocalLine {
  std::string path;
  uint32_t line = 0;

  auto operator<=>(const LocalLine &) const = default;
};
using CostsByLine = std::map<LocalLine, uint64_t>;

struct FieldHeat : FieldLayout {
  uint64_t cost = 0;
  /// Of the costliest block that touches it.
  uint64_t blockCost = 0;
  /// Hot code touches it, however cheaply.
  bool isUsed = false;
  CostsByLine accesses;
};

struct StructHeat {
  static constexpr uint64_t cacheLineBytes = 64;

  std::string name;
  /// Its path, and those of its fields' declarations, are empty unless the file is here.
  BuildLine place;
  uint64_t size = 0;
  uint64_t cost = 0;
  std::vector<FieldHeat> fields;

  uint64_t padding() const;
  uint64_t usedBytes() const;
  /// These two assume that it starts a cache line.
  uint64_t cacheLines() const { return llvm::divideCeil(size, cacheLineBytes); }
  uint64_t usedCacheLines() const;
  /// Of the bytes that are fetched for it, when many lie in a row.
  double usedShare() const;
};

/// A global, or the elements behind a named pointer.
struct VariableHeat {
  std::string name;
  uint64_t cost = 0;
  CostsByLine accesses;
};

/// The spills or the reloads of one value on one line.
struct SpillHeat {
  LocalLine line;
  /// Empty if it has none.
  std::string name;
  bool isReload = false;
  uint64_t cost = 0;
  bool isFromClang = false;
};

/// Cache lines that threads take from each other. See sharing.h.
struct SharingHeat {
  struct Party {
    LocalLine line;
    /// Empty if it has none.
    std::string name;
    bool stores = false;
    std::set<uint32_t> threads;
  };

  bool isFalse = false;
  uint64_t cost = 0;
  /// One for each line and name.
  std::vector<Party> parties;
};

struct DataHeat {
  /// Each has the costliest first.
  std::vector<StructHeat> structs;
  std::vector<VariableHeat> variables;
  std::vector<SpillHeat> spills;
  std::vector<SharingHeat> sharing;
  /// Of all loads and stores outside the stack, and of those among them that got no name.
  uint64_t outsideStack = 0;
  uint64_t unresolved = 0;
};

/// `Sharing` looks only at the hot code of threads, which is quick, and complete only for that
/// list.
enum class DataScope { All, Sharing };

/// For the user's binaries. It is empty unless the profile is a recording.
DataHeat dataHeatOf(const Snapshot &snapshot, DataScope scope, const Progress &progress);

} // namespace heatlens
