#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/source/route.h"

#include <map>
#include <mutex>
#include <set>

namespace heatlens {

/// A range of source that a function of the profile may stand for. Its files are SourceMap's ids.
struct Site : Definition {
  std::set<UnitId> units;
  /// Whether the name fits with its `.__uniq.` suffix, if either side has one.
  bool isExact = true;
};

/// A function has several sites if static functions of different files share its name.
using SiteTable = std::map<FunctionId, std::vector<Site>>;

/// Relates the functions of one profile to source, through one route. It loads units as they are
/// needed and keeps them. Any thread may use it.
class SourceMap {
public:
  SourceMap(IndexPointer index, std::shared_ptr<Route> route)
      : index_(std::move(index)), route_(std::move(route)) {}

  struct File {
    std::set<uint32_t> ids;
    /// The functions with code in it.
    std::vector<FunctionId> functions;
    bool isKnown = false;
    bool hasChanged = false;
    std::string md5;
    bool hasErrors = false;
    std::vector<Problem> problems;
  };

  void prepare(const Progress &progress) { route_->prepare(progress); }
  /// Loads the units that have code of the file.
  File load(const std::string &localPath, const Progress &progress);
  /// Loads the units that may define other functions of the same names.
  void loadNamesakes(llvm::ArrayRef<FunctionId> functions, const Progress &progress);
  void loadDefiners(llvm::ArrayRef<FunctionId> functions, const Progress &progress);
  void loadAll(const Progress &progress);
  /// Whether the file is known to differ from the one that was profiled.
  bool hasChanged(const std::string &localPath, const Progress &progress) const {
    return route_->hasChanged(localPath, progress);
  }

  // These answer from what is loaded.
  SiteTable sitesOf(llvm::ArrayRef<FunctionId> functions) const;
  SiteTable allSites() const;
  std::set<UnitId> unitsOf(FunctionId function) const;
  std::vector<std::string> errors() const;
  Remedy remedy() const { return route_->remedy(); }
  std::string buildPath(uint32_t file) const;
  /// "" if the file is not here.
  std::string localPath(uint32_t file) const;

private:
  void loadUnits(llvm::ArrayRef<UnitId> units, const Progress &progress);
  void add(UnitId id, UnitMap &unit);
  void addSite(FunctionId function, Site site);
  uint32_t fileId(const std::string &path);

  const IndexPointer index_;
  const std::shared_ptr<Route> route_;

  mutable std::mutex mutex_;
  /// With each unit's error, if it had one.
  std::map<UnitId, std::string> loaded_;
  SiteTable sites_;
  std::vector<std::string> paths_;
  llvm::StringMap<uint32_t> fileIds_;
  std::map<uint32_t, std::set<FunctionId>> functionsByFile_;
};

} // namespace heatlens
