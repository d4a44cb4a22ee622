#include "runner/trace/trace_collector.h"

#include "indexer/support/files.h"
#include "runner/process_tree.h"
#include <dlfcn.h>

namespace heatlens {

TraceCollector::TraceCollector(StackSet &set, const Progress &progress)
    : set_(set), progress_(progress) {}

uint32_t TraceCollector::moduleAt(const std::string &path, uint64_t inode) {
  const auto [known, isNew] = modules_.try_emplace({path, inode});
  if (isNew) {
    // A file that has been replaced since it was mapped must not be taken for that.
    const bool isReplaced = path.ends_with(" (deleted)");
    known->second = set_.moduleOfMapping(path.empty() ? "//anon" : path,
                                         isReplaced              ? "00"
                                         : path.starts_with('/') ? buildIdOf(path).value_or("")
                                                                 : "");
  }
  return known->second;
}

const UnwindTable *TraceCollector::tableOf(uint32_t module) {
  std::shared_future<UnwindTable> &table = tables_[module];
  if (!table.valid())
    table = std::async(std::launch::async, [this, path = set_.recording.modules[module].path] {
      return path.starts_with('/') ? loadUnwindTable({path}, progress_) : UnwindTable();
    });
  return table.wait_for(std::chrono::seconds(0)) == std::future_status::ready ? &table.get()
                                                                              : nullptr;
}

void TraceCollector::expect(const std::string &program) {
  // Nearly every program has the C library that heatlens has.
  Dl_info library = {};
  ::dladdr(::dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library);
  for (const std::string &path :
       {program, std::string(library.dli_fname ? library.dli_fname : program)})
    tableOf(moduleAt(canonicalPath(path), FileStamp::of(path).inode));
  for (const auto &[module, table] : tables_)
    table.wait();
}

// A library may take the place of another at any time, so they are read as often as is cheap.
void TraceCollector::readMappings(pid_t thread, Mappings &mappings) {
  const Clock::time_point start = Clock::now();
  const std::string listing = readProcFile(text("/proc/{0}/maps", thread));
  std::string executable;
  for (const llvm::StringRef line : llvm::split(listing, '\n'))
    if (line.split(' ').second.substr(2, 1) == "x")
      executable.append(line).push_back('\n');
  mappings.nextReading = start + 20 * (Clock::now() - start);
  if (executable == mappings.text)
    return;
  mappings = {.text = executable};
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(executable).rtrim('\n'), '\n')) {
    // "start-end permissions offset device inode path"
    llvm::SmallVector<llvm::StringRef, 6> fields;
    line.split(fields, ' ', 5);
    fields.resize(6);
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    uint64_t inode = 0;
    if (!fields[0].split('-').first.getAsInteger(16, begin) &&
        !fields[0].split('-').second.getAsInteger(16, end) && !fields[2].getAsInteger(16, offset) &&
        !fields[4].getAsInteger(10, inode))
      mappings.space.map(begin, {end, offset - begin, moduleAt(fields[5].ltrim(' ').str(), inode)});
  }
}

void TraceCollector::capture(pid_t process, pid_t thread, LookAhead &ahead) {
  constexpr size_t mostProcesses = 256;
  branches_ = ahead.branches();
  callers_.clear();
  if (branches_.size() < 2)
    return;
  if (processes_.size() > mostProcesses)
    processes_.clear();
  Mappings &mappings = processes_[process];
  if (Clock::now() >= mappings.nextReading || !mappings.space.find(ahead.programCounter()))
    readMappings(thread, mappings);
  space_ = &mappings.space;

  const auto &r = ahead.registers().general;
  const std::array byDwarfNumber = {r[0], r[2], r[1],  r[3],  r[6],  r[7],  r[5],  r[4],
                                    r[8], r[9], r[10], r[11], r[12], r[13], r[14], r[15]};
  perf::unwindX86(
      byDwarfNumber, ahead.programCounter(),
      [&](uint64_t address) { return ahead.wordAt(address); }, *space_,
      [&](uint32_t module) { return tableOf(module); },
      [&](uint64_t address, bool) { callers_.push_back(address); });
}

uint32_t TraceCollector::idOf(uint64_t address, bool isReturn) {
  const auto [known, isNew] = space_->known[isReturn].try_emplace(address, none);
  if (const auto *mapping = isNew ? space_->find(address) : nullptr) {
    const uint64_t offset = address + mapping->shift;
    const auto [id, isNewPlace] =
        addresses_.try_emplace({mapping->module, offset, isReturn}, set_.addresses.size());
    if (isNewPlace)
      set_.addresses.push_back({.module = mapping->module, .value = offset, .isReturn = isReturn});
    known->second = id->second;
  }
  return known->second;
}

void TraceCollector::digest() {
  if (callers_.empty())
    return;
  std::vector<uint32_t> &trace = traces_.emplace_back();
  trace.reserve(1 + callers_.size() + 2 * branches_.size());
  trace.push_back(callers_.size());
  trace.push_back(idOf(branches_.back().to, false));
  for (const uint64_t caller : llvm::drop_begin(callers_))
    trace.push_back(idOf(caller, true));
  for (const TakenBranch &branch : llvm::reverse(branches_))
    llvm::append_values(trace, idOf(branch.from, false), idOf(branch.to, false));
  callers_.clear();
  ++set_.samples;
}

void TraceCollector::thin() {
  for (size_t kept = 1; 2 * kept < traces_.size(); ++kept)
    traces_[kept] = std::move(traces_[2 * kept]);
  traces_.resize((traces_.size() + 1) / 2);
}

void TraceCollector::finish() {
  for (std::vector<uint32_t> &trace : std::exchange(traces_, {}))
    ++set_.branchStacks[std::move(trace)];
}

} // namespace heatlens
