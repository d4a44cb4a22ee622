#include "indexer/recording/modules.h"

#include "indexer/binary/binary_file.h"
#include "indexer/support/files.h"
#include "indexer/support/output_file.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

using llvm::sys::path::filename;

/// Empty if the file is no binary. Old versions of perf pad ids with zeros.
std::optional<std::string> buildIdOf(const std::string &path) {
  try {
    return BinaryFile(path).buildId();
  } catch (const Error &) {
    return std::nullopt;
  }
}

bool isSameId(llvm::StringRef left, llvm::StringRef right) {
  return !left.empty() && left.rtrim('0') == right.rtrim('0');
}

class ModuleFinder {
public:
  ModuleFinder(const std::string &name, StackSet &set)
      : name_(name), modules_(set.recording.modules), problems_(set.recording.problems) {
    for (const auto &[stack, weight] : set.stacks) {
      addCount(modules_[set.addresses[stack.front()].module].weight, weight);
      addCount(total_, weight);
    }
  }

  /// It stands for the module with its build id, or else with its name, or else the heaviest.
  void substitute(const std::string &binary) {
    const std::string id = BinaryFile(binary).buildId();
    const auto best = std::ranges::max_element(modules_, {}, [&](const RecordedModule &module) {
      return std::tuple(isSameId(id, module.buildId), filename(module.path) == filename(binary),
                        !isInside(module.path, "/usr") && module.path.starts_with("/"),
                        module.weight);
    });
    if (!best->buildId.empty() && !isSameId(id, best->buildId))
      fail("{0}: this is not the program that {1} recorded: its build id is {2}, and that of {3} "
           "was {4}",
           binary, name_, id.empty() ? "missing" : id, best->path, best->buildId);
    best->path = binary;
    substituted_ = &*best;
  }

  /// The file to read, or "".
  std::string find(RecordedModule &module) {
    if (!module.path.starts_with("/") && !llvm::sys::fs::is_regular_file(module.path))
      return "";
    const std::optional<std::string> id = buildIdOf(module.path);
    const bool isNewer =
        FileStamp::of(module.path).modifiedNanoseconds > FileStamp::of(name_).modifiedNanoseconds;
    if (id && module.buildId.empty() && isNewer && &module != substituted_)
      problems_.push_back(
          {Problem::Severity::Warning,
           text("{0} is newer than the recording, which has no build id to check it by.",
                module.path),
           "If it was rebuilt, record again."});
    if (id && (module.buildId.empty() || isSameId(*id, module.buildId)))
      return module.path;
    const std::string cause =
        id ? text("{0} is refused: its build id is {1}, and the recording has {2}.", module.path,
                  id->empty() ? "missing" : *id, module.buildId)
           : text("{0} is not here.", module.path);
    if (const std::string kept = findRecordedBuild(module); !kept.empty()) {
      problems_.push_back({Problem::Severity::Info,
                           cause + " perf's copy of the recorded build is used.",
                           "Record again to see the new build."});
      return module.path = kept;
    }
    if (id && isHeavy(module))
      fail("{0}: {1} Record again, or give the recorded build with --binary.", name_, cause);
    if (module.weight > 0)
      problems_.push_back({isHeavy(module) ? Problem::Severity::Warning : Problem::Severity::Info,
                           cause + " Its samples have no function and no line.",
                           "Give the recorded build with --binary."});
    return "";
  }

  bool isHeavy(const RecordedModule &module) const { return module.weight > total_ / 10; }

private:
  const std::string &name_;
  std::vector<RecordedModule> &modules_;
  std::vector<Problem> &problems_;
  const RecordedModule *substituted_ = nullptr;
  uint64_t total_ = 0;
};

