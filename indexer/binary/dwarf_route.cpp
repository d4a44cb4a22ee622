#include "indexer/binary/dwarf_route.h"

#include "indexer/profile/names.h"
#include "indexer/support/archive.h"
#include "indexer/support/cache.h"
#include "indexer/support/worker.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Path.h>

namespace heatlens {

using llvm::sys::path::filename;

DwarfRoute::DwarfRoute(Build build, bool probes, PathMap paths)
    : build_(std::move(build)), stamp_(FileStamp::of(build_.program)), probes_(probes),
      paths_(std::move(paths)) {}

void DwarfRoute::prepare(const Progress &progress) {
  files(progress);
  functions(progress);
}

FileUnits DwarfRoute::unitsFor(const std::string &localPath, const Progress &progress) {
  FileUnits result;
  const auto &byName = files(progress).byName;
  const auto namesakes = byName.find(filename(localPath));
  if (namesakes == byName.end())
    return result;
  std::vector<SourceFile> candidates;
  for (const auto &[path, file] : namesakes->second)
    candidates.push_back({path, file.md5});
  for (const SourceFile &match : paths_.match(localPath, candidates, result.problems))
    result.add(match, namesakes->second.at(match.path).units, localPath);
  return result;
}

std::vector<UnitId> DwarfRoute::unitsThatMayDefine(llvm::StringRef name, Search search,
                                                   const Progress &progress) {
  std::vector<UnitId> units;
  for (const llvm::StringRef spelling : {name, stemOf(name)})
    for (const auto &[guid, unit] : std::ranges::equal_range(
             functions(progress), guidOf(spelling), {}, &std::pair<uint64_t, UnitId>::first)) {
      units.push_back(unit);
      if (search == Search::AnyOne)
        return units;
    }
  return units;
}

std::vector<UnitId> DwarfRoute::allUnits(const Progress &progress) {
  const auto ids = llvm::seq<UnitId>(files(progress).unitCount);
  return {ids.begin(), ids.end()};
}

std::vector<UnitMap> DwarfRoute::load(llvm::ArrayRef<UnitId> units, const Progress &progress) {
  const std::string kind = probes_ ? "map-probes" : "map-lines";
  const auto entryOf = [&](UnitId unit) { return cacheEntry(kind + std::to_string(unit)); };
  std::vector<std::optional<std::string>> cached;
  std::vector<std::string> job = {kind};
  for (const UnitId unit : units)
    if (!cached.emplace_back(cache::load(entryOf(unit))))
      job.push_back(std::to_string(unit));
  const std::string output = job.size() > 1 ? runJob(job, progress) : "";
  ByteReader fresh(output);

  std::vector<UnitMap> maps;
  for (size_t index = 0; index < units.size(); ++index) {
    const std::string stored = cached[index] ? *cached[index] : fresh.sizedString();
    ByteReader bytes(stored);
    if (maps.emplace_back(UnitMap::read(bytes)).error.empty() && !cached[index])
      cache::store(entryOf(units[index]), stored);
  }
  return maps;
}

UnitCode DwarfRoute::codeOf(UnitId unit, const Progress &progress) const {
  return unpacked<UnitCode>(runCachedJob({"list-code", std::to_string(unit), "0"}, progress));
}

UnitCode DwarfRoute::codeAt(uint64_t address, const Progress &progress) const {
  return unpacked<UnitCode>(
      runJob({"list-code", std::to_string(none), std::to_string(address)}, progress));
}

std::vector<FunctionSymbol> DwarfRoute::symbols(const Progress &progress) const {
  return unpacked<std::vector<FunctionSymbol>>(runCachedJob({"list-symbols"}, progress));
}

const DwarfRoute::Files &DwarfRoute::files(const Progress &progress) {
  const std::lock_guard lock(filesMutex_);
  if (files_)
    return *files_;
  const std::string listed = runCachedJob({"list-files"}, progress);
  Files files;
  llvm::StringMap<std::string> normalized;
  for (ByteReader bytes(listed); !bytes.atEnd(); ++files.unitCount) {
    for (const SourceFile &source : UnitMap::read(bytes).files) {
      std::string &path = normalized[source.path];
      if (path.empty())
        path = paths_.normalize(source.path);
      BuildFile &file = files.byName[filename(path)][path];
      file.units.push_back(files.unitCount);
      if (!source.md5.empty())
        file.md5 = source.md5;
    }
  }
  return files_.emplace(std::move(files));
}

const DwarfRoute::Functions &DwarfRoute::functions(const Progress &progress) {
  const std::lock_guard lock(functionsMutex_);
  if (functions_)
    return *functions_;
  const std::string listed = runCachedJob({"list-functions"}, progress);
  Functions functions;
  ByteReader bytes(listed);
  for (UnitId unit = 0; !bytes.atEnd(); ++unit)
    for (uint64_t left = bytes.number(); left > 0; --left)
      functions.emplace_back(bytes.littleEndian(sizeof(uint64_t)), unit);
  std::ranges::sort(functions);
  return functions_.emplace(std::move(functions));
}

std::string DwarfRoute::cacheEntry(const std::string &part) const {
  return cache::entryPath(build_.program + " " + part,
                          cache::revision() + packed(stamp_) + packed(FileStamp::of(build_.debug)),
                          ".dwarf");
}

std::string DwarfRoute::runJob(std::vector<std::string> job, const Progress &progress) const {
  progress.report("Reading debug information", 0, 1);
  job.insert(job.begin() + 1, {build_.program, build_.debug});
  try {
    std::string output = runWorker(job, progress);
    if (FileStamp::of(build_.program) != stamp_)
      throw Error("it changed while it was being read");
    return output;
  } catch (const Error &error) {
    fail("{0}: cannot read the debug information: {1}", build_.program, error.what());
  }
}

std::string DwarfRoute::runCachedJob(const std::vector<std::string> &job,
                                     const Progress &progress) const {
  const std::string entry = cacheEntry(llvm::join(job, " "));
  if (auto cached = cache::load(entry))
    return std::move(*cached);
  std::string output = runJob(job, progress);
  cache::store(entry, output);
  return output;
}

} // namespace heatlens
