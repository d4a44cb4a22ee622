#include "indexer/recording/perf/wait_reader.h"

#include "indexer/support/tagged.h"

namespace heatlens::perf {
namespace {

template <typename List> auto &entryOf(List &list, uint32_t index) {
  if (index >= list.size())
    throw Error("the journal of waits names an entry that it lacks");
  return list[index];
}

uint32_t entryOrNone(const std::vector<uint32_t> &list, uint32_t index) {
  return index == none ? none : entryOf(list, index);
}

} // namespace

bool WaitReader::hasSwitches() const {
  return llvm::any_of(llvm::ArrayRef(header_.events).take_front(16),
                      std::mem_fn(&Event::listsSwitches));
}

bool WaitReader::isSwitchEvent(uint32_t event) const {
  const llvm::StringRef name = header_.events[event].name;
  return name.starts_with("sched:sched_switch") || name.starts_with("context-switches");
}

// Beside those of switches, the first event's samples tell where a thread ran.
bool WaitReader::wantsSamplesOf(uint32_t event) const {
  if (log_.threads.empty() && !hasSwitches())
    return false;
  return isSwitchEvent(event) || event == (isSwitchEvent(0) ? 1 : 0);
}

uint32_t WaitReader::intern(const std::vector<uint32_t> &stack) {
  const auto [known, isNew] = stackIds_.try_emplace(stack, uint32_t(log_.stacks.size()));
  if (isNew)
    log_.stacks.push_back(stack);
  return known->second;
}

void WaitReader::addSample(uint32_t event, const Sample &sample, uint64_t weight,
                           const std::vector<uint32_t> &stack) {
  if (!isSwitchEvent(event))
    samples_[sample.thread].push_back(
        {sample.time, weight, intern(stack), sample.mode == Mode::Kernel});
  else if (const auto thread = switched_.find(sample.thread); thread != switched_.end())
    thread->second.stack = intern(stack);
}

void WaitReader::add(const Record &record) {
  if (record.type == RecordType::OwnJournal && record.body.starts_with(Journal::magic)) {
    Fields fields(record.body.drop_front(Journal::magic.size()));
    addJournal(tagged::decode<Journal>(fields.bytes(fields.word())));
  } else if (record.type == RecordType::Switch || record.type == RecordType::SwitchOnCpu) {
    addSwitch(record);
  } else if (record.type == RecordType::Exit && !switched_.empty()) {
    endThread(uint32_t(Fields(record.body).words(2).back()), header_.timeOf(record), false);
  }
}

void WaitReader::addJournal(const Journal &part) {
  for (const Journal::File &file : part.files)
    files_.push_back(set_.moduleOfMapping(file.path, file.buildId));
  for (const Journal::Stack &stack : part.stacks) {
    std::vector<uint32_t> addresses;
    for (const auto [file, offset] : stack.frames)
      addresses.push_back(processes_.intern(entryOf(files_, file), offset, /*isReturn=*/true));
    stacks_.push_back(addresses.empty() ? none : intern(addresses));
  }
  for (const auto &[stack, kind, lock] : part.sightings)
    sightings_.push_back(
        {entryOrNone(stacks_, stack), kind, {entryOrNone(files_, lock.file), lock.offset}});
  for (const auto [process, id] : part.threads)
    log_.threads.push_back({process, id});
  for (const auto &[thread, balance] : part.readings)
    entryOf(log_.threads, thread).balances.push_back(balance);
  for (const Journal::Wait &wait : part.waits)
    addWait(wait);
  for (const Journal::Parting &parting : part.partings) {
    ThreadLog &thread = entryOf(log_.threads, parting.thread);
    thread.isLeft = parting.isLeft;
    thread.hasSwitches = parting.hasSwitches;
    thread.isHidden = parting.isHidden;
    thread.isInServer = parting.isInServer;
    thread.isInClient = parting.isInClient;
  }
}

void WaitReader::addWait(const Journal::Wait &wait) {
  const Journal::Sighting &sighting = entryOf(sightings_, wait.sighting);
  uint32_t &lastSighting = lastSightings_.try_emplace(wait.thread, none).first->second;
  const bool isHolderWaiting = wait.holderSighting != none;
  entryOf(log_.threads, wait.thread)
      .waits.push_back(
          {.sure = {wait.from, wait.to},
           .edges = wait.edges,
           .stack = sighting.stack,
           .kind = sighting.kind,
           .goesOn = std::exchange(lastSighting, wait.sighting) == wait.sighting,
           .lock = {sighting.lock.file, sighting.lock.offset},
           .holder = wait.holder < log_.threads.size() ? wait.holder : none,
           .isHolderWaiting = isHolderWaiting,
           .holderStack = isHolderWaiting ? entryOf(sightings_, wait.holderSighting).stack : none,
           .heldFrom = wait.heldFrom});
}

void WaitReader::addSwitch(const Record &record) {
  using enum ThreadClock::State;
  const auto [process, id] = header_.threadOf(record);
  const uint64_t time = header_.timeOf(record);
  // The idle task is 0, and a thread that is gone is -1.
  if (int32_t(id) <= 0 || time == 0)
    return;
  const bool isOut = record.hasFlag(13);
  const ThreadClock::State state = !isOut ? Running : record.hasFlag(14) ? Preempted : Waiting;
  auto found = switched_.find(id);
  if (found == switched_.end()) {
    // A thread leaves its core once more after its exit.
    if (isOut && !samples_.contains(id))
      return;
    const uint64_t birth = isOut ? std::min(time, samples_[id].back().time) : time;
    found =
        switched_.emplace(id, SwitchedThread{log_.threads.size(), {birth, Running, true}}).first;
    log_.threads.push_back({.process = process, .id = id, .hasSwitches = true});
  }
  auto &[index, clock, stack] = found->second;
  if (clock.state() == Waiting)
    log_.threads[index].waits.push_back(
        {.sure = {clock.balance().time, time}, .stack = std::exchange(stack, none)});
  clock.switchTo(state, time);
}

void WaitReader::endThread(uint32_t id, uint64_t time, bool isLeft) {
  auto ended = switched_.extract(id);
  if (!ended)
    return;
  auto &[index, clock, stack] = ended.mapped();
  ThreadLog &thread = log_.threads[index];
  if (clock.state() == ThreadClock::State::Waiting)
    thread.waits.push_back({.sure = {clock.balance().time, time}, .stack = stack});
  clock.end(time);
  thread.balances = std::move(clock.balances);
  thread.isLeft = isLeft;
}

void WaitReader::finish(TimeSpan whole) {
  while (!switched_.empty())
    endThread(switched_.begin()->first, whole.end, /*isLeft=*/true);
  for (auto &[id, samples] : samples_)
    std::ranges::stable_sort(samples, {}, &LoggedSample::time);
  // From the last, since a later thread may have the id of an earlier one.
  for (ThreadLog &thread : llvm::reverse(log_.threads)) {
    thread.balances.resize(std::max<size_t>(1, thread.balances.size()));
    settle(thread.balances);
    thread.name = processes_.thread(thread.id).name;
    if (thread.name.empty())
      thread.name = processes_.thread(thread.process).name;
    std::vector<LoggedSample> &samples = samples_[thread.id];
    const auto own =
        std::ranges::lower_bound(samples, thread.life().begin, {}, &LoggedSample::time);
    thread.samples.assign(own, samples.end());
    samples.erase(own, samples.end());
  }
  if (header_.notes)
    for (const auto [start, end] : header_.notes->runs)
      log_.runs.push_back({start, end});
  if (log_.runs.empty())
    log_.runs = {whole};
}

} // namespace heatlens::perf
