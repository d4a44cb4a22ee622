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
  constexpr uint64_t longestSearch = 256 << 10;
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
  // The function that it called may have ended with a jump to this one.
  return host.mayJumpInto(memory_.bytesAt(*target, std::min(longestSearch, called->end - *target)),
                          *target, callee->begin, callee->end);
}

} // namespace heatlens
