#pragma once

#include "indexer/source/path_map.h"
#include "indexer/source/unit_map.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"
#include "indexer/support/problem.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// One of a route's compilation units. They are numbered from 0.
enum class UnitId : uint32_t {};

inline std::vector<UnitId> firstUnits(size_t count) {
  std::vector<UnitId> units;
  while (units.size() < count)
    units.push_back(UnitId(units.size()));
  return units;
}

/// What a route knows of one file of the checkout.
struct FileUnits {
  /// The file's names in the units' maps, after Route::normalize().
  std::vector<std::string> paths;
  std::vector<UnitId> units;
  /// The file is not the one that was compiled.
  bool hasChanged = false;
  /// Empty if the debug information has none.
  std::string md5;
  std::vector<Problem> problems;

  void add(const SourceFile &match, llvm::ArrayRef<UnitId> itsUnits, const std::string &localPath) {
    paths.push_back(match.path);
    llvm::append_range(units, itsUnits);
    md5 = match.md5;
    hasChanged |= !md5.empty() && !hasMd5(readFile(localPath), md5);
  }
};

enum class Search {
  AnyOne,   ///< One definition is enough.
  Namesakes ///< Every definition is wanted, and one is known already.
};

/// What helps when a unit cannot be read in full.
enum class Remedy { None, RestoreDebugInfo, AddCompileCommands, MendCompileCommand };

/// A way to find out where functions are: a binary's DWARF, or Clang. Any thread may use it.
class Route {
public:
  virtual ~Route() = default;

  /// Does ahead of time what the first file would have to wait for, whichever that is.
  virtual void prepare(const Progress &) {}
  virtual FileUnits unitsFor(const std::string &localPath, const Progress &progress) = 0;
  virtual bool hasChanged(const std::string &localPath, const Progress &progress) = 0;
  /// Errs on the side of too many. `name` may be an MD5.
  virtual std::vector<UnitId> unitsThatMayDefine(llvm::StringRef name, Search search,
                                                 const Progress &progress) = 0;
  virtual std::vector<UnitId> allUnits(const Progress &progress) = 0;
  /// Returns the maps in the order of `units`.
  virtual std::vector<UnitMap> load(llvm::ArrayRef<UnitId> units, const Progress &progress) = 0;

  /// Gives one spelling to a path from a unit's map.
  virtual std::string normalize(const std::string &path) = 0;
  /// The file of the checkout for a normalized path, or "" if there is none.
  virtual std::string localPathOf(const std::string &path) = 0;
  /// What the user can do about a unit's error.
  virtual Remedy remedy() const = 0;
};

} // namespace heatlens
