#include "indexer/recording/symbols/modules.h"

#include "indexer/names/names.h"
#include "indexer/recording/symbols/module_problems.h"
#include "indexer/support/files.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

using llvm::sys::path::filename;

/// A build that is only debug information stands in for its program.
Build readable(const Build &build) {
  return {build.program.empty() ? build.debug : build.program, build.debug};
}

/// Saved text has no build ids, but its symbols tell whether this is the same build.
bool fitsHints(llvm::ArrayRef<StackAddress> addresses) {
  size_t hinted = 0;
  size_t fitting = 0;
  for (const StackAddress &address : addresses)
    // Start-up code has symbols without a size, and perf names stubs after them.
    if (!address.hint.empty() && !address.isInAnyModule && !address.hint.ends_with("@plt") &&
        !llvm::is_contained({"_init", "_fini", "frame_dummy", "register_tm_clones",
                             "deregister_tm_clones", "__do_global_dtors_aux"},
                            llvm::StringRef(address.hint))) {
      ++hinted;
      fitting += address.fitsHint;
    }
  return fitting * 10 >= hinted * 9;
}

struct Request {
  Build build;
  std::vector<StackAddress *> addresses;
  Symbolized result;
};

std::vector<Request> requestsFor(BuildFinder &builds, StackSet &set) {
  const std::vector<RecordedModule> &modules = set.recording.modules;
  std::vector<Request> requests(modules.size());
  uint64_t total = 0;
  for (const RecordedModule &module : modules)
    addCount(total, module.weight);
  std::vector<StackAddress *> homeless;
  for (StackAddress &address : set.addresses)
    if (!address.isUnused && address.frames.empty())
      (address.isInAnyModule ? homeless : requests[address.module].addresses).push_back(&address);
  for (auto [id, request] : llvm::enumerate(requests)) {
    if (!request.addresses.empty() || !isSystemFile(modules[id].path))
      llvm::append_range(request.addresses, homeless);
    if (request.addresses.empty())
      continue;
    // A download is only worth its wait for the user's code, and for code with samples.
    const bool matters = modules[id].weight > total / 200 || !isSystemFile(modules[id].path);
    request.build = readable(matters ? builds.find(id) : builds.findHere(id));
  }
  return requests;
}

void symbolizeModule(Request &request, bool isOfTimer, const Progress &progress) {
  Symbolize job = {.build = request.build, .areOfTimer = isOfTimer};
  llvm::append_range(job.addresses, llvm::make_pointee_range(request.addresses));
  try {
    request.result = runJob(job, progress);
  } catch (const Error &error) {
    request.result.error = text("The debug information of {0} cannot be read: {1}",
                                request.build.program, error.what());
  }
}

void adopt(uint32_t module, Request &request, StackSet &set) {
  const std::vector<SourceFile> &files = request.result.files;
  RecordedModule &recorded = set.recording.modules[module];
  for (auto [found, address] : llvm::zip(request.result.addresses, request.addresses)) {
    if (found.isInAnyModule && !(found.fitsHint && address->isInAnyModule))
      continue;
    for (SourceFrame &frame : llvm::concat<SourceFrame>(found.frames, found.previousFrames))
      for (uint32_t *file : {&frame.functionFile, &frame.file})
        *file = *file == none ? none : set.files.internFile(files[*file].path, files[*file].md5);
    // The system's libraries give one function many names on purpose.
    if (!found.twins.empty() && !isSystemFile(recorded.path))
      found.frames.back().function = foldedName(found.frames.back().function, found.twins);
    found.module = module;
    found.isInAnyModule = false;
    *address = std::move(found);
  }
}

void addPreviousAddresses(StackSet &set) {
  for (size_t id = 0, count = set.addresses.size(); id < count; ++id) {
    StackAddress &sampled = set.addresses[id];
    if (sampled.previousFrames.empty())
      continue;
    StackAddress previous = {.module = sampled.module, .frames = std::move(sampled.previousFrames)};
    previous.frames.back().function = sampled.frames.back().function;
    sampled.previous = set.addresses.size();
    set.addresses.push_back(std::move(previous));
  }
}

