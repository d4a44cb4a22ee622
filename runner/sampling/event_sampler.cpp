#include "runner/sampling/event_sampler.h"

#include "indexer/recording/perf/sample.h"
#include "indexer/support/cores.h"

#include <poll.h>
#include <sys/ioctl.h>

namespace heatlens {
namespace {

using perf::RecordType;

/// When 200 threads start at once on its core, heatlens can wait 0.6 s for its turn. This holds a
/// second of samples, if the limit on locked memory allows that much.
constexpr size_t largestRing = 8 << 20;
constexpr size_t smallestRing = 128 << 10;
constexpr size_t allRingsBytes = 128 << 20;
constexpr size_t changesRing = 128 << 10;
/// For a CPU that the program is not expected on.
constexpr size_t spareRing = 64 << 10;
constexpr unsigned standingBy = 12;

int cpuCount() { return int(::sysconf(_SC_NPROCESSORS_CONF)); }

/// The program starts with the CPUs that heatlens may use, and seldom leaves them.
bool isOwnCpu(int cpu) {
  cpu_set_t own;
  return ::sched_getaffinity(0, sizeof own, &own) != 0 || CPU_ISSET(cpu, &own);
}

/// Each record but a sample ends with it. A sample has it after the address.
Origin originOf(const perf::Record &record) {
  perf::Fields fields(record.type == RecordType::Sample
                          ? record.body.drop_front(sizeof(uint64_t))
                          : record.body.take_back(2 * sizeof(uint64_t)));
  return {{pid_t(fields.half()), pid_t(fields.half())}, fields.word()};
}

std::optional<ThreadEvent> threadEventIn(const perf::Record &record) {
  using enum ThreadEvent::Kind;
  const auto [id, time] = originOf(record);
  if (record.type == RecordType::Switch)
    return ThreadEvent{!(record.flags & PERF_RECORD_MISC_SWITCH_OUT)        ? SwitchedIn
                       : record.flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? Preempted
                                                                            : Blocked,
                       id, time};
  if (record.type == RecordType::Fork || record.type == RecordType::Exit) {
    // Each word also has the parent's, in its upper half.
    const llvm::ArrayRef<perf::Word> ids = perf::Fields(record.body).words(2);
    return ThreadEvent{record.type == RecordType::Fork ? Born : Ended,
                       {pid_t(uint32_t(ids[0])), pid_t(uint32_t(ids[1]))},
                       time};
  }
  if (record.type == RecordType::Comm)
    return ThreadEvent{Found, id, time};
  if (record.type == RecordType::Lost)
    return ThreadEvent{SwitchesLost, id, time};
  return std::nullopt;
}

/// Reading its own CPU clock makes the kernel check whether the thread's turn is over.
void offerCore() {
  timespec unused = {};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &unused);
}

void waitFor(llvm::MutableArrayRef<pollfd> ends, std::chrono::nanoseconds patience) {
  const timespec limit = {0, patience.count()};
  ::ppoll(ends.data(), ends.size(), &limit, nullptr);
}

} // namespace

EventSampler::EventSampler(const EventChoice &choice, bool isAttached, Transcriber &transcriber)
    : isAttached_(isAttached), isClock_(choice.isClock()), transcriber_(transcriber),
      samples_{choice.attribute}, changes_{userClockEvent(), changesRing},
      switches_{userClockEvent()}, layout_{.sampleFields = choice.attribute.sample_type,
                                           .branchKinds = choice.attribute.branch_sample_type,
                                           .userRegisters = choice.attribute.sample_regs_user} {
  perf_event_attr &changes = changes_.attribute;
  changes.config = PERF_COUNT_SW_DUMMY;
  changes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  changes.mmap = true;
  changes.mmap2 = true;
  changes.comm = true;
  changes.comm_exec = true;
  changes.task = true;
  // Before Linux 5.12, a mapping has no build id.
  changes.build_id = true;
  changes.build_id = bool(openEvent(changes, 0, -1));

  perf_event_attr &switches = switches_.attribute;
  switches.config = PERF_COUNT_SW_DUMMY;
  switches.sample_type = changes.sample_type;
  switches.context_switch = !(choice.attribute.sample_type & PERF_SAMPLE_BRANCH_STACK);
  switches.comm = true;
  switches.comm_exec = true;
  switches.task = true;

  for (perf_event_attr *attribute : {&samples_.attribute, &changes, &switches}) {
    attribute->inherit = true;
    attribute->enable_on_exec = !isAttached;
    attribute->sample_id_all = true;
    attribute->use_clockid = true;
    attribute->clockid = CLOCK_MONOTONIC;
    attribute->watermark = true;
  }
  // To wake a reader, the kernel interrupts the program's core again. In a virtual machine that
  // costs as much as the sample, so samples only wake heatlens when their ring is half full.
  samples_.attribute.wakeup_watermark = 0;
  changes.wakeup_watermark = 1;
  switches.wakeup_watermark = UINT32_MAX;
}

