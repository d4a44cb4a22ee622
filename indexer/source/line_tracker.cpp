#include "indexer/source/line_tracker.h"

#include "indexer/support/files.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace heatlens {
namespace {

using Pair = std::pair<uint32_t, uint32_t>;

/// The longest run of `pairs` whose second members rise too.
std::vector<Pair> longestRising(llvm::ArrayRef<Pair> pairs) {
  std::vector<size_t> tails;
  std::vector<size_t> previous(pairs.size());
  for (size_t at = 0; at < pairs.size(); ++at) {
    const auto tail = std::ranges::lower_bound(tails, pairs[at].second, {},
                                               [&](size_t other) { return pairs[other].second; });
    previous[at] = tail == tails.begin() ? at : *std::prev(tail);
    (tail == tails.end() ? tails.emplace_back() : *tail) = at;
  }
  std::vector<Pair> run(tails.size());
  for (size_t left = run.size(), at = left ? tails.back() : 0; left > 0; at = previous[at])
    run[--left] = pairs[at];
  return run;
}

} // namespace

LineKey keyOfLine(llvm::StringRef line) {
  // StringRef::trim() builds a table for each call.
  while (!line.empty() && llvm::isSpace(line.front()))
    line = line.drop_front();
  while (!line.empty() && llvm::isSpace(line.back()))
    line = line.drop_back();
  if (llvm::isASCII(line))
    return llvm::xxh3_64bits(line);
  std::string ascii = line.str();
  std::erase_if(ascii, [](char byte) { return !llvm::isASCII(byte); });
  return llvm::xxh3_64bits(ascii);
}

std::vector<LineKey> keysOfLines(llvm::StringRef content) {
  std::vector<LineKey> keys;
  llvm::append_range(keys, llvm::map_range(splitLines(content), keyOfLine));
  return keys;
}

LineTracker::LineTracker(std::vector<LineKey> original, std::vector<LineKey> current)
    : original_(std::move(original)), current_(std::move(current)), originals_(current_.size()) {
  resolve();
}

void LineTracker::replace(uint32_t first, uint32_t removed, llvm::ArrayRef<LineKey> inserted) {
  const auto keys = current_.begin() + first - 1;
  current_.insert(current_.erase(keys, keys + removed), inserted.begin(), inserted.end());
  const auto originals = originals_.begin() + first - 1;
  originals_.insert(originals_.erase(originals, originals + removed), inserted.size(), 0);
  isResolved_ = false;
  places_ = nullptr;
  changesUpTo_.clear();
}

std::optional<uint32_t> LineTracker::currentOf(uint32_t original) {
  resolve();
  const uint32_t line = original - 1 < currents_.size() ? currents_[original - 1] : 0;
  return line ? std::optional(line) : std::nullopt;
}

std::optional<uint32_t> LineTracker::originalOf(uint32_t current) {
  resolve();
  const uint32_t line = current - 1 < originals_.size()
                            ? std::max(originals_[current - 1], movedFrom_[current - 1])
                            : 0;
  return line ? std::optional(line) : std::nullopt;
}

std::optional<uint32_t> LineTracker::replacementOf(uint32_t original) {
  resolve();
  const uint32_t line = original - 1 < replacements_.size() ? replacements_[original - 1] : 0;
  return line ? std::optional(line) : std::nullopt;
}

bool LineTracker::isUnchanged(uint32_t first, uint32_t last) {
  last = std::min<size_t>(last, original_.size());
  if (first == 0 || first > last)
    return true;
  if (changesUpTo_.empty())
    countChanges();
  return currentOf(first) && changesUpTo_[last - 1] == changesUpTo_[first - 1];
}

// Blank lines come and go without changing the code.
void LineTracker::countChanges() {
  resolve();
  const LineKey blank = keyOfLine("");
  const auto isBlank = [&](LineKey key) { return key == blank; };
  uint32_t changes = 0;
  uint32_t previous = 0;
  for (const auto &[key, line] : llvm::zip(original_, currents_)) {
    if (!isBlank(key)) {
      const bool followsPrevious =
          line > previous &&
          llvm::all_of(llvm::ArrayRef(current_).slice(previous, line - previous - 1), isBlank);
      changes += !followsPrevious;
      previous = line ? line : previous;
    }
    changesUpTo_.push_back(changes);
  }
}

uint32_t LineTracker::placeOf(uint32_t original) {
  resolve();
  for (size_t at = std::min<size_t>(original, currents_.size()); at > 0; --at)
    if (const uint32_t line = std::max(currents_[at - 1], replacements_[at - 1]))
      return line;
  return 1;
}

std::shared_ptr<const std::vector<uint32_t>> LineTracker::places() {
  if (places_)
    return places_;
  resolve();
  std::vector<uint32_t> lines(currents_.size());
  for (uint32_t at = 0, last = 1; at < lines.size(); ++at) {
    const uint32_t line = std::max(currents_[at], replacements_[at]);
    lines[at] = last = line ? line : last;
  }
  return places_ = std::make_shared<const std::vector<uint32_t>>(std::move(lines));
}

uint32_t LineTracker::originalNear(uint32_t current) {
  for (current = std::min<size_t>(current, current_.size()); current > 0; --current)
    if (const auto original = originalOf(current))
      return *original;
  return 1;
}

