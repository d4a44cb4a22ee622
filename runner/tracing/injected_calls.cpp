#include "runner/tracing/injected_calls.h"

#include "runner/tracing/traced_program.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

namespace heatlens {

std::optional<InjectedCalls> InjectedCalls::begin(Tracee &tracee) {
  InjectedCalls calls;
  calls.thread_ = tracee.id.thread;
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(calls.thread_);
  calls.instruction_ = systemCallAddressIn(calls.thread_);
  if (!registers || calls.instruction_ == 0 || isInOwnSandbox(calls.thread_))
    return std::nullopt;
  calls.registers_ = *registers;
  calls.freeStack_ = registers->freeStack();
  // No handler may run on the altered registers.
  const uint64_t all = UINT64_MAX;
  ::ptrace(PTRACE_GETSIGMASK, calls.thread_, sizeof all, &calls.signalMask_);
  ::ptrace(PTRACE_SETSIGMASK, calls.thread_, sizeof all, &all);
  tracee.isAltered = true;
  tracee.stopsAtCalls = true;
  return calls;
}

uint64_t InjectedCalls::putBytes(const void *bytes, size_t size) {
  freeStack_ = llvm::alignDown(freeStack_ - size, sizeof(uint64_t));
  const iovec local = {const_cast<void *>(bytes), size};
  const iovec remote = {std::bit_cast<void *>(freeStack_), size};
  // A call with a bad address fails, and does no harm.
  constexpr uint64_t nowhere = 1;
  return ::process_vm_writev(thread_, &local, 1, &remote, 1, 0) == ssize_t(size) ? freeStack_
                                                                                 : nowhere;
}

int InjectedCalls::intAt(uint64_t address) const {
  return int(::ptrace(PTRACE_PEEKDATA, thread_, address, nullptr));
}

void InjectedCalls::add(long number, std::vector<uint64_t> arguments) {
  calls_.push_back({number, std::move(arguments)});
}

void InjectedCalls::makeSignalHarmless() {
  // The kernel's layout: the handler, flags, a restorer and a mask.
  const std::array<uint64_t, 4> ignoring = {std::bit_cast<uint64_t>(SIG_IGN)};
  if (const ThreadStatus status(thread_);
      !status.catches(reservedSignal) && !status.ignores(reservedSignal))
    add(SYS_rt_sigaction, {reservedSignal, put(ignoring), 0, sizeof signalMask_});
}

bool InjectedCalls::goOn(Tracee &tracee) {
  ThreadRegisters registers = registers_;
  if (!calls_.empty()) {
    registers.prepareCall(instruction_, calls_.front().number, calls_.front().arguments);
    registers.giveTo(thread_);
    calls_.pop_front();
    return true;
  }
  registers.giveTo(thread_);
  ::ptrace(PTRACE_SETSIGMASK, thread_, sizeof signalMask_, &signalMask_);
  tracee.isAltered = false;
  tracee.stopsAtCalls = false;
  return false;
}

} // namespace heatlens
