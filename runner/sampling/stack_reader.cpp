#include "runner/sampling/stack_reader.h"

#include "indexer/profile/limits.h"
#include "runner/tracing/machine.h"

#include <llvm/ADT/Sequence.h>

namespace heatlens {

StackReader::Outcome StackReader::read(const Sampled &sample, const perf::AddressSpace &space,
                                       bool waitsForTables) {
  const Architecture &host = Architecture::host();
  start(sample.origin.id.thread, sample.stack, sample.registers[host.stackPointerIndex], space,
        waitsForTables);
  return complete(walk(host.sampledRegisters, sample.registers));
}

StackReader::Outcome StackReader::read(const Parked &parked, const perf::AddressSpace &space,
                                       bool waitsForTables) {
  const BlockedCall &call = parked.call;
  const auto [frameBit, stackBit, counterBit] = Architecture::host().frameBits;
  start(parked.id.thread, parked.stack, call.stackPointer, space, waitsForTables);
  const Walk plain =
      walk(1ULL << stackBit | 1ULL << counterBit, {call.stackPointer, call.programCounter});
  const bool isStuck =
      !plain.reachesStart && !plain.lacksTable && !plain.beyond && !frames_.empty();
  return complete(isStuck ? searchFramePointer(call, plain) : plain);
}

void StackReader::start(pid_t thread, llvm::StringRef copy, uint64_t top,
                        const perf::AddressSpace &space, bool waitsForTables) {
  thread_ = thread;
  copy_ = copy;
  top_ = top;
  space_ = &space;
  waitsForTables_ = waitsForTables;
  memory_.startOver(thread);
}

std::optional<uint64_t> StackReader::wordInCopy(uint64_t address) const {
  const llvm::StringRef bytes = copy_.substr(address - top_);
  return bytes.size() < sizeof address ? std::nullopt : std::optional(perf::Fields(bytes).word());
}

StackReader::Walk StackReader::walk(uint64_t mask, llvm::ArrayRef<uint64_t> registers) {
  Walk walked = {.highestRead = top_};
  frames_.clear();
  const auto load = [&](uint64_t address) {
    walked.highestRead = std::max(walked.highestRead, address);
    if (const std::optional<uint64_t> word = wordInCopy(address))
      return word;
    if (!walked.beyond)
      walked.beyond = {frames_.size(), address};
    return memory_.wordAt(address);
  };
  const auto tableOf = [&](uint32_t file) {
    const UnwindTable *table = files_.tableOf(file, waitsForTables_);
    walked.lacksTable = !table;
    return table;
  };
  // After a signal's frame comes an instruction that was interrupted, and not one after a call.
  const auto addFrame = [&](uint64_t address, bool isReturn) {
    frames_.push_back(address + (!frames_.empty() && !isReturn));
  };
  walked.reachesStart = perf::unwind({Architecture::host().name, mask, registers},
                                     {load, *space_, tableOf}, addFrame);
  return walked;
}

// A frame pointer points to its caller's, which lies just below an address of code.
StackReader::Walk StackReader::searchFramePointer(const BlockedCall &call, const Walk &stuck) {
  constexpr uint64_t largestFrame = 256 << 10;
  constexpr uint64_t wordBytes = sizeof(uint64_t);
  constexpr int mostTries = 32;
  const auto [frameBit, stackBit, counterBit] = Architecture::host().frameBits;
  const std::vector<uint64_t> sure = frames_;
  int tries = 0;
  for (uint64_t place = stuck.highestRead;
       place < stuck.highestRead + largestFrame && tries < mostTries; place += wordBytes) {
    std::optional<uint64_t> above = wordInCopy(place + wordBytes);
    if (!above && !(above = memory_.wordAt(place + wordBytes)))
      break;
    if (!space_->find(*above))
      continue;
    ++tries;
    const Walk tried = walk(1ULL << frameBit | 1ULL << stackBit | 1ULL << counterBit,
                            {place, call.stackPointer, call.programCounter});
    if (tried.lacksTable || (tried.reachesStart && areCallersFrom(sure.size())))
      return tried;
  }
  frames_ = sure;
  return stuck;
}

bool StackReader::areCallersFrom(size_t first) {
  return llvm::all_of(llvm::seq(std::min(first, frames_.size()), frames_.size()),
                      [&](size_t at) { return isCaller(at); });
}

StackReader::Outcome StackReader::complete(const Walk &walked) {
  if (walked.lacksTable)
    return Outcome::NotYet;
  if (!walked.beyond)
    return Outcome::WithinCopy;

  const auto [sure, address] = *walked.beyond;
  const uint64_t function = functionAround(frames_[sure - 1] - (sure > 1)).value_or(Range()).begin;
  constexpr size_t mostRemembered = 1000;
  if (lastCallers_.size() > mostRemembered)
    lastCallers_.clear();
  std::vector<uint64_t> &callers = lastCallers_[{thread_, function, address}];
  if ((walked.reachesStart || frames_.size() == limits::contextDepth) && areCallersFrom(sure))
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
