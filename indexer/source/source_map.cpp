#include "indexer/source/source_map.h"

#include "indexer/names/names.h"

#include <llvm/ADT/ScopeExit.h>

namespace heatlens {

SourceMap::File SourceMap::load(const std::string &localPath, const Progress &progress) {
  FileUnits found = route_->unitsFor(localPath, progress);
  loadUnits(found.units, progress);
  File file = {.isKnown = !found.units.empty(),
               .hasChanged = found.hasChanged,
               .md5 = found.md5,
               .problems = std::move(found.problems)};
  const std::lock_guard lock(mutex_);
  std::set<FunctionId> functions;
  for (const std::string &path : found.paths) {
    const uint32_t id = fileId(path);
    file.ids.insert(id);
    functions.insert(functionsByFile_[id].begin(), functionsByFile_[id].end());
  }
  file.functions.assign(functions.begin(), functions.end());
  for (const UnitId unit : found.units)
    if (const std::string &error = loaded_[unit]; !error.empty()) {
      file.problems.push_back(
          Problem::warning(Problem::Code::UnitIncomplete, error, route_->remedy()));
      file.hasErrors = true;
      break;
    }
  return file;
}

void SourceMap::loadNamesakes(llvm::ArrayRef<FunctionId> functions, const Progress &progress) {
  std::vector<UnitId> units;
  for (const auto &[function, sites] : sitesOf(functions)) {
    const Site &site = sites.front();
    const bool isUnique = site.isExact && !uniqueSuffixOf(index_->storedName(function)).empty();
    if ((site.isLocal && !isUnique) || site.name == "main")
      llvm::append_range(units, route_->unitsThatMayDefine(site.name, Search::Namesakes, progress));
  }
  loadUnits(units, progress);
}

void SourceMap::loadDefiners(llvm::ArrayRef<FunctionId> functions, const Progress &progress) {
  const SiteTable known = sitesOf(functions);
  std::vector<UnitId> units;
  for (const FunctionId function : functions)
    if (!known.contains(function))
      llvm::append_range(
          units, route_->unitsThatMayDefine(index_->name(function), Search::AnyOne, progress));
  loadUnits(units, progress);
}

void SourceMap::loadAll(const Progress &progress) {
  loadUnits(route_->allUnits(progress), progress);
}

SiteTable SourceMap::sitesOf(llvm::ArrayRef<FunctionId> functions) const {
  const std::lock_guard lock(mutex_);
  SiteTable result;
  for (const FunctionId function : functions)
    if (const auto sites = sites_.find(function); sites != sites_.end())
      result.insert(*sites);
  return result;
}

SiteTable SourceMap::allSites() const {
  const std::lock_guard lock(mutex_);
  return sites_;
}

std::set<UnitId> SourceMap::unitsOf(FunctionId function) const {
  const std::lock_guard lock(mutex_);
  std::set<UnitId> units;
  if (const auto sites = sites_.find(function); sites != sites_.end())
    for (const Site &site : sites->second)
      units.insert(site.units.begin(), site.units.end());
  return units;
}

std::vector<std::string> SourceMap::errors() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> result;
  for (const auto &[unit, error] : loaded_)
    if (!error.empty())
      result.push_back(error);
  return result;
}

std::string SourceMap::buildPath(uint32_t file) const {
  const std::lock_guard lock(mutex_);
  return paths_[file];
}

std::string SourceMap::localPath(uint32_t file) const {
  return route_->localPathOf(buildPath(file));
}

void SourceMap::loadUnits(llvm::ArrayRef<UnitId> units, const Progress &progress) {
  // A few at a time, so that memory stays bounded. Two threads that want one unit share its job.
  constexpr size_t mostAtOnce = 64;
  while (!units.empty()) {
    std::vector<UnitId> missing;
    std::unique_lock lock(mutex_);
    for (; !units.empty() && missing.size() < mostAtOnce; units = units.drop_front())
      if (!loaded_.contains(units.front()) && !llvm::is_contained(missing, units.front()))
        missing.push_back(units.front());
    lock.unlock();
    std::vector<UnitMap> maps = route_->load(missing, progress);
    lock.lock();
    for (auto [unit, map] : llvm::zip(missing, maps))
      if (!loaded_.contains(unit))
        add(unit, map);
  }
}

void SourceMap::add(UnitId id, UnitMap &unit) {
  std::vector<uint32_t> files(unit.files.size(), none);
  const auto translate = [&](uint32_t &file) {
    if (files[file] == none)
      files[file] = fileId(route_->normalize(unit.files[file].path));
    file = files[file];
  };
  const auto isExact = [&](FunctionId function, const Definition &definition) {
    const llvm::StringRef suffix = uniqueSuffixOf(index_->storedName(function));
    return suffix.empty() || suffix == uniqueSuffixOf(definition.name);
  };
  // A suffix is a hash of how the build spelled the unit's path, which we may spell otherwise.
  const bool knowsSuffix = llvm::any_of(unit.definitions, [&](const Definition &definition) {
    return !uniqueSuffixOf(definition.name).empty() && index_->find(guidOf(definition.name));
  });

  for (Definition &definition : unit.definitions) {
    const auto variants = index_->findVariants(definition.name);
    if (variants.empty())
      continue;
    index_->learnName(definition.name);
    const bool isInHeader = definition.file != 0;
    translate(definition.file);
    for (Spot &spot : definition.spots)
      translate(spot.file);
    for (const FunctionId function : variants)
      if (const bool exact = isExact(function, definition); exact || isInHeader || !knowsSuffix)
        addSite(function, {definition, {id}, exact});
  }
  loaded_[id] = unit.error;
}

void SourceMap::addSite(FunctionId function, Site site) {
  functionsByFile_[site.file].insert(function);
  for (const Spot &spot : site.spots)
    if (spot.file != site.file)
      functionsByFile_[spot.file].insert(function);

  std::vector<Site> &sites = sites_[function];
  auto known = llvm::find_if(
      sites, [&](const Site &other) { return other.file == site.file && other.line == site.line; });
  if (known == sites.end()) {
    known = sites.insert(known, std::move(site));
  } else {
    known->endLine = std::max(known->endLine, site.endLine);
    known->isOnlyInlined &= site.isOnlyInlined;
    known->isExact |= site.isExact;
    known->units.merge(site.units);
    // The probes of different control flows do not mix.
    if (known->checksum == site.checksum)
      llvm::append_range(known->spots, site.spots);
  }
  std::ranges::sort(known->spots);
  known->spots.erase(llvm::unique(known->spots), known->spots.end());
  if (llvm::any_of(sites, [](const Site &other) { return other.isExact; }))
    std::erase_if(sites, [](const Site &other) { return !other.isExact; });
}

uint32_t SourceMap::fileId(const std::string &path) {
  const auto [entry, isNew] = fileIds_.try_emplace(path, paths_.size());
  if (isNew)
    paths_.push_back(path);
  return entry->second;
}

} // namespace heatlens
