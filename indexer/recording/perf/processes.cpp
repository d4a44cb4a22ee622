#include "indexer/recording/perf/processes.h"

namespace heatlens::perf {

void AddressSpace::map(uint64_t start, Mapping mapping) {
  if (mapping.end <= start)
    return;
  if (const Mapping *cut = find(mapping.end))
    mappings_.try_emplace(mapping.end, *cut);
  const auto after =
      mappings_.erase(mappings_.lower_bound(start), mappings_.lower_bound(mapping.end));
  if (after != mappings_.begin())
    std::prev(after)->second.end = std::min(std::prev(after)->second.end, start);
  mappings_.emplace(start, mapping);
  known = {};
}

const AddressSpace::Mapping *AddressSpace::nearestBelow(uint64_t address) const {
  const auto next = mappings_.upper_bound(address);
  return next == mappings_.begin() ? nullptr : &std::prev(next)->second;
}

const AddressSpace::Mapping *AddressSpace::find(uint64_t address) const {
  const Mapping *mapping = nearestBelow(address);
  return mapping && address < mapping->end ? mapping : nullptr;
}

void Processes::add(const Record &record) {
  Fields fields(record.body);
  if (record.type == RecordType::Mmap || record.type == RecordType::Mmap2) {
    addMapping(record);
  } else if (record.type == RecordType::Fork) {
    addFork(record);
  } else if (record.type == RecordType::Comm) {
    const uint32_t process = fields.half();
    Thread &named = threads_[fields.half()];
    named.name = fields.string();
    if (const bool isExec = record.hasFlag(13); isExec)
      processes_[process] = {};
  } else if (record.type == RecordType::Exit) {
    // The mappings stay, since the last samples of a process come after its exit.
    spaceOf(fields.half()).known = {};
  } else if (record.type == RecordType::KernelSymbol) {
    addKernelSymbol(fields);
  }
}

void Processes::addFork(const Record &record) {
  Fields fields(record.body);
  const uint32_t process = fields.half();
  const uint32_t parent = fields.half();
  const uint32_t thread = fields.half();
  threads_[thread] = {threads_[fields.half()].name};
  // perf makes up a fork for each process that ran before it, and then lists its mappings.
  if (const bool isMadeUp = record.hasFlag(13); process != parent)
    processes_[process] = isMadeUp ? Process() : processes_[parent];
}

void Processes::addMapping(const Record &record) {
  Fields fields(record.body);
  const uint32_t process = uint32_t(fields.word());
  const uint64_t start = fields.word();
  const uint64_t size = fields.word();
  const uint64_t offset = fields.word();
  std::string buildId;
  if (record.type == RecordType::Mmap2) {
    const llvm::StringRef identity = fields.bytes(32);
    if (record.hasFlag(14))
      buildId = buildIdIn(identity.drop_front(4), identity[0]);
  }
  llvm::StringRef path = fields.string();
  if (record.mode() == Mode::Kernel && path.consume_front("[kernel.kallsyms]")) {
    kernelAnchor = {path.str(), offset};
    kernel_ = set_.moduleAt(StackSet::kernel);
    set_.recording.modules[kernel_].buildId = buildId;
  }
  if (record.mode() != Mode::User && record.mode() != Mode::Unknown)
    return;
  if (const auto listed = header_.buildIds.find(path);
      buildId.empty() && listed != header_.buildIds.end())
    buildId = listed->second;
  // Data, which perf lists with -d and for unwinding, holds no frames.
  const bool isData = record.hasFlag(13);
  std::shared_ptr<AddressSpace> &space = processes_[process].space;
  if (isData && !space->find(start))
    return;
  if (space.use_count() > 1)
    space = std::make_shared<AddressSpace>(*space);
  space->map(start, {llvm::SaturatingAdd(start, size), offset - start,
                     isData ? none : set_.moduleOfMapping(path, buildId)});
}

void Processes::addKernelSymbol(Fields fields) {
  const uint64_t start = fields.word();
  const uint32_t size = fields.half();
  const bool isRemoved = fields.half() >> 16 & 1;
  generated_.map(start, {start + size, 0, isRemoved ? none : uint32_t(set_.addresses.size())});
  if (!isRemoved)
    set_.addresses.push_back(
        {.module = set_.moduleAt(StackSet::jit), .hint = fields.string().str()});
}

uint32_t Processes::intern(uint32_t module, uint64_t value, bool isReturn) {
  const auto [known, isNew] =
      addresses_.try_emplace({module, value, isReturn}, uint32_t(set_.addresses.size()));
  if (isNew)
    set_.addresses.push_back({.module = module, .value = value, .isReturn = isReturn});
  return known->second;
}

uint32_t Processes::userAddress(AddressSpace &space, uint64_t address, bool isReturn) {
  auto &known = space.known[isReturn];
  if (const auto found = known.find(address); found != known.end())
    return found->second;
  const AddressSpace::Mapping *mapping = space.find(address);
  if (!mapping || mapping->module == none)
    return none;
  const bool isJit = set_.recording.modules[mapping->module].path == StackSet::jit;
  return known[address] = intern(mapping->module, isJit ? 0 : address + mapping->shift, isReturn);
}

uint32_t Processes::kernelAddress(uint64_t address, bool isReturn) {
  if (const AddressSpace::Mapping *code = generated_.find(address); code && code->module != none)
    return code->module;
  if (kernel_ == none)
    kernel_ = set_.moduleAt(StackSet::kernel);
  return intern(kernel_, address, isReturn);
}

} // namespace heatlens::perf
