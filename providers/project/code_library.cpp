#include "providers/project/code_library.h"

#include "indexer/assembly/assembly.h"
#include "indexer/assembly/preprocess.h"
#include "indexer/binary/disassembly.h"
#include "indexer/codegen/compile_jobs.h"
#include "indexer/names/names.h"

namespace heatlens {

using llvm::sys::path::filename;

CodeLibrary::CodeLibrary(std::shared_ptr<Inputs> inputs, IndexPointer index,
                         llvm::ArrayRef<ProfiledBuild> builds)
    : inputs_(std::move(inputs)), index_(std::move(index)) {
  for (const auto &[build, module] : builds)
    binaries_.emplace_back(
        new Binary{build.program, module, build, DwarfRoute(build, false, inputs_->paths())});
  if (hasBinary())
    buildName_ = buildIdOf(binaries_.front()->path).value_or("");
  if (hasBinary() && buildName_.empty())
    buildName_ = std::to_string(FileStamp::of(binaries_.front()->path).modifiedNanoseconds);
}

bool CodeLibrary::isOlderThan(const std::string &source) const {
  return hasBinary() && FileStamp::of(binaries_.front()->path).modifiedNanoseconds <
                            FileStamp::of(source).modifiedNanoseconds;
}

std::vector<CodePointer> CodeLibrary::inBinary(const MappedFile &file, const Progress &progress) {
  std::vector<CodePointer> loaded;
  for (const auto &binary : binaries_) {
    std::vector<UnitId> units = binary->route.unitsFor(file.path, progress).units;
    std::ranges::sort(units);
    units.erase(llvm::unique(units), units.end());
    if (units.size() > 1) {
      std::map<UnitId, uint64_t> samples;
      for (const FunctionSymbol &symbol : *symbolsOf(*binary, progress))
        if (std::ranges::binary_search(units, UnitId(symbol.unit)))
          for (const FunctionId function : index_->findVariants(symbol.name))
            addCount(samples[UnitId(symbol.unit)], index_->totals(function).total);
      std::ranges::stable_sort(units, std::greater(), [&](UnitId unit) { return samples[unit]; });
    }
    for (const UnitId unit : llvm::ArrayRef(units).take_front(mostBinaryUnits - loaded.size()))
      loaded.push_back(load(*binary, binary->route.codeOf(unit, progress), progress));
    if (loaded.size() == mostBinaryUnits)
      break;
  }
  return loaded;
}

size_t CodeLibrary::unitsInBinary(const std::string &path, const Progress &progress) {
  size_t count = 0;
  for (const auto &binary : binaries_) {
    const std::vector<UnitId> units = binary->route.unitsFor(path, progress).units;
    count += std::set(units.begin(), units.end()).size();
  }
  return count;
}

CodePointer CodeLibrary::inBinary(llvm::StringRef name, const Progress &progress) {
  std::map<uint32_t, uint64_t> samples;
  for (const RecordedSymbol &symbol : index_->recording().symbols)
    if (isCalled(symbol.name, name))
      addCount(samples[symbol.module], symbol.weight);
  std::vector<Binary *> candidates;
  for (const auto &binary : binaries_)
    candidates.push_back(binary.get());
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](const Binary *binary) { return samples[binary->module]; });
  for (Binary *binary : candidates) {
    const auto symbols = symbolsOf(*binary, progress);
    const FunctionSymbol *found = bestNamed<FunctionSymbol>(*symbols, name);
    if (found)
      return load(*binary,
                  found->unit == none ? binary->route.codeAt(found->address, progress)
                                      : binary->route.codeOf(UnitId(found->unit), progress),
                  progress);
  }
  return nullptr;
}

NamedData CodeLibrary::dataIn(uint32_t module, NameData job, const Progress &progress) {
  for (const auto &binary : binaries_)
    if (binary->module == module && !binary->build.debug.empty()) {
      job.build = binary->build;
      return runJob(job, progress);
    }
  return {};
}

std::vector<std::string> CodeLibrary::sourcesFor(const MappedFile &file, const Progress &progress) {
  std::vector<std::string> sources;
  if (!isCSource(file.path))
    for (const CodePointer &unit : inBinary(file, progress))
      if (std::string source = inputs_->paths().localPathOf(unit->paths.front());
          isCSource(source) && sources.size() < mostCompiledUnits)
        sources.push_back(std::move(source));
  if (!sources.empty())
    return sources;

  const FileUnits found = clang(progress).unitsFor(file.path, progress);
  if (found.units.empty())
    fail("{0}: only C and C++ files can be compiled", file.path);
  for (const UnitId unit : llvm::ArrayRef(found.units).take_front(mostCompiledUnits))
    sources.push_back(clang(progress).sourceOf(unit));
  return sources;
}

