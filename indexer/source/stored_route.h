#pragma once

#include "indexer/source/path_map.h"
#include "indexer/source/route.h"

namespace heatlens {

/// Serves one unit that was mapped earlier: a recording's own, or that of a file before it was
/// edited.
class StoredRoute final : public Route {
public:
  /// `unit` is what UnitMap::write() gave.
  StoredRoute(llvm::StringRef unit, PathMap paths);

  FileUnits unitsFor(const std::string &localPath, const Progress &progress) override;
  bool hasChanged(const std::string &localPath, const Progress &progress) override {
    return unitsFor(localPath, progress).hasChanged;
  }
  std::vector<UnitId> unitsThatMayDefine(llvm::StringRef, Search, const Progress &) override {
    return firstUnits(1);
  }
  std::vector<UnitId> allUnits(const Progress &) override { return firstUnits(1); }
  std::vector<UnitMap> load(llvm::ArrayRef<UnitId> units, const Progress &) override {
    return {units.size(), unit_};
  }
  std::string normalize(const std::string &path) override { return paths_.normalize(path); }
  std::string localPathOf(const std::string &path) override { return paths_.localPathOf(path); }
  Remedy remedy() const override { return Remedy::None; }

private:
  UnitMap unit_;
  const PathMap paths_;
  /// Indexes in the unit's files, by their names without folders.
  llvm::StringMap<std::vector<uint32_t>> byName_;
};

} // namespace heatlens
