#include "indexer/recording/read_recording.h"

#include "indexer/profile/readers.h"
#include "indexer/profile/text_parser.h"
#include "indexer/recording/modules.h"
#include "indexer/recording/perf_script.h"
#include "indexer/recording/pprof.h"
#include "indexer/recording/stack_indexer.h"
#include "indexer/support/cache.h"
#include "indexer/support/worker.h"

#include <llvm/Support/Program.h>

#include <future>

namespace heatlens {
namespace {

constexpr llvm::StringLiteral perfMagic = "PERFILE2";

void runPerf(const InputFile &file, std::vector<std::string> arguments, OutputFile &out,
             const Progress &progress) {
  try {
    arguments.insert(arguments.begin(), findPerf());
    llvm::append_values(arguments, "--force", "-i", file.pathForWorkers());
    runProgram(arguments, out, progress);
  } catch (const Error &error) {
    fail("{0}: cannot decode this perf recording: {1}", file.name(), error.what());
  }
}

std::string askPerf(const InputFile &file, const std::vector<std::string> &arguments,
                    const Progress &progress) {
  OutputFile out = OutputFile::scratch();
  runPerf(file, arguments, out, progress);
  return readFile(out.temporaryPath());
}

/// As pairs of a path and its id, the program first.
std::vector<std::pair<std::string, std::string>> buildIdsOf(const InputFile &file,
                                                            const Progress &progress) {
  std::vector<std::pair<std::string, std::string>> ids;
  const std::string listed = askPerf(file, {"buildid-list"}, progress);
  for (const llvm::StringRef line : splitLines(listed))
    if (const auto [id, path] = line.split(' '); path.ltrim().starts_with("/"))
      ids.emplace_back(path.ltrim(), id);
  std::ranges::stable_partition(ids, [](const auto &entry) {
    return !llvm::StringRef(entry.first).contains(".so") &&
           !llvm::StringRef(entry.first).contains(".ko");
  });
  return ids;
}

void readBranchRecords(const InputFile &file, const RecordingOptions &options,
                       IndexBuilder &builder) {
  const auto ids = buildIdsOf(file, builder.progress());
  const std::string binary =
      !options.binary.empty() || ids.empty() ? options.binary : ids.front().first;
  OutputFile profile = cache::scratchFile();
  try {
    runProgram({"llvm-profgen-22", "--perfdata=" + absolutePath(file.name()), "--binary=" + binary,
                "--output=" + profile.temporaryPath(), "--format=text", "--csspgo-preinliner=0",
                "--gen-cs-nested-profile=0", "--csprof-merge-cold-context=0"},
               builder.progress());
  } catch (const Error &error) {
    fail("{0}: it has branch records, and llvm-profgen could not count them: {1}. Name the program "
         "with --binary, or an event with --event to see samples instead",
         file.name(), error.what());
  }
  readTextProfile(InputFile(profile.temporaryPath(), file.name()), builder);
}

/// Runs `perf script`, whose output can be read while it grows.
class Decoding {
public:
  Decoding(const InputFile &file, bool unwindsWithDwarf) {
    std::vector<std::string> arguments = {"script", "--no-inline", "--show-mmap-events", "-F",
                                          "comm,pid,tid,event,period,ip,dso"};
    // perf reads symbol tables even if it prints no symbol. Only unwinding needs the files.
    llvm::append_values(arguments, "--kallsyms", "/dev/null");
    if (!unwindsWithDwarf)
      llvm::append_values(arguments, "--symfs", "/dev/null");
    result_ = std::async(std::launch::async, [this, &file, arguments] {
      runPerf(file, arguments, script_, ownProgress_);
    });
  }
  ~Decoding() { ownProgress_.cancel(); }

  const std::string &path() const { return script_.temporaryPath(); }

  /// Returns false once perf has ended, and throws if it failed.
  bool waitForMore() {
    if (result_.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
      return true;
    result_.get();
    return false;
  }

private:
  OutputFile script_ = cache::scratchFile();
  Progress ownProgress_;
  std::future<void> result_;
};

void indexResolved(const InputFile &file, const RecordingOptions &options, StackSet &set,
                   IndexBuilder &builder, SymbolizerProcesses started = {}) {
  file.failIfChanged();
  resolveAddresses(file.name(), options, set, started, builder.progress());
  indexStacks(set, builder);
}

void readPerfData(const InputFile &file, RecordingOptions options, IndexBuilder &builder) {
  const Progress &progress = builder.progress();
  progress.report("Decoding with perf", 0, 1);
  const std::string events = askPerf(file, {"evlist", "-v"}, progress);
  if (options.event.empty() && llvm::StringRef(events).contains("BRANCH_STACK"))
    return readBranchRecords(file, options, builder);
  auto decoding = std::make_unique<Decoding>(file, llvm::StringRef(events).contains("STACK_USER"));
  // Hybrid CPUs list one event for each kind of core, and a thread may have run on only one.
  if (options.event.empty() && llvm::StringRef(events).count('\n') > 1 &&
      !events.starts_with("dummy") && !events.starts_with("cpu_"))
    options.event = llvm::StringRef(events).split(": ").first;
  auto ids = std::async(std::launch::async, [&] { return buildIdsOf(file, progress); });

  StackSet set;
  SymbolizerProcesses started;
  readPerfScript(InputFile(decoding->path(), file.name()), options, set, progress, [&] {
    progress.stopIfCancelled();
    startSymbolizers(set, started);
    return decoding->waitForMore();
  });
  // Deleting a hundred megabytes takes a while.
  const auto deleted = std::async(std::launch::async, [&] { decoding.reset(); });
  for (const auto &[path, id] : ids.get())
    if (const auto module = std::ranges::find(set.recording.modules, path, &RecordedModule::path);
        module != set.recording.modules.end())
      module->buildId = id;
  indexResolved(file, options, set, builder, std::move(started));
  deleted.wait();
}

} // namespace

bool looksLikeRecording(llvm::StringRef start) {
  return start.starts_with(perfMagic) ||
         (!looksLikeProfile(start) && (looksLikePprof(start) || looksLikePerfScript(start)));
}

void readRecording(const InputFile &file, const RecordingOptions &options, IndexBuilder &builder) {
  const std::string start = file.readUpTo(0, recordingStartBytes);
  builder.info.format = ProfileFormat::Perf;
  if (start.starts_with(perfMagic))
    return readPerfData(file, options, builder);
  StackSet set;
  if (looksLikePprof(start)) {
    builder.info.format = ProfileFormat::Pprof;
    readPprof(file, options, set);
  } else {
    readPerfScript(file, options, set, builder.progress());
  }
  indexResolved(file, options, set, builder);
}

std::string findPerf() {
  const auto path = llvm::sys::findProgramByName("perf");
  if (!path)
    throw Error("perf is not installed. Install the package linux-perf on Debian, "
                "linux-tools-generic on Ubuntu, or perf elsewhere");
  return *path;
}

} // namespace heatlens
