#include "providers/hotness/waits.h"

#include "indexer/source/compile_commands.h"
#include "providers/hotness/cost.h"

namespace heatlens {
namespace {

/// Instances of a template share their lines.
std::tuple<std::string, uint32_t, FunctionId> keyOf(const WaitPlace &place) {
  if (place.line)
    return {place.line->file->path, place.line->line, none};
  return {"", 0, place.function};
}

void addTime(const TimeAtPlace &more, std::vector<TimeAtPlace> &list) {
  const auto same = llvm::find_if(list, [&](const TimeAtPlace &entry) {
    return entry.isWaiting == more.isWaiting && keyOf(entry.place) == keyOf(more.place);
  });
  if (same == list.end())
    list.push_back(more);
  else
    same->time += more.time;
}

/// Wrappers of locks and conditions are mostly in headers, and often wrap each other.
const WaitPlace &callerAmong(llvm::ArrayRef<WaitPlace> callers) {
  const auto *inSource = llvm::find_if(
      callers, [](const WaitPlace &caller) { return !isCHeader(caller.line->file->path); });
  return inSource == callers.end() ? callers.front() : *inSource;
}

} // namespace

// A re-aggregation has the functions of its profile, and nothing of the recording.
WaitLines::WaitLines(const Snapshot &snapshot, const Progress &progress)
    : snapshot_(snapshot), waiting_(snapshot.sources->index()->recording().waiting),
      progress_(progress),
      ownership_(std::make_unique<Ownership>(snapshot, snapshot.sources->mainMap(progress))) {}

WaitLines::~WaitLines() = default;

const WaitPlace &WaitLines::locate(RecordedStack::Frame frame) {
  const auto [known, isNew] = places_.try_emplace({frame.function, frame.offset});
  if (isNew)
    known->second = {frame.function, frame.offset,
                     snapshot_.sources->locate(frame.function, frame.offset, progress_)};
  return known->second;
}

std::vector<WaitPlace> WaitLines::ownPlacesOf(uint32_t stack) {
  std::vector<WaitPlace> places;
  if (stack < waiting_.stacks.size())
    for (const RecordedStack::Frame &frame : llvm::reverse(waiting_.stacks[stack].frames))
      if (ownership_->of(frame.function) == Ownership::Owner::Project && locate(frame).line)
        places.push_back(locate(frame));
  return places;
}

WaitPlace WaitLines::placeOf(uint32_t stack) {
  if (const std::vector<WaitPlace> own = ownPlacesOf(stack); !own.empty())
    return own.front();
  if (stack >= waiting_.stacks.size() || waiting_.stacks[stack].frames.empty())
    return {};
  return {waiting_.stacks[stack].frames.back().function};
}

bool WaitLines::isAllowed(uint32_t stack) const {
  if (stack >= waiting_.stacks.size())
    return snapshot_.pin.steps.empty();
  std::vector<Frame> frames;
  for (const auto [function, offset] : waiting_.stacks[stack].frames)
    frames.push_back({function, {offset}});
  return snapshot_.pin.firstAllowed(frames).has_value();
}

std::vector<LineWait> WaitLines::all() {
  std::map<std::tuple<decltype(keyOf({})), WaitKind, bool>, LineWait> lines;
  for (const RecordedWait &wait : waiting_.waits) {
    progress_.stopIfCancelled();
    if (!isAllowed(wait.stack))
      continue;
    const WaitPlace place = placeOf(wait.stack);
    LineWait &line = lines
                         .try_emplace({keyOf(place), wait.kind, wait.isIdle},
                                      LineWait{place, wait.kind, 0, wait.isIdle})
                         .first->second;
    line.time += wait.time;
    if (!wait.lock.empty())
      line.locks.insert(wait.lock);
    for (const RecordedHolder &holder : wait.holders)
      addTime({placeOf(holder.stack), holder.time, holder.isWaiting}, line.holders);
    if (const std::vector<WaitPlace> own = ownPlacesOf(wait.stack); own.size() > 1)
      addTime({callerAmong(llvm::ArrayRef(own).drop_front()), wait.time}, line.callers);
  }
  std::vector<LineWait> sorted;
  for (auto &[key, line] : lines) {
    for (std::vector<TimeAtPlace> *list : {&line.holders, &line.callers})
      std::ranges::stable_sort(*list, std::greater(), [](const TimeAtPlace &entry) {
        return std::pair(entry.place.function != none, entry.time);
      });
    sorted.push_back(std::move(line));
  }
  std::ranges::stable_sort(sorted, std::greater(), &LineWait::time);
  return sorted;
}

std::map<uint32_t, uint64_t> WaitLines::inCallsOf(const std::string &path) {
  std::map<uint32_t, uint64_t> times;
  for (const RecordedWait &wait : waiting_.waits) {
    const std::vector<WaitPlace> own = ownPlacesOf(wait.stack);
    if (wait.isIdle || own.empty() || !isAllowed(wait.stack))
      continue;
    std::set<uint32_t> lines;
    for (const WaitPlace &caller : llvm::drop_begin(own))
      if (caller.line->file->path == path && keyOf(caller) != keyOf(own.front()))
        lines.insert(caller.line->line);
    for (const uint32_t line : lines)
      times[line] += wait.time;
  }
  return times;
}

bool isNotableWait(uint64_t time, const Waiting &waiting) {
  // A shorter one rests on a look or two.
  constexpr uint64_t leastTime = 5'000'000;
  constexpr double leastShare = 0.005;
  return time >= leastTime && double(time) >= leastShare * double(waiting.to - waiting.from);
}

} // namespace heatlens