/// Saved text has no build ids, but its symbols tell whether this is the same build.
void checkHints(const std::string &name, const std::string &path,
                llvm::ArrayRef<StackAddress> addresses) {
  const size_t hinted = llvm::count_if(addresses, [](const StackAddress &address) {
    // Start-up code has symbols without a size, and perf names stubs after them.
    return !address.hint.empty() && !address.hint.ends_with("@plt") &&
           !llvm::is_contained({"_init", "_fini", "frame_dummy", "register_tm_clones",
                                "deregister_tm_clones", "__do_global_dtors_aux"},
                               llvm::StringRef(address.hint));
  });
  const size_t fitting = llvm::count_if(addresses, [](const StackAddress &address) {
    return !address.hint.empty() && address.symbolSize &&
           address.symbolOffset + address.isReturn == address.hintOffset;
  });
  if (fitting * 10 < hinted * 9 && !isInside(path, "/usr") && !isInside(path, "/lib"))
    fail("{0}: {1} is refused: its functions are not where the recording has them. Record again, "
         "or give the recorded build with --binary.",
         name, path);
}

} // namespace

std::string findRecordedBuild(const RecordedModule &module) {
  if (const auto id = buildIdOf(module.path);
      id && (module.buildId.empty() || isSameId(*id, module.buildId)))
    return module.path;
  llvm::SmallString<128> kept;
  llvm::sys::path::home_directory(kept);
  llvm::sys::path::append(kept, ".debug/.build-id", module.buildId.substr(0, 2),
                          llvm::StringRef(module.buildId).substr(2), "elf");
  return isSameId(module.buildId, buildIdOf(kept.str().str()).value_or("")) ? kept.str().str() : "";
}

void startSymbolizers(const StackSet &set, SymbolizerProcesses &started) {
  constexpr size_t mostStarted = 6;
  for (const auto &[id, module] : llvm::enumerate(set.recording.modules)) {
    if (started.size() == mostStarted || started.contains(module.path) ||
        !module.path.starts_with("/"))
      continue;
    std::vector<StackAddress> likely;
    for (const StackAddress &address : set.addresses)
      if (address.module == id)
        likely.push_back(address);
    started.try_emplace(module.path, module.path, likely);
  }
}

void resolveAddresses(const std::string &name, const RecordingOptions &options, StackSet &set,
                      SymbolizerProcesses &started, const Progress &progress) {
  std::vector<RecordedModule> &modules = set.recording.modules;
  ModuleFinder finder(name, set);
  if (!options.binary.empty())
    finder.substitute(options.binary);
  std::vector<std::vector<StackAddress *>> wanted(modules.size());
  for (StackAddress &address : set.addresses)
    if (address.frames.empty())
      wanted[address.module].push_back(&address);
  std::vector<std::string> paths;
  std::vector<SymbolizerProcesses::node_type> early;
  for (const auto &[module, addresses] : llvm::zip(modules, wanted))
    early.push_back(
        started.extract(paths.emplace_back(addresses.empty() ? "" : finder.find(module))));

  std::vector<Symbolized> results(modules.size());
  forEachInParallel(modules.size(), [&](size_t module, unsigned) {
    if (paths[module].empty())
      return;
    progress.report("Symbolising", module, modules.size());
    std::vector<StackAddress> addresses;
    llvm::append_range(addresses, llvm::make_pointee_range(wanted[module]));
    try {
      results[module] = early[module]
                            ? early[module].mapped().symbolize(addresses, progress)
                            : SymbolizerProcess(paths[module], {}).symbolize(addresses, progress);
    } catch (const Error &error) {
      fail("{0}: cannot read the debug information: {1}", paths[module], error.what());
    }
    checkHints(name, paths[module], results[module].addresses);
  });
  for (auto [module, result, addresses, path] : llvm::zip(modules, results, wanted, paths)) {
    for (auto [found, address] : llvm::zip(result.addresses, addresses)) {
      for (SourceFrame &frame : found.frames)
        for (uint32_t *file : {&frame.functionFile, &frame.file})
          *file = *file == none
                      ? none
                      : set.files.internFile(result.files[*file].path, result.files[*file].md5);
      *address = std::move(found);
    }
    module.hasLines = result.hasLines;
    if (!path.empty() && finder.isHeavy(module) && (!result.hasLines || !result.error.empty()))
      set.recording.problems.push_back(
          {isInside(path, "/usr") ? Problem::Severity::Info : Problem::Severity::Warning,
           result.error.empty()
               ? text("{0} has no debug information, so its samples are on no line.", path)
               : result.error,
           "Build it with -g and record again, or install its debug package."});
  }
}

} // namespace heatlens