EventSampler::~EventSampler() { stop(); }

void EventSampler::begin(pid_t process) {
  watchFirst(process);
  if (isAttached_)
    attach(process);
  else
    threads_[process] = {process};
  stopping_ = Pipe::open();
  followers_.push_back(std::async(std::launch::async, [this] { follow(); }));
  for (unsigned place = 0; place < standingBy; ++place)
    followers_.push_back(std::async(std::launch::async, [this, place] { standBy(place); }));
}

// The first thread's events get the rings, which are as large as the limits allow.
void EventSampler::watchFirst(pid_t thread) {
  const size_t largest = std::min(largestRing, std::bit_floor(allRingsBytes / cpuCount()));
  for (size_t bytes = std::max(largest, smallestRing); bytes >= smallestRing; bytes /= 2)
    // The usual limit is 8 MiB and a little more. The smaller share fits into that little.
    for (const size_t switchesShare : {8, 16}) {
      samples_.ringBytes = bytes;
      switches_.ringBytes = std::max(spareRing, bytes / switchesShare);
      if (watchAll(thread))
        return;
      closeEvents();
    }
  throw Error("there is too little locked memory for the samples. End other profilers, or raise "
              "'ulimit -l' or kernel.perf_event_mlock_kb");
}

bool EventSampler::watchAll(pid_t thread) {
  return watch(changes_, thread) && watch(switches_, thread) && watch(samples_, thread);
}

bool EventSampler::watch(Channel &channel, pid_t thread) {
  for (int cpu = 0; cpu < cpuCount(); ++cpu) {
    Descriptor event = openEventOnAnyCore(channel.attribute, thread, cpu);
    // The CPU is offline, or the thread has ended.
    if (!event && (errno == ENODEV || errno == ESRCH))
      continue;
    if (!event)
      fail("process {0} cannot be sampled: {1}", thread,
           errno == EACCES   ? "it has privileges that heatlens lacks. Run heatlens as root"
           : errno == EMFILE ? "it has too many threads for 'ulimit -n'"
                             : llvm::sys::StrError());
    std::unique_ptr<Ring> &ring = channel.rings[cpu];
    const size_t spareBytes = &channel == &samples_ ? smallestRing : spareRing;
    if (ring)
      ::ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring->event());
    else if (!(ring = Ring::map(event.get(),
                                isAttached_ || isOwnCpu(cpu) ? channel.ringBytes : spareBytes)))
      return false;
    channel.events.push_back(std::move(event));
  }
  return true;
}

// A thread that starts meanwhile either inherits its events, or is found by the next listing.
void EventSampler::attach(pid_t process) {
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    const std::vector<ThreadId> listed = threadsUnder(process);
    drain();
    for (const ThreadId &id : listed) {
      if (!threads_[id.process].insert(id.thread).second)
        continue;
      hasGrown = true;
      if (id.thread != process && !watchAll(id.thread))
        fail("process {0}: there is too little locked memory to sample it", process);
      for (const Descriptor &event : llvm::ArrayRef(changes_.events).take_back(cpuCount()))
        ::ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
      describe(id);
    }
  }
  for (const Descriptor &event : llvm::concat<Descriptor>(switches_.events, samples_.events))
    ::ioctl(event.get(), PERF_EVENT_IOC_ENABLE, 0);
}

void EventSampler::describe(ThreadId id) {
  const Origin origin = {id, nanosecondsNow()};
  transcriber_.add(Named{origin, nameOfThread(id.thread)});
  // A first thread that has ended shows no mappings, so the second is asked too.
  if (threads_[id.process].size() <= 2 || id.thread == id.process)
    for (const MappingSeen &mapping : mappingsOf(id.thread))
      transcriber_.addMapping(origin, mapping);
}

std::chrono::nanoseconds EventSampler::patience() const {
  constexpr uint64_t shortestUsualPeriod = 250'000;
  constexpr uint64_t bytesBesideStack = 512;
  constexpr uint64_t longest = 10'000'000;
  const perf_event_attr &event = samples_.attribute;
  const uint64_t samplesInRing = samples_.ringBytes / (event.sample_stack_user + bytesBesideStack);
  const uint64_t timeToFill =
      samplesInRing * (isClock_ ? event.sample_period : shortestUsualPeriod);
  return std::chrono::nanoseconds(std::min(timeToFill / 8, longest));
}

