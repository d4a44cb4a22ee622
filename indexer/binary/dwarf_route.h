#pragma once

#include "indexer/binary/debug_files.h"
#include "indexer/binary/machine_code.h"
#include "indexer/source/path_map.h"
#include "indexer/source/route.h"
#include "indexer/support/files.h"

#include "indexer/jobs/shared_work.h"
#include <mutex>
#include <optional>

namespace heatlens {

/// Finds functions in a binary's debug information. Workers read only the units that are asked
/// for, and the cache keeps what they found.
class DwarfRoute final : public Route {
public:
  DwarfRoute(Build build, bool probes, PathMap paths);

  void prepare(const Progress &progress) override;
  FileUnits unitsFor(const std::string &localPath, const Progress &progress) override;
  bool hasChanged(const std::string &localPath, const Progress &progress) override {
    return unitsFor(localPath, progress).hasChanged;
  }
  std::vector<UnitId> unitsThatMayDefine(llvm::StringRef name, Search search,
                                         const Progress &progress) override;
  std::vector<UnitId> allUnits(const Progress &progress) override;
  std::vector<UnitMap> load(llvm::ArrayRef<UnitId> units, const Progress &progress) override;
  std::string normalize(const std::string &path) override { return paths_.normalize(path); }
  std::string localPathOf(const std::string &path) override { return paths_.localPathOf(path); }
  Remedy remedy() const override { return Remedy::RestoreDebugInfo; }

  UnitCode codeOf(UnitId unit, const Progress &progress) const;
  /// For a function without debug information.
  UnitCode codeAt(uint64_t address, const Progress &progress) const;
  std::vector<FunctionSymbol> symbols(const Progress &progress) const;

private:
  struct BuildFile {
    std::string md5;
    std::vector<UnitId> units;
  };
  struct Files {
    /// By base name, then by normalized path.
    llvm::StringMap<std::map<std::string, BuildFile>> byName;
    size_t unitCount = 0;
  };

  /// GUIDs with the units that define them, sorted.
  using Functions = std::vector<std::pair<uint64_t, UnitId>>;

  const Files &files(const Progress &progress);
  const Functions &functions(const Progress &progress);
  template <typename Job> Job::Result read(const Job &job, const Progress &progress) const;

  const Build build_;
  const FileStamp stamp_;
  const bool probes_;
  const PathMap paths_;

  Lazy<Files> files_;
  Lazy<Functions> functions_;
};

} // namespace heatlens
