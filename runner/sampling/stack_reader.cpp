#include "runner/sampling/stack_reader.h"

#include "indexer/profile/limits.h"
#include "runner/tracing/machine.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {

StackReader::Outcome StackReader::read(const Sampled &sample, const perf::AddressSpace &space,
                                       bool waitsForTables) {
  const Architecture &host = Architecture::host();
  const uint64_t top = sample.registers[host.stackPointerIndex];
  frames_.clear();
  space_ = &space;
  memory_.startOver(sample.origin.id.thread);

  // How many frames came from the copy alone, and what was first needed beyond it.
  std::optional<std::pair<size_t, uint64_t>> beyond;
  const auto load = [&](uint64_t address) -> std::optional<uint64_t> {
    if (const llvm::StringRef bytes = llvm::StringRef(sample.stack).substr(address - top);
        bytes.size() >= sizeof address)
      return perf::Fields(bytes).word();
    if (!beyond)
      beyond = {frames_.size(), address};
    return memory_.wordAt(address);
  };
  bool lacksTable = false;
  const auto tableOf = [&](uint32_t file) {
    const UnwindTable *table = files_.tableOf(file, waitsForTables);
    lacksTable = !table;
    return table;
  };
  // After a signal's frame comes an instruction that was interrupted, and not one after a call.
  const auto addFrame = [&](uint64_t address, bool isReturn) {
    frames_.push_back(address + (!frames_.empty() && !isReturn));
  };
  const bool reachesStart = perf::unwind({host.name, host.sampledRegisters, sample.registers},
                                         {load, space, tableOf}, addFrame);
  if (lacksTable)
    return Outcome::NotYet;
  if (!beyond)
    return Outcome::WithinCopy;

  const auto [sure, address] = *beyond;
  const uint64_t function = functionAround(frames_[sure - 1] - (sure > 1)).value_or(Range()).begin;
  constexpr size_t mostRemembered = 1000;
  if (lastCallers_.size() > mostRemembered)
    lastCallers_.clear();
  std::vector<uint64_t> &callers = lastCallers_[{sample.origin.id.thread, function, address}];
  if ((reachesStart || frames_.size() == limits::contextDepth) &&
      llvm::all_of(llvm::seq(sure, frames_.size()), [&](size_t at) { return isCaller(at); }))
    callers.assign(frames_.begin() + sure, frames_.end());
  frames_.resize(sure);
  llvm::append_range(frames_, llvm::ArrayRef(callers).take_front(limits::contextDepth - sure));
  return callers.empty() ? Outcome::Cut : Outcome::BeyondCopy;
}

std::optional<StackReader::Range> StackReader::functionAround(uint64_t address) {
  const perf::AddressSpace::Mapping *mapping = space_->find(address);
  const UnwindTable *table = mapping ? files_.tableOf(mapping->module) : nullptr;
  const auto offsets = table ? table->functionAround(address + mapping->shift) : std::nullopt;
  if (!offsets)
    return std::nullopt;
  return Range{offsets->first - mapping->shift, offsets->second - mapping->shift};
}

bool StackReader::isCaller(size_t index) {
  constexpr size_t longestCall = 8;
  const Architecture &host = Architecture::host();
  const uint64_t returnAddress = frames_[index];
  const std::optional<uint64_t> target =
      host.targetOfCall(memory_.bytesAt(returnAddress - longestCall, longestCall), returnAddress);
  if (!target)
    return true;
  const std::optional<Range> called = functionAround(*target);
  const std::optional<Range> callee = functionAround(frames_[index - 1] - (index > 1));
  if (!called || !callee || called->begin == callee->begin)
    return true;
  const perf::AddressSpace::Mapping &mapping = *space_->find(*target);
  const auto [known, isNew] = tailCallers_.try_emplace({mapping.module, *target + mapping.shift});
  if (isNew)
    known->second = mayTailCall({*target, called->end});
  return known->second;
}

bool StackReader::mayTailCall(Range function) {
  // A longer one is sure to have something that looks like a jump.
  constexpr uint64_t longestSearch = 16 << 10;
  const uint64_t size = function.end - function.begin;
  const auto isOtherFunction = [&](uint64_t address) {
    if (address - function.begin < size || space_->find(address) != space_->find(function.begin))
      return false;
    // The linker's stubs share one entry of the table.
    constexpr size_t stubBytes = 8;
    const std::optional<Range> other = functionAround(address);
    return other && (other->begin == address ||
                     Architecture::host().mayTailCall(memory_.bytesAt(address, stubBytes), address,
                                                      [](uint64_t) { return false; }));
  };
  return size > longestSearch ||
         Architecture::host().mayTailCall(memory_.bytesAt(function.begin, size), function.begin,
                                          isOtherFunction);
}

} // namespace heatlens