void EventSampler::follow() {
  askForShortTurns();
  std::vector<pollfd> ends = {{stopping_.reading.get(), POLLIN}};
  for (const Channel *channel : {&changes_, &samples_})
    for (const auto &[cpu, ring] : channel->rings)
      ends.push_back({ring->event(), POLLIN});
  // Callers beyond a sample's copy of the stack must be read before they return.
  constexpr std::chrono::nanoseconds urgentPatience = std::chrono::microseconds(250);
  CoreAvoider avoider;
  while (!ends.front().revents) {
    waitFor(ends, transcriber_.isUrgent() ? std::min(urgentPatience, patience()) : patience());
    // An event whose threads have ended is always ready. Others may still write to its ring.
    for (pollfd &end : llvm::drop_begin(ends))
      end.fd = end.revents & POLLHUP ? -1 : end.fd;
    for (const auto &[cpu, ring] : samples_.rings)
      if (!ring->isEmpty())
        noteProgramOnCore(cpu);
    avoider.update();
    drain();
  }
}

void EventSampler::standBy(unsigned place) {
  askForShortTurns();
  const bool onlySaves = place % 3 == 0;
  pollfd stopping = {stopping_.reading.get(), POLLIN};
  // Between them, they look as often as the first thread does.
  for (waitFor(stopping, place * patience()); !stopping.revents;
       waitFor(stopping, standingBy * patience())) {
    if (std::chrono::nanoseconds(nanosecondsNow() - lastDrain_) <= 2 * patience())
      continue;
    if (onlySaves)
      saveRecords();
    else
      drain();
  }
}

void EventSampler::drain() {
  // What happens from now on waits for the next round, since another CPU's may come before it.
  const uint64_t limit = nanosecondsNow();
  lastDrain_ = limit;
  saveRecords();
  const std::unique_lock turn(transcribing_, std::try_to_lock);
  if (!turn)
    return;
  transcribeRecords(limit);
  transcriber_.catchUp();
}

void EventSampler::saveRecords() {
  // Past that, it is the kernel's turn to drop samples.
  constexpr size_t mostSavedBytes = 128 << 20;
  for (const Channel *channel : {&changes_, &samples_}) {
    size_t saved = 0;
    for (const auto &[cpu, ring] : channel->rings)
      saved += ring->savedBytes();
    if (saved > mostSavedBytes)
      continue;
    // The kernel goes on writing, so this takes no more than the ring can have held.
    for (const auto &[cpu, ring] : channel->rings)
      for (size_t left = channel->ringBytes / Ring::pieceBytes + 1; left > 0; --left) {
        ring->saveSome();
        if (ring->isEmpty())
          break;
        // On a crowded core, a thread that overruns its turn waits long for the next.
        offerCore();
      }
  }
}

void EventSampler::transcribeRecords(uint64_t limit) {
  struct Next {
    uint64_t time;
    Ring *ring;
    const Channel *channel;
    perf::Record record;
  };
  std::vector<Next> heap;
  const auto offer = [&](Ring *ring, const Channel *channel) {
    if (const auto record = ring->front(); record && originOf(*record).time <= limit) {
      heap.push_back({originOf(*record).time, ring, channel, *record});
      std::ranges::push_heap(heap, std::greater(), &Next::time);
    }
  };
  for (const Channel *channel : {&changes_, &samples_})
    for (const auto &[cpu, ring] : channel->rings)
      offer(ring.get(), channel);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater(), &Next::time);
    const Next next = heap.back();
    heap.pop_back();
    transcribeWatched(next.time);
    if (next.record.type == RecordType::Sample)
      transcriber_.add(sampleIn(next.record));
    else if (next.record.type == RecordType::Lost)
      takeLoss(next.record, next.channel == &samples_);
    else
      take(next.record);
    next.ring->pop();
    offer(next.ring, next.channel);
  }
  transcribeWatched(limit);
}

// The watcher may have lost its core while it held the list. What it adds is late in any case.
void EventSampler::transcribeWatched(uint64_t limit) {
  std::vector<Watched> due;
  if (const std::unique_lock lock(watching_, std::try_to_lock); lock)
    for (; !watched_.empty() && watched_.front().time <= limit; watched_.pop_front())
      due.push_back(std::move(watched_.front()));
  for (Watched &watched : due)
    transcriber_.addWatched(std::move(watched));
}

void EventSampler::add(Watched watched) {
  const std::lock_guard lock(watching_);
  watched_.push_back(std::move(watched));
}

