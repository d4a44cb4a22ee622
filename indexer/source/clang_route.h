#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/source/compile_commands.h"
#include "indexer/source/route.h"
#include "indexer/source/source_outline.h"
#include "indexer/support/files.h"

#include "indexer/jobs/shared_work.h"
#include <mutex>

namespace heatlens {

/// Finds functions by compiling source files in workers. Needs no binary.
class ClangRoute final : public Route {
public:
  /// A header is compiled through at most this many of the files that include it, the hottest
  /// first.
  static constexpr size_t mostUnitsPerFile = 32;

  ClangRoute(std::shared_ptr<const CompileCommands> commands, IndexPointer index, std::string root);

  void prepare(const Progress &progress) override { outline(progress); }
  FileUnits unitsFor(const std::string &localPath, const Progress &progress) override;
  bool hasChanged(const std::string &, const Progress &) override { return false; }
  std::vector<UnitId> unitsThatMayDefine(llvm::StringRef name, Search search,
                                         const Progress &progress) override;
  std::vector<UnitId> allUnits(const Progress &progress) override;
  std::vector<UnitMap> load(llvm::ArrayRef<UnitId> units, const Progress &progress) override;
  std::string normalize(const std::string &path) override { return canonicalPath(path); }
  std::string localPathOf(const std::string &path) override;
  Remedy remedy() const override;
  /// The main file.
  std::string sourceOf(UnitId unit);

private:
  const SourceOutline &outline(const Progress &progress);
  /// For each unit that seems to define hot functions, their samples.
  const std::map<UnitId, uint64_t> &samplesByUnit(const Progress &progress);
  std::map<UnitId, uint64_t> weighUnits(const Progress &progress);
  UnitId unitOf(const std::string &path);
  bool isCompiled(const std::string &path);
  std::vector<UnitId> unitsThatInclude(const std::string &header, const Progress &progress);
  UnitMap compile(const std::string &path, const Progress &progress) const;

  const std::shared_ptr<const CompileCommands> commands_;
  const IndexPointer index_;
  const std::string root_;

  std::mutex unitsMutex_;
  /// The database's sources, then other files that had to be compiled alone.
  std::vector<std::string> units_;
  llvm::StringMap<UnitId> unitIds_;

  Lazy<SourceOutline> outline_;
  Lazy<std::map<UnitId, uint64_t>> samples_;
};

} // namespace heatlens
