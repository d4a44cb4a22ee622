#include "runner/waiting/thread_probe.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <sys/uio.h>

namespace heatlens {
namespace {

/// The numbers of a file of one line. Empty with errno set if it cannot be read, and with errno 0
/// if it has none.
llvm::SmallVector<uint64_t, 9> numbersIn(const Descriptor &file) {
  std::array<char, 256> line = {};
  errno = 0;
  llvm::SmallVector<uint64_t, 9> numbers;
  if (::pread(file.get(), line.data(), line.size() - 1, 0) < 0)
    return numbers;
  for (char *next = line.data(); llvm::isDigit(*next) || *next == '-'; next += *next == ' ')
    numbers.push_back(std::strtoull(next, &next, 0));
  return numbers;
}

} // namespace

ThreadProbe::ThreadProbe(ThreadId id) : id_(id) {}

Descriptor ThreadProbe::open(const char *name) const {
  return Descriptor::open(text("/proc/{0}/task/{1}/{2}", id_.process, id_.thread, name), O_RDONLY);
}

std::optional<ThreadProbe::Counts> ThreadProbe::counts() const {
  const auto numbers = numbersIn(counts_);
  if (numbers.size() < 3 || numbers[2] == 0)
    return std::nullopt;
  return Counts{{numbers[0], numbers[1]}, numbers[2]};
}

std::optional<BlockedCall> ThreadProbe::blockedCall() {
  const auto numbers = numbersIn(call_);
  if (numbers.empty() && errno != 0) {
    isGone_ = errno == ESRCH || llvm::is_contained({'\0', 'Z', 'X'}, state());
    isHidden_ = !isGone_;
  }
  if (numbers.size() < 3)
    return std::nullopt;
  BlockedCall call = {.number = long(numbers.front()),
                      .stackPointer = numbers.end()[-2],
                      .programCounter = numbers.back()};
  llvm::copy(llvm::ArrayRef(numbers).drop_front().drop_back(2).take_front(call.arguments.size()),
             call.arguments.begin());
  isGone_ = call.stackPointer == 0;
  return isGone_ ? std::nullopt : std::optional(call);
}

char ThreadProbe::state() {
  if (!facts_)
    facts_ = open("stat");
  // It follows the id and a name of at most 64 bytes.
  std::array<char, 96> start = {};
  std::ignore = ::pread(facts_.get(), start.data(), start.size() - 1, 0);
  const llvm::StringRef afterName = llvm::StringRef(start.data()).rsplit(") ").second;
  return afterName.empty() ? '\0' : afterName.front();
}

pid_t ThreadProbe::ownId() {
  if (!ownId_)
    ownId_ = ThreadStatus(id_.thread).innermostId();
  return *ownId_;
}

// The copy ends early where the stack does.
std::string ThreadProbe::topOfStack(uint64_t stackPointer) const {
  thread_local std::array<char, 32 << 10> bytes;
  const iovec local = {bytes.data(), bytes.size()};
  const iovec remote = {std::bit_cast<void *>(stackPointer), bytes.size()};
  const ssize_t size = ::process_vm_readv(id_.thread, &local, 1, &remote, 1, 0);
  return {bytes.data(), size_t(std::max<ssize_t>(0, size))};
}

} // namespace heatlens
