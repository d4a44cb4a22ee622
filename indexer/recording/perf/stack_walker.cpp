#include "indexer/recording/perf/stack_walker.h"

#include "indexer/profile/limits.h"

namespace heatlens::perf {
namespace {

// The marks in a call chain.
constexpr uint64_t firstMark = -4095;
constexpr uint64_t kernelMark = -128;
constexpr uint64_t userMark = -512;
constexpr uint64_t deferredMark = -640;

bool isInUpperHalf(uint64_t address) { return address >> 63; }

} // namespace

void StackWalker::walk(const Event &event, const Sample &sample) {
  stack.clear();
  cookie.reset();
  hasUserFrames_ = false;
  space_ = &processes_.spaceOf(sample.process);
  const bool hasCalls = event.hasBranchCallStack() && !sample.branches.empty();
  // The chain starts where the interrupt came. With precise events, that is past the sample.
  add(sample.mode, sample.ip, false);
  addChain(sample.chain, sample.mode, hasCalls || !sample.stack.empty());
  if (hasCalls) {
    // Under the kernel, only the function that was called last is known.
    if (!hasUserFrames_)
      add(Mode::User, sample.branches.front().to, false);
    for (const Sample::Branch &call : sample.branches)
      add(Mode::User, call.from, false);
  } else if (!sample.stack.empty()) {
    bool skipsFirst = hasUserFrames_;
    unwinder_.unwind(header_.architecture, event, sample, *space_,
                     [&](uint64_t address, bool isReturn) {
                       if (!std::exchange(skipsFirst, false))
                         add(Mode::User, address, isReturn);
                     });
  }
  set_.closeGaps(stack);
}

void StackWalker::resume(const std::vector<uint32_t> &start, uint32_t process,
                         llvm::ArrayRef<Word> chain) {
  stack = start;
  space_ = &processes_.spaceOf(process);
  hasUserFrames_ = false;
  // A sample in user code is its own first frame.
  if (!chain.empty() && processes_.userAddress(*space_, chain.front(), false) == stack.back()) {
    chain = chain.drop_front();
    hasUserFrames_ = true;
  }
  for (const uint64_t address : chain)
    add(Mode::User, address, hasUserFrames_);
  set_.closeGaps(stack);
}

void StackWalker::addChain(llvm::ArrayRef<Word> chain, Mode mode, bool skipsUser) {
  const Mode sampled = mode;
  bool isFirst = true;
  for (const auto [index, address] : llvm::enumerate(chain)) {
    if (address == deferredMark && index + 1 < chain.size()) {
      cookie = chain[index + 1];
      return;
    }
    // The kernel's part is over once the user's has begun, and a broken stack may hold any value.
    if (address >= firstMark && (isFirst || mode != Mode::User)) {
      mode = address == kernelMark ? Mode::Kernel
             : address == userMark ? Mode::User
                                   : Mode::Hypervisor;
    } else if (const bool isSample = std::exchange(isFirst, false) && mode == sampled;
               !isSample && !(mode == Mode::User && skipsUser)) {
      // Under the kernel is the instruction that was interrupted.
      add(mode, address, mode != Mode::User || hasUserFrames_);
    }
  }
}

void StackWalker::add(Mode mode, uint64_t address, bool isReturn) {
  if (stack.size() == limits::contextDepth)
    return;
  // An interrupt can come just after the switch, and leave the mode of the other side.
  if (stack.empty() && (mode == Mode::Unknown || mode == Mode::User) && isInUpperHalf(address))
    mode = Mode::Kernel;
  else if (mode == Mode::Unknown || (mode == Mode::Kernel && space_->find(address)))
    mode = Mode::User;
  hasUserFrames_ |= mode == Mode::User;
  const uint32_t id = mode == Mode::User     ? processes_.userAddress(*space_, address, isReturn)
                      : mode == Mode::Kernel ? processes_.kernelAddress(address, isReturn)
                                             : none;
  if (id != none || stack.empty() || stack.back() != none)
    stack.push_back(id);
}

std::vector<uint32_t> StackWalker::branchStack(const Event &event, const Sample &sample) {
  std::vector<uint32_t> result = {0};
  if (event.has(CallChain)) {
    result.front() = stack.size();
    llvm::append_range(result, stack);
  }
  for (const Sample::Branch &branch : sample.branches)
    for (const uint64_t address : {uint64_t(branch.from), uint64_t(branch.to)})
      result.push_back(processes_.userAddress(*space_, address, false));
  return result;
}

} // namespace heatlens::perf
