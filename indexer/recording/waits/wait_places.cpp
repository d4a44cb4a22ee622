#include "indexer/recording/waits/wait_places.h"

#include "indexer/recording/waits/wait_kinds.h"
#include "indexer/support/own_code.h"

#include <llvm/Support/Path.h>

namespace heatlens {

WaitPlaces::WaitPlaces(const WaitLog &log, const StackSet &set) : log_(log), set_(set) {
  for (const SourceFile &file : set.files.files)
    areFilesOwn_.push_back(OwnCode().contains(file.path));
  for (const RecordedModule &module : set.recording.modules)
    areModulesOwn_.push_back(
        module.path.starts_with('/') && !isRuntimeLibrary(module) &&
        (!isSystemFile(module.path) || !llvm::StringRef(module.path).contains(".so")));
  for (const ThreadLog &thread : log.threads) {
    entries_[&thread] = findEntry(thread);
    noteHabits(thread);
  }
}

bool WaitPlaces::isOwn(const StackAddress &address, const SourceFrame &frame) const {
  return areModulesOwn_[address.module] && frame.function != "_start" &&
         (frame.functionFile == none || areFilesOwn_[frame.functionFile]);
}

const WaitPlaces::Place &WaitPlaces::placeOf(uint32_t stack) {
  const auto [known, isNew] = places_.try_emplace(stack);
  Place &place = known->second;
  if (!isNew || stack == none)
    return place;
  for (const uint32_t id : log_.stacks[stack]) {
    const StackAddress &address = set_.addresses[id];
    const llvm::StringRef module = set_.recording.modules[address.module].path;
    if (address.frames.empty() && areModulesOwn_[address.module]) {
      place.hash = llvm::hash_combine(place.hash, id);
      ++place.ownFrames;
    } else if (address.frames.empty() && place.ownFrames == 0) {
      place.innerNames.push_back(address.hint.empty() ? llvm::sys::path::filename(module)
                                                      : llvm::StringRef(address.hint));
    }
    for (const SourceFrame &frame : address.frames)
      if (isOwn(address, frame)) {
        place.hash = llvm::hash_combine(place.hash, frame.function, frame.line);
        place.entry = frame.function;
        ++place.ownFrames;
      } else if (place.ownFrames == 0) {
        place.innerNames.emplace_back(frame.function);
      }
  }
  return place;
}

// By a vote, since a few stacks are cut short, or are from before main().
std::string WaitPlaces::findEntry(const ThreadLog &thread) {
  constexpr size_t mostVotes = 20;
  std::map<llvm::StringRef, size_t> votes;
  const auto poll = [&](const auto &entries) {
    for (size_t at = 0; at < entries.size(); at += 1 + entries.size() / mostVotes)
      ++votes[placeOf(entries[at].stack).entry];
  };
  poll(thread.samples);
  poll(thread.waits);
  votes.erase("");
  const auto winner = std::ranges::max_element(votes, llvm::less_second());
  return winner == votes.end() ? "" : winner->first.str();
}

void WaitPlaces::noteHabits(const ThreadLog &thread) {
  const SeenWait *lastForWork = nullptr;
  uint64_t unjoined = thread.life().length();
  for (const SeenWait &wait : thread.waits) {
    const WaitKind kind = kindOf(wait);
    if (kind == WaitKind::Condition || kind == WaitKind::Poll || kind == WaitKind::Sleep)
      lastForWork = &wait;
    if (kind == WaitKind::Join)
      unjoined -= std::min(unjoined, wait.sure.length());
    if (kind == WaitKind::Lock && wait.holderStack != none)
      holdingPlaces_.insert(placeOf(wait.holderStack).hash);
    uint64_t &longest = longest_[{&thread, placeOf(wait.stack).hash}];
    longest = std::max(longest, wait.sure.length());
  }
  if (lastForWork)
    lastPlaces_.insert(placeOf(lastForWork->stack).hash);
  processTimes_[thread.process] += unjoined;
  groupTimes_[{thread.process, entryOf(thread)}] += unjoined;
  if (thread.isInServer)
    servers_.insert(thread.process);
  if (thread.isInClient)
    clients_.insert(thread.process);
}

bool WaitPlaces::isAlone(const ThreadLog &thread, WaitKind kind) {
  const uint64_t life = thread.life().length();
  // Threads of one kind signal each other's conditions, but their input comes from outside.
  const uint64_t own =
      kind == WaitKind::Condition ? life : groupTimes_[{thread.process, entryOf(thread)}];
  return processTimes_[thread.process] < own + life / 2;
}

WaitKind WaitPlaces::kindOf(const SeenWait &wait) {
  const auto [known, isNew] = kinds_.try_emplace({wait.stack, wait.kind});
  if (isNew)
    known->second = kindOfWait(wait.kind, placeOf(wait.stack).innerNames);
  return known->second;
}

bool WaitPlaces::isIdle(const ThreadLog &thread, const SeenWait &wait) {
  if (wait.stack == none)
    return false;
  const Place &place = placeOf(wait.stack);
  const auto life = double(std::max<uint64_t>(1, thread.life().length()));
  return heatlens::isIdle({.kind = kindOf(wait),
                           .isFirstThread = thread.id == thread.process,
                           .isAlone = isAlone(thread, kindOf(wait)),
                           .isInServer = servers_.contains(thread.process),
                           .isInClient = clients_.contains(thread.process),
                           .ownFrames = place.ownFrames,
                           .isLastPlace = lastPlaces_.contains(place.hash),
                           .isLeft = thread.isLeft,
                           .longest = double(longest_[{&thread, place.hash}]) / life,
                           .busy = double(thread.balances.back().running) / life,
                           .holdsOthersUp = holdingPlaces_.contains(place.hash)});
}

std::vector<uint32_t> WaitPlaces::ownPartOf(uint32_t stack) const {
  // The user may yet call some of that code a library's.
  constexpr size_t keptAddresses = 3;
  const llvm::ArrayRef<uint32_t> all = log_.stacks[stack];
  const llvm::ArrayRef<uint32_t> own = all.drop_until([&](uint32_t id) {
    const StackAddress &address = set_.addresses[id];
    return llvm::any_of(address.frames,
                        [&](const SourceFrame &frame) { return isOwn(address, frame); });
  });
  std::vector<uint32_t> part = (own.empty() ? all : own).take_front(keptAddresses);
  if (const uint32_t previous = set_.addresses[part.front()].previous; previous != none)
    part.front() = previous;
  return part;
}

} // namespace heatlens
