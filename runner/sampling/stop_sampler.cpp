#include "runner/sampling/stop_sampler.h"

#include "runner/tracing/machine.h"
#include "runner/tracing/perf_event.h"

#include <sys/uio.h>

namespace heatlens {
namespace {

/// Stands for any place in the kernel, whose code cannot be seen from here.
constexpr uint64_t inKernel = 0xffff'ffff'8000'0000;

/// The rest of the stack is read in place, unless the sample has to wait for a table.
std::string topOfStack(pid_t thread, uint64_t top, bool mustWait) {
  std::string bytes(mustWait ? 64 << 10 : 8 << 10, '\0');
  const iovec local = {bytes.data(), bytes.size()};
  const iovec remote = {std::bit_cast<void *>(top), bytes.size()};
  bytes.resize(std::max<ssize_t>(0, ::process_vm_readv(thread, &local, 1, &remote, 1, 0)));
  return bytes;
}

} // namespace

StopSampler::StopSampler(unsigned frequency, MappedFiles &files, Transcriber &transcriber)
    : interval_(1'000'000'000 / (frequency ? frequency : 1000)), files_(files),
      transcriber_(transcriber) {}

perf_event_attr StopSampler::event() {
  perf_event_attr event = userClockEvent();
  event.exclude_kernel = false;
  event.sample_type = PERF_SAMPLE_REGS_USER;
  event.sample_regs_user = Architecture::host().sampledRegisters;
  return event;
}

void StopSampler::onStart(ThreadId id, bool isNewborn) {
  const std::lock_guard lock(mutex_);
  events_.push_back(
      {isNewborn ? ThreadEvent::Kind::Born : ThreadEvent::Kind::Found, id, nanosecondsNow()});
}

void StopSampler::onStop(ThreadId id, std::chrono::nanoseconds cpuTime) {
  const std::optional<ThreadRegisters> registers = ThreadRegisters::of(id.thread);
  if (!registers)
    return;
  const std::lock_guard lock(mutex_);
  const Origin origin = {id, nanosecondsNow()};
  events_.push_back({ThreadEvent::Kind::Stirred, id, origin.time});
  describe(origin, registers->programCounter());

  Sampled sample = {.origin = origin,
                    .address = registers->programCounter(),
                    .period = uint64_t(cpuTime.count()),
                    .registers = registers->sampled(),
                    .stack =
                        topOfStack(id.thread, registers->stackPointer(), transcriber_.isWaiting())};
  // A clock that fires during a system call stops the thread when that returns.
  if (registers->isInCall()) {
    sample.mode = perf::Mode::Kernel;
    sample.address = inKernel;
    sample.chain = {PERF_CONTEXT_KERNEL, inKernel};
  }
  transcriber_.add(std::move(sample));
  transcriber_.catchUp();
}

std::vector<ThreadEvent> StopSampler::takeEvents(uint64_t) {
  const std::lock_guard lock(mutex_);
  return std::exchange(events_, {});
}

void StopSampler::add(Watched watched) {
  const std::lock_guard lock(mutex_);
  for (const Parked &parked : watched.parked)
    if (!parked.stack.empty())
      describe({parked.id, nanosecondsNow()}, parked.call.programCounter);
  transcriber_.addWatched(std::move(watched));
  transcriber_.catchUp();
}

void StopSampler::describe(const Origin &origin, uint64_t address) {
  const pid_t id = origin.id.process;
  const auto [process, isNew] = processes_.try_emplace(id);
  if (isNew)
    noteName({{id, id}, origin.time}, /*isNewProgram=*/true);
  noteName(origin, /*isNewProgram=*/false);
  for (const Mapped &mapped : process->second.update(origin, address, files_))
    transcriber_.add(mapped);
}

void StopSampler::noteName(const Origin &origin, bool isNewProgram) {
  const std::string name = nameOfThread(origin.id.thread);
  if (!name.empty() && (std::exchange(names_[origin.id.thread], name) != name || isNewProgram))
    transcriber_.add(Named{origin, name, isNewProgram});
}

void StopSampler::onGone(ThreadId id) {
  const std::lock_guard lock(mutex_);
  events_.push_back({ThreadEvent::Kind::Stirred, id, nanosecondsNow()});
  const bool isLast = id.thread == id.process;
  if (isLast)
    processes_.erase(id.process);
  if (names_.erase(id.thread))
    transcriber_.add(Exited{{id, nanosecondsNow()}, isLast});
}

} // namespace heatlens