// Lines that no edit touched stay as they are. Only the gaps between them are compared, which is
// how an edit that was undone gets its counts back.
void LineTracker::resolve() {
  if (std::exchange(isResolved_, true))
    return;
  forEachGap([&](Span original, Span current) { match(original, current, 0); });
  currents_.assign(original_.size(), 0);
  for (uint32_t at = 0; at < originals_.size(); ++at)
    if (originals_[at])
      currents_[originals_[at] - 1] = at + 1;
  matchMoved();
  findReplacements();
}

void LineTracker::forEachGap(llvm::function_ref<void(Span, Span)> visit) {
  Span original = {0, 0};
  for (Span current = {0, 0}; current.end <= current_.size(); ++current.end) {
    const bool isLast = current.end == current_.size();
    if (!isLast && !originals_[current.end])
      continue;
    original.end = isLast ? original_.size() : originals_[current.end] - 1;
    if (!original.empty() || !current.empty())
      visit(original, current);
    original.begin = original.end + 1;
    current.begin = current.end + 1;
  }
}

// A line has moved if it is the only one of its text that went, and the only one that came. A
// common line such as "break;" must also have stayed close, or have moved with its neighbours.
void LineTracker::matchMoved() {
  struct Move {
    uint32_t gone = 0;
    uint32_t come = 0;
    uint32_t inOriginal = 0;
    uint32_t from = 0;
    uint32_t to = 0;
    /// Where it would be, had it stayed.
    uint32_t home = 0;
  };
  boost::unordered_flat_map<LineKey, Move> moves;
  forEachGap([&](Span original, Span current) {
    for (uint32_t at = original.begin; at < original.end; ++at) {
      Move &move = moves[original_[at]];
      ++move.gone;
      move.from = at;
      move.home = current.begin;
    }
    for (uint32_t at = current.begin; at < current.end; ++at) {
      Move &move = moves[current_[at]];
      ++move.come;
      move.to = at;
    }
  });
  movedFrom_.assign(current_.size(), 0);
  boost::unordered::erase_if(
      moves, [](const auto &entry) { return entry.second.gone != 1 || entry.second.come != 1; });
  if (moves.empty())
    return;
  for (const LineKey key : original_)
    if (const auto move = moves.find(key); move != moves.end())
      ++move->second.inOriginal;

  constexpr int64_t close = 16;
  for (const LineKey key : original_)
    if (const auto found = moves.find(key); found != moves.end())
      if (const Move &move = found->second;
          move.inOriginal == 1 || std::abs(int64_t(move.to) - move.home) <= close)
        pairMoved(move.from, move.to);
}

/// Takes along the lines on either side that read the same. Its arguments start at 0.
void LineTracker::pairMoved(uint32_t original, uint32_t current) {
  const auto pair = [&](uint32_t from, uint32_t to) {
    if (from >= original_.size() || to >= current_.size() || original_[from] != current_[to] ||
        currents_[from] || originals_[to] || movedFrom_[to])
      return false;
    currents_[from] = to + 1;
    movedFrom_[to] = from + 1;
    return true;
  };
  uint32_t after = 0;
  while (pair(original + after, current + after))
    ++after;
  for (uint32_t before = 1; after > 0 && pair(original - before, current - before);)
    ++before;
}

void LineTracker::findReplacements() {
  replacements_.assign(original_.size(), 0);
  forEachGap([&](Span original, Span current) {
    for (uint32_t last = 0; !original.empty(); ++original.begin) {
      if (currents_[original.begin])
        continue;
      while (!current.empty() && movedFrom_[current.begin])
        ++current.begin;
      replacements_[original.begin] = last = current.empty() ? last : ++current.begin;
    }
  });
}

// Patience diff. It anchors on lines that occur once, so a common line such as "break;" only
// matches next to one that is sure. The shortest diff would pair such lines wherever it can.
void LineTracker::match(Span original, Span current, int depth) {
  while (!original.empty() && !current.empty() &&
         original_[original.begin] == current_[current.begin])
    originals_[current.begin++] = ++original.begin;
  while (!original.empty() && !current.empty() &&
         original_[original.end - 1] == current_[current.end - 1])
    originals_[--current.end] = original.end--;
  constexpr int deepest = 16;
  if (original.empty() || current.empty() || depth == deepest)
    return;
  struct Occurrences {
    uint32_t inOriginal = 0;
    uint32_t inCurrent = 0;
    uint32_t position = 0;
  };
  boost::unordered_flat_map<LineKey, Occurrences> lines;
  for (uint32_t at = original.begin; at < original.end; ++at) {
    Occurrences &line = lines[original_[at]];
    ++line.inOriginal;
    line.position = at;
  }
  for (uint32_t at = current.begin; at < current.end; ++at)
    ++lines[current_[at]].inCurrent;
  std::vector<Pair> unique;
  for (uint32_t at = current.begin; at < current.end; ++at)
    if (const Occurrences &line = lines[current_[at]]; line.inOriginal == 1 && line.inCurrent == 1)
      unique.emplace_back(at, line.position);
  if (unique.empty())
    return;
  for (const auto &[inCurrent, inOriginal] : longestRising(unique)) {
    match({original.begin, inOriginal}, {current.begin, inCurrent}, depth + 1);
    originals_[inCurrent] = original.begin = inOriginal + 1;
    current.begin = inCurrent + 1;
  }
  match(original, current, depth + 1);
}

} // namespace heatlens
