#include "indexer/source/clang_route.h"

#include "indexer/names/names.h"
#include "indexer/source/map_source.h"
#include "indexer/support/parallel.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace heatlens {
namespace {

/// A project this small is compiled whole when the outline has no answer.
constexpr size_t fewUnits = 8;

} // namespace

ClangRoute::ClangRoute(std::shared_ptr<const CompileCommands> commands, IndexPointer index,
                       std::string root)
    : commands_(std::move(commands)), index_(std::move(index)), root_(std::move(root)) {
  for (const std::string &source : commands_->sources())
    unitOf(source);
}

FileUnits ClangRoute::unitsFor(const std::string &localPath, const Progress &progress) {
  FileUnits result = {.paths = {localPath}};
  if (isCompiled(localPath)) {
    result.units = {unitOf(localPath)};
    return result;
  }
  const bool isHeader = isCHeader(localPath) || !llvm::sys::path::has_extension(localPath);
  if (!isHeader && !isCSource(localPath)) {
    result.problems.push_back(Problem::warning(Problem::Code::NotCOrCpp));
    return result;
  }
  result.units = unitsThatInclude(localPath, progress);
  if (result.units.empty())
    result.units = isHeader && !isInside(localPath, root_) && !commands_->sources().empty()
                       ? allUnits(progress)
                       : std::vector{unitOf(localPath)};

  const std::map<UnitId, uint64_t> &samples = samplesByUnit(progress);
  std::ranges::stable_sort(result.units, std::greater(), [&](UnitId unit) {
    return samples.contains(unit) ? samples.at(unit) : 0;
  });
  // Any includer shows plain functions, but each may have its own instances of a template.
  const bool hasTemplates = readFile(localPath).find("template") != std::string::npos;
  if (result.units.size() > mostUnitsPerFile && hasTemplates)
    result.problems.push_back(Problem::warning(Problem::Code::FewIncludersCompiled,
                                               mostUnitsPerFile, result.units.size()));
  result.units.resize(std::min(result.units.size(), hasTemplates ? mostUnitsPerFile : fewUnits));
  return result;
}

std::vector<UnitId> ClangRoute::unitsThatMayDefine(llvm::StringRef name, Search search,
                                                   const Progress &progress) {
  std::vector<UnitId> units;
  const std::vector<std::string> words = definingWordsOf(name);
  for (const std::string &file : outline(progress).definersOf(words)) {
    const std::vector<UnitId> candidates =
        isCompiled(file) ? std::vector{unitOf(file)} : unitsThatInclude(file, progress);
    llvm::append_range(units, llvm::ArrayRef(candidates).take_front(2));
  }
  if (search == Search::AnyOne && units.empty() && commands_->sources().size() <= fewUnits)
    return allUnits(progress);
  units.resize(std::min(units.size(), search == Search::AnyOne ? fewUnits : mostUnitsPerFile));
  return units;
}

std::vector<UnitId> ClangRoute::allUnits(const Progress &) {
  return firstUnits(commands_->sources().size());
}

std::vector<UnitMap> ClangRoute::load(llvm::ArrayRef<UnitId> units, const Progress &progress) {
  std::vector<UnitMap> maps(units.size());
  forEachInParallel(units.size(), [&](size_t item, unsigned) {
    progress.report("Compiling", item, units.size());
    maps[item] = compile(sourceOf(units[item]), progress);
  });
  return maps;
}

std::string ClangRoute::localPathOf(const std::string &path) {
  return llvm::sys::fs::is_regular_file(path) ? path : "";
}

Remedy ClangRoute::remedy() const {
  return commands_->isGuessed() ? Remedy::AddCompileCommands : Remedy::MendCompileCommand;
}

std::string ClangRoute::sourceOf(UnitId unit) {
  const std::lock_guard lock(unitsMutex_);
  return units_[size_t(unit)];
}

const SourceOutline &ClangRoute::outline(const Progress &progress) {
  return outline_.get(progress, [&](const Progress &shared) {
    std::set<std::string> files(commands_->sources().begin(), commands_->sources().end());
    files.insert(commands_->projectFiles().begin(), commands_->projectFiles().end());
    SourceOutline outline;
    for (const std::string &file : files) {
      shared.stopIfCancelled();
      if (const auto buffer = llvm::MemoryBuffer::getFile(
              file, false, /*RequiresNullTerminator=*/true, /*IsVolatile=*/true))
        outline.add(file, (*buffer)->getBuffer());
    }
    return outline;
  });
}

const std::map<UnitId, uint64_t> &ClangRoute::samplesByUnit(const Progress &progress) {
  return samples_.get(progress, [&](const Progress &shared) { return weighUnits(shared); });
}

std::map<UnitId, uint64_t> ClangRoute::weighUnits(const Progress &progress) {
  constexpr size_t mostFunctions = 2000;
  std::vector<std::pair<uint64_t, FunctionId>> hottest;
  for (FunctionId function = 0; function < index_->functionCount(); ++function)
    hottest.emplace_back(index_->totals(function).inclusive, function);
  const auto end = hottest.begin() + std::min(mostFunctions, hottest.size());
  std::ranges::nth_element(hottest, end, std::greater());
  std::map<UnitId, uint64_t> samples;
  for (const auto &[inclusive, function] : llvm::make_range(hottest.begin(), end)) {
    // A common name, such as "size", says little of any one file.
    const auto files = outline(progress).definersOf(definingWordsOf(index_->name(function)));
    for (const std::string &file : files)
      if (isCompiled(file))
        addCount(samples[unitOf(file)], inclusive / (files.size() * files.size()));
  }
  return samples;
}

UnitId ClangRoute::unitOf(const std::string &path) {
  const std::lock_guard lock(unitsMutex_);
  const auto [entry, isNew] = unitIds_.try_emplace(path, UnitId(units_.size()));
  if (isNew)
    units_.push_back(path);
  return entry->second;
}

bool ClangRoute::isCompiled(const std::string &path) {
  const std::lock_guard lock(unitsMutex_);
  const auto entry = unitIds_.find(path);
  return entry != unitIds_.end() && size_t(entry->second) < commands_->sources().size();
}

std::vector<UnitId> ClangRoute::unitsThatInclude(const std::string &header,
                                                 const Progress &progress) {
  std::vector<std::string> includers = outline(progress).includersOf(header);
  std::ranges::stable_partition(includers, [&](const std::string &file) {
    return llvm::sys::path::stem(file) == llvm::sys::path::stem(header);
  });
  std::vector<UnitId> units;
  for (const std::string &file : includers)
    if (isCompiled(file))
      units.push_back(unitOf(file));
  return units;
}

UnitMap ClangRoute::compile(const std::string &path, const Progress &progress) const {
  const MapSource job = {commands_->commandFor(path), index_->file().pathForWorkers(),
                         index_->file().name(), index_->info().identity};
  UnitMap unit;
  try {
    unit = runJob(job, progress);
  } catch (const Error &error) {
    // Damage to the index ends a worker in the middle of Clang.
    index_->checkAllPages();
    unit.internFile(path);
    unit.error = text("{0}: {1}", path, error.what());
  }
  return unit;
}

} // namespace heatlens