void weighModules(StackSet &set) {
  for (RecordedModule &module : set.recording.modules)
    module.weight = 0;
  for (const auto &[stack, weight] : set.stacks)
    addCount(set.recording.modules[set.addresses[stack.front()].module].weight, weight);
}

} // namespace

void prepareModules(const std::string &name, const BuildFinder &builds, StackSet &set) {
  weighModules(set);
  std::vector<RecordedModule> &modules = set.recording.modules;
  const std::string &given = builds.given();
  if (given.empty())
    return;
  const BinaryFile checked(given);
  // Failing its build id and its name, it stands for the heaviest.
  const auto best = std::ranges::max_element(modules, {}, [&](const RecordedModule &module) {
    return std::tuple(builds.isGivenFor(module), filename(module.path) == filename(given),
                      !isSystemFile(module.path) && !module.path.starts_with("("), module.weight);
  });
  if (!best->buildId.empty() && !builds.isGivenFor(*best))
    fail("{0}: this is not the program that {1} recorded: its build id is {2}, and that of {3} "
         "was {4}",
         given, name, builds.givenId().empty() ? "missing" : builds.givenId(), best->path,
         best->buildId);
  if (!best->path.starts_with("(") && (checked.hasCode() || !builds.isGivenFor(*best)))
    best->path = given;
}

void EarlyReaders::start(const StackSet &set, BuildFinder &builds) {
  constexpr size_t mostStarted = 4;
  std::map<uint32_t, std::vector<StackAddress>> likely;
  for (const StackAddress &address : set.addresses)
    likely[address.module].push_back(address);
  for (auto &[module, addresses] : likely) {
    const Build build = readable(builds.findHere(module));
    if (!build.debug.empty() && started_.size() < mostStarted && !started_.contains(build))
      started_[build] = std::async(std::launch::async, runJob<ReadAhead>,
                                   ReadAhead{build, std::move(addresses)}, std::cref(own_));
  }
}

// What went wrong goes wrong again in the next job, and is reported there.
void EarlyReaders::waitFor(const Build &build, const Progress &progress) const {
  if (const auto reader = started_.find(build); reader != started_.end())
    while (reader->second.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      progress.stopIfCancelled();
}

void readAhead(const RecordedModule &module, std::vector<StackAddress> likely) try {
  // A larger one would take so much memory that it disturbs the program that is being recorded.
  constexpr uint64_t largestFile = 256 << 20;
  const Progress progress;
  const Recording recording = {.modules = {module}};
  const Build build = readable(BuildFinder(module.path, "", recording, progress).findHere(0));
  if (!build.program.empty() && FileStamp::of(build.debug).size < largestFile)
    runJob(ReadAhead{build, std::move(likely)}, progress);
} catch (const Error &) { // NOLINT(bugprone-empty-catch): the next job reports it.
}

void resolveAddresses(const std::string &name, BuildFinder &builds, StackSet &set,
                      const EarlyReaders &readers, const Progress &progress) {
  std::vector<Request> requests = requestsFor(builds, set);
  forEachInParallel(requests.size(), [&](size_t module, unsigned) {
    progress.report("Symbolising", module, requests.size());
    readers.waitFor(requests[module].build, progress);
    if (!requests[module].build.program.empty())
      symbolizeModule(requests[module], set.metric.isTime(), progress);
  });
  std::vector<ModuleOutcome> outcomes;
  for (auto [module, request] : llvm::enumerate(requests)) {
    outcomes.push_back({.isNeeded = !request.addresses.empty(),
                        .build = request.build,
                        .fitsHints = fitsHints(request.result.addresses),
                        .error = request.result.error});
    // A module that no sample needs has nothing to gain.
    set.recording.found.push_back(request.addresses.empty() ? Recording::Found::DebugInformation
                                                            : foundOf(request.build));
    llvm::append_range(set.recording.missingFiles, request.result.missingFiles);
    if (outcomes.back().fitsHints)
      adopt(module, request, set);
  }
  for (const StackAddress &address : set.addresses)
    set.recording.modules[address.module].hasLines |=
        !address.frames.empty() && address.frames.front().file != none;
  weighModules(set);
  explainModules(name, builds.given(), outcomes, set);
  addPreviousAddresses(set);
}

} // namespace heatlens