std::vector<std::string> CodeLibrary::sourcesThatMayDefine(llvm::StringRef name,
                                                           const Progress &progress) {
  std::vector<std::string> sources;
  for (const UnitId unit : clang(progress).unitsThatMayDefine(name, Search::AnyOne, progress))
    sources.push_back(clang(progress).sourceOf(unit));
  return sources;
}

bool CodeLibrary::hasFramePointers(const std::string &source, const Progress &progress) {
  for (const auto &binary : binaries_) {
    const std::vector<UnitId> units = binary->route.unitsFor(source, progress).units;
    if (units.empty())
      continue;
    if (const std::optional<bool> known =
            usesFramePointers(binary->route.codeOf(units[0], progress)))
      return *known;
  }
  // The call stacks of a sample profile can only have come from frame pointers.
  return index_->info().has(ProfileInfo::ContextSensitive) && !index_->metric().isAdditive();
}

CodePointer CodeLibrary::compile(const std::string &source, const Progress &progress,
                                 const Replay &replay) {
  const auto commands = inputs_->commands(progress);
  CompileCommand command = commands->commandFor(source, hasBinary() ? binaries_.front()->path : "");
  // It tells the blocks of one line apart, and builds for profiling have it.
  if (commands->isGuessed())
    command.arguments.emplace_back("-fdebug-info-for-profiling");
  if (commands->isGuessed() && hasFramePointers(source, progress))
    command.arguments.emplace_back("-fno-omit-frame-pointer");

  progress.report("Compiling " + filename(source).str(), 0, 1);
  const auto loaded = std::make_shared<LoadedCode>();
  try {
    loaded->compiled = runJob(GenerateCode{command, replay}, progress);
  } catch (const Error &error) {
    fail("{0}: cannot compile it: {1}", source, error.what());
  }
  loaded->code = std::move(loaded->compiled->code);
  loaded->origin = {commands->isGuessed() ? CodeOrigin::Kind::CompiledByGuess
                                          : CodeOrigin::Kind::Compiled,
                    filename(source).str()};
  loaded->flags = std::move(command.arguments);
  for (const SourceFile &file : loaded->code.files)
    loaded->paths.push_back(canonicalPath(file.path));
  for (std::string &path : loaded->compiled->files)
    path = canonicalPath(path);
  return loaded;
}

std::shared_ptr<const std::vector<FunctionSymbol>>
CodeLibrary::symbolsOf(Binary &binary, const Progress &progress) {
  return binary.symbols.get(progress, [&](const Progress &shared) {
    return std::make_shared<const std::vector<FunctionSymbol>>(binary.route.symbols(shared));
  });
}

CodePointer CodeLibrary::load(Binary &binary, UnitCode code, const Progress &progress) {
  // After a rebuild, the file that is read is the store's copy.
  const std::string &name =
      binary.module == none ? binary.path : index_->recording().modules[binary.module].path;
  LoadedCode loaded = {std::move(code),
                       {CodeOrigin::Kind::Binary, filename(name).str()},
                       binary.path,
                       binary.module,
                       symbolsOf(binary, progress)};
  for (const SourceFile &file : loaded.code.files)
    loaded.paths.push_back(binary.route.normalize(file.path));
  for (const llvm::StringRef word : llvm::split(loaded.code.producer, ' '))
    loaded.flags.push_back(word.str());
  return std::make_shared<const LoadedCode>(std::move(loaded));
}

ClangRoute &CodeLibrary::clang(const Progress &progress) {
  return *clang_.get(progress, [&](const Progress &shared) {
    return std::make_unique<ClangRoute>(inputs_->commands(shared), index_, inputs_->root());
  });
}

CodePointer loadAssembly(const std::string &path, Inputs &inputs, const Progress &progress) {
  const Settings &settings = inputs.settings();
  const bool isPreprocessed = needsPreprocessor(path, readFile(path));
  const CompileCommand command =
      isPreprocessed ? inputs.commands(progress)->commandFor(path) : CompileCommand();
  return std::make_shared<const LoadedCode>(
      LoadedCode{.code = runJob(ParseAssembly{path, settings.triple, settings.cpu,
                                              settings.syntax == "intel", command},
                                progress),
                 .origin = {isPreprocessed ? CodeOrigin::Kind::PreprocessedAssembly
                                           : CodeOrigin::Kind::Assembly,
                            filename(path).str()},
                 .paths = {path}});
}

} // namespace heatlens
