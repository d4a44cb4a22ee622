#include "runner/branches/trace_collector.h"

#include "indexer/recording/perf/unwinder.h"
#include "runner/sampling/recording_writer.h"
#include "runner/tracing/machine.h"

namespace heatlens {

void TraceCollector::capture(ThreadId id, llvm::ArrayRef<TakenBranch> branches, LookAhead &ahead) {
  if (branches.size() < 2)
    return;
  StoppedMappings &mappings = processes_[id.process];
  mappings.update({id}, ahead.programCounter(), files_);
  perf::AddressSpace &space = mappings.space;

  // Until a file's table has been read, stacks end in that file.
  std::vector<uint64_t> callers;
  const Architecture &host = Architecture::host();
  perf::unwind({host.name, host.sampledRegisters, ahead.sampledRegisters()},
               {[&](uint64_t address) { return ahead.wordAt(address); }, space,
                [&](uint32_t file) { return files_.tableOf(file); }},
               [&](uint64_t address, bool) { callers.push_back(address); });
  if (callers.empty())
    return;

  std::vector<uint32_t> &trace = traces_.emplace_back();
  trace.reserve(1 + callers.size() + 2 * branches.size());
  trace.push_back(callers.size());
  trace.push_back(idOf(space, branches.back().to, false));
  for (const uint64_t caller : llvm::drop_begin(callers))
    trace.push_back(idOf(space, caller, true));
  for (const TakenBranch &branch : llvm::reverse(branches))
    llvm::append_values(trace, idOf(space, branch.from, false), idOf(space, branch.to, false));
  ++set_.samples;
}

uint32_t TraceCollector::idOf(perf::AddressSpace &space, uint64_t address, bool isReturn) {
  const auto [known, isNew] = space.known[isReturn].try_emplace(address, none);
  const perf::AddressSpace::Mapping *mapping = isNew ? space.find(address) : nullptr;
  if (!mapping)
    return known->second;
  const uint32_t file = mapping->module;
  const uint64_t offset = address + mapping->shift;
  const auto [id, isNewPlace] =
      addresses_.try_emplace({file, offset, isReturn}, set_.addresses.size());
  if (isNewPlace) {
    files_.use(file);
    set_.addresses.push_back(
        {.module = set_.moduleOfMapping(files_[file].path, files_[file].buildId),
         .value = offset,
         .isReturn = isReturn});
  }
  return known->second = id->second;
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

std::string writeTraces(const StackSet &set, int file) {
  perf_event_attr event = {.type = PERF_TYPE_RAW};
  event.sample_period = 1;
  event.exclude_kernel = true;
  event.sample_type = PERF_SAMPLE_BRANCH_STACK;
  event.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  RecordingWriter writer(file, event, "branches:u");

  // All traces become those of one process, which has each module at a place of its own.
  const Origin origin = {{1, 1}, 1};
  const auto startOf = [](uint64_t module) { return (module + 1) << 32; };
  const auto addressOf = [&](uint32_t id) {
    return id == none ? 0 : startOf(set.addresses[id].module) + set.addresses[id].value;
  };
  for (const auto &[id, module] : llvm::enumerate(set.recording.modules))
    writer.add(Mapped{origin, startOf(id), startOf(id + 1)}, module.path, module.buildId);
  for (const auto &[trace, count] : set.branchStacks) {
    const llvm::ArrayRef<uint32_t> calls = llvm::ArrayRef(trace).slice(1, trace.front());
    const llvm::ArrayRef<uint32_t> ends = llvm::ArrayRef(trace).drop_front(1 + calls.size());
    Sampled sample = {.origin = origin,
                      .address = calls.empty() ? 0 : addressOf(calls.front()),
                      .period = 1,
                      .chain = {PERF_CONTEXT_USER}};
    llvm::append_range(sample.chain, llvm::map_range(calls, addressOf));
    for (size_t end = 0; end < ends.size(); end += 2)
      llvm::append_values(sample.branches, addressOf(ends[end]), addressOf(ends[end + 1]), 0);
    for (uint64_t left = count; left > 0; --left) {
      writer.add(sample);
      writer.endRound();
    }
  }
  writer.finish({}, {.copies = set.recording.copies});
  return writer.failure();
}

} // namespace heatlens
