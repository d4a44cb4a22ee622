#include "indexer/binary/dwarf_route.h"

#include "indexer/binary/build_jobs.h"
#include "indexer/names/names.h"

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
  return firstUnits(files(progress).unitCount);
}

template <typename Job>
Job::Result DwarfRoute::read(const Job &job, const Progress &progress) const {
  progress.report("Reading debug information", 0, 1);
  try {
    auto result = runJob(job, progress);
    if (!FileStamp::of(build_.program).hasSameContent(stamp_))
      throw Error("it changed while it was being read");
    return result;
  } catch (const Error &error) {
    fail("{0}: cannot read the debug information: {1}", build_.program, error.what());
  }
}

std::vector<UnitMap> DwarfRoute::load(llvm::ArrayRef<UnitId> units, const Progress &progress) {
  std::vector<UnitMap> maps;
  for (const UnitId unit : units)
    maps.push_back(read(MapUnit{build_, unit, probes_}, progress));
  return maps;
}

UnitCode DwarfRoute::codeOf(UnitId unit, const Progress &progress) const {
  return read(ListCode{build_, uint32_t(unit)}, progress);
}

UnitCode DwarfRoute::codeAt(uint64_t address, const Progress &progress) const {
  return read(ListCode{build_, none, address}, progress);
}

std::vector<FunctionSymbol> DwarfRoute::symbols(const Progress &progress) const {
  return read(ListSymbols{build_}, progress);
}

const DwarfRoute::Files &DwarfRoute::files(const Progress &progress) {
  return files_.get(progress, [&](const Progress &shared) {
    const ListFiles::Result listed = read(ListFiles{build_}, shared);
    Files files = {.unitCount = listed.size()};
    llvm::StringMap<std::string> normalized;
    for (const auto &[unit, sources] : llvm::enumerate(listed))
      for (const SourceFile &source : sources) {
        std::string &path = normalized[source.path];
        if (path.empty())
          path = paths_.normalize(source.path);
        BuildFile &file = files.byName[filename(path)][path];
        file.units.push_back(UnitId(unit));
        if (!source.md5.empty())
          file.md5 = source.md5;
      }
    return files;
  });
}

const DwarfRoute::Functions &DwarfRoute::functions(const Progress &progress) {
  return functions_.get(progress, [&](const Progress &shared) {
    Functions functions;
    for (const auto &[unit, guids] : llvm::enumerate(read(ListDefinitions{build_}, shared)))
      for (const uint64_t guid : guids)
        functions.emplace_back(guid, UnitId(unit));
    std::ranges::sort(functions);
    return functions;
  });
}

} // namespace heatlens
