#include "indexer/recording/formats/folded_stacks.h"

#include "indexer/profile/limits.h"
#include "indexer/recording/formats/text_lines.h"

namespace heatlens {
namespace {

using llvm::StringRef;

struct Line {
  StringRef stack;
  uint64_t count = 0;
};

std::optional<Line> parseLine(StringRef line) {
  const size_t space = line.rtrim().find_last_of(" \t");
  Line parsed = {line.take_front(space).rtrim()};
  if (space == StringRef::npos || parsed.stack.empty() ||
      line.drop_front(space).trim().getAsInteger(10, parsed.count))
    return std::nullopt;
  return parsed;
}

/// Tools mark a frame of the kernel with _[k], a compiled one with _[j], an inlined one with _[i].
StackAddress addressOf(StringRef frame, StackSet &set) {
  frame.consume_back("_[i]");
  const StringRef module = frame.consume_back("_[k]")   ? StackSet::kernel
                           : frame.consume_back("_[j]") ? StackSet::jit
                                                        : StackSet::unknown;
  return {.module = set.moduleAt(module), .frames = {{frame.str()}}};
}

} // namespace

bool looksLikeFoldedStacks(StringRef start) {
  constexpr size_t checkedLines = 20;
  // The last line may be cut.
  const StringRef whole = start.contains('\n') ? start.rsplit('\n').first : start;
  size_t lines = 0;
  for (const StringRef line : splitLines(whole)) {
    if (line.trim().empty() || line.starts_with("#"))
      continue;
    if (!parseLine(line) || line.contains('\0') || llvm::isSpace(line.front()))
      return false;
    if (++lines == checkedLines)
      break;
  }
  return lines > 0 && (start.contains(';') || !start.contains(':'));
}

void readFoldedStacks(const InputFile &file, const RecordingOptions &options, StackSet &set,
                      const Progress &progress) {
  if (!(options.process + options.thread).empty() ||
      (!options.event.empty() && options.event != "samples"))
    fail("{0}: folded stacks do not tell events, processes or threads apart", file.name());
  set.metric = Metric::named(Metric::Kind::Weight, "samples");
  set.recording.events = {set.metric.name};
  llvm::StringMap<uint32_t> known;
  forEachLine(file, progress, [&](StringRef text, uint64_t number) {
    if (text.trim().empty() || text.starts_with("#"))
      return;
    const std::optional<Line> line = parseLine(text);
    if (!line)
      fail("{0}:{1}: expected a folded stack and a whole number, as in 'main;draw 70'", file.name(),
           number);
    if (const std::optional<Line> other = parseLine(line->stack); other && set.samples == 0)
      fail("{0}:{1}: these folded stacks have two counts; a difference of profiles cannot be shown",
           file.name(), number);
    std::vector<uint32_t> stack;
    for (const StringRef frame : llvm::split(line->stack, ';')) {
      const auto [entry, isNew] = known.try_emplace(frame, set.addresses.size());
      if (isNew)
        set.addresses.push_back(addressOf(frame, set));
      stack.push_back(entry->second);
    }
    std::ranges::reverse(stack);
    stack.resize(std::min<size_t>(stack.size(), limits::contextDepth));
    if (line->count > 0)
      addCount(set.stacks[stack], line->count);
    addCount(set.samples, line->count);
  });
  set.recording.problems.push_back(Problem::info(Problem::Code::FoldedHasNoLines));
  if (set.samples == 0)
    fail("{0}: these folded stacks have no samples", file.name());
}

} // namespace heatlens