std::vector<ThreadEvent> EventSampler::takeEvents(uint64_t time) {
  std::vector<ThreadEvent> events;
  for (const auto &[cpu, ring] : switches_.rings) {
    const size_t earlier = events.size();
    for (auto record = ring->front(); record && originOf(*record).time <= time;
         record = ring->front()) {
      if (const std::optional<ThreadEvent> event = threadEventIn(*record))
        events.push_back(*event);
      ring->pop();
    }
    std::ranges::inplace_merge(events, events.begin() + earlier, {}, &ThreadEvent::time);
  }
  return events;
}

void EventSampler::take(const perf::Record &record) {
  Origin origin = originOf(record);
  perf::Fields fields(record.body);
  if (record.type == RecordType::Mmap2) {
    takeMapping(record, origin);
  } else if (record.type == RecordType::Comm) {
    origin.id = {pid_t(fields.half()), pid_t(fields.half())};
    const bool isExec = record.flags & PERF_RECORD_MISC_COMM_EXEC;
    if (isExec)
      threads_[origin.id.process] = {origin.id.thread};
    transcriber_.add(Named{origin, fields.string().str(), isExec});
  } else if (record.type == RecordType::Fork || record.type == RecordType::Exit) {
    ThreadId parent;
    for (pid_t *id : {&origin.id.process, &parent.process, &origin.id.thread, &parent.thread})
      *id = pid_t(fields.half());
    std::set<pid_t> &threads = threads_[origin.id.process];
    if (record.type == RecordType::Fork) {
      threads.insert(origin.id.thread);
      return transcriber_.add(Born{origin, parent});
    }
    threads.erase(origin.id.thread);
    transcriber_.add(Exited{origin, threads.empty()});
    if (threads.empty())
      threads_.erase(origin.id.process);
  } else if (record.type == RecordType::Throttle || record.type == RecordType::Unthrottle ||
             record.type == RecordType::LostSamples) {
    transcriber_.add(Verbatim{record.type, record.flags, record.body.str()});
  }
}

Sampled EventSampler::sampleIn(const perf::Record &record) const {
  const perf::Sample sample(layout_, record);
  Sampled sampled = {originOf(record), sample.mode, sample.ip, sample.period};
  sampled.chain.assign(sample.chain.begin(), sample.chain.end());
  for (const auto &[from, to, flags] : sample.branches)
    llvm::append_values(sampled.branches, from, to, flags);
  sampled.registers.assign(sample.registers.begin(), sample.registers.end());
  sampled.stack = sample.stack;
  return sampled;
}

void EventSampler::takeMapping(const perf::Record &record, const Origin &origin) {
  perf::Fields fields(record.body);
  fields.word();
  MappingSeen mapping = {.start = fields.word()};
  mapping.end = mapping.start + fields.word();
  mapping.offset = fields.word();
  const llvm::StringRef identity = fields.bytes(32);
  if (record.flags & PERF_RECORD_MISC_MMAP_BUILD_ID)
    mapping.buildId = perf::buildIdIn(identity.drop_front(4), identity[0]);
  else
    mapping.inode = perf::Fields(identity).words(2).back();
  mapping.path = fields.string();
  transcriber_.addMapping(origin, mapping);
}

void EventSampler::takeLoss(const perf::Record &record, bool isOfSamples) {
  const Origin origin = originOf(record);
  if (!isOfSamples) {
    // Mappings may be among what was lost.
    for (const auto &[process, threads] : threads_)
      describe({process, process});
    return;
  }
  transcriber_.add(Verbatim{record.type, record.flags, record.body.str()});
  // Their time was spent all the same. Leaving it out would make the program look faster.
  if (const uint64_t lost = perf::Fields(record.body).words(2).back(); isClock_)
    transcriber_.add(Sampled{.origin = origin, .period = lost * samples_.attribute.sample_period});
}

void EventSampler::stop() {
  stopping_.writing.close();
  for (const std::future<void> &follower : followers_)
    follower.wait();
}

void EventSampler::end() {
  for (const Descriptor &event : samples_.events)
    ::ioctl(event.get(), PERF_EVENT_IOC_DISABLE, 0);
  stop();
  for (std::future<void> &follower : std::exchange(followers_, {}))
    follower.get();
  drain();
  for (const Descriptor &event : samples_.events)
    if (uint64_t count = 0; ::read(event.get(), &count, sizeof count) == sizeof count)
      counted_ += count;
  closeEvents();
  threads_.clear();
}

void EventSampler::closeEvents() {
  for (Channel *channel : {&changes_, &switches_, &samples_}) {
    channel->rings.clear();
    channel->events.clear();
  }
}

} // namespace heatlens
