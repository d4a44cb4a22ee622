#include "indexer/recording/stacks/frame_table.h"

#include "indexer/names/names.h"
#include "indexer/profile/limits.h"
#include "indexer/support/archive.h"

#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

void nameFrames(StackAddress &address, llvm::StringRef path) {
  if (address.frames.empty() && !address.isUnused) {
    for (const std::string &inlined :
         llvm::ArrayRef(address.inlinedHints).take_front(limits::inlineDepth))
      address.frames.push_back({inlined});
    address.frames.push_back({!address.hint.empty() ? address.hint
                              : path.starts_with("(")
                                  ? path.str()
                                  : text("({0})", llvm::sys::path::filename(path).trim("[]"))});
  }
  for (SourceFrame &frame : address.frames) {
    if (frame.function.empty())
      frame.function = "(unknown)";
    frame.function.resize(std::min<size_t>(frame.function.size(), limits::nameBytes));
  }
}

} // namespace

FrameTable::FrameTable(StackSet &set, IndexBuilder &builder) : set_(set), builder_(builder) {
  const std::vector<Range *> ranges = findRanges();
  nameNamesakes();
  auto next = ranges.begin();
  for (const StackAddress &address : set.addresses) {
    std::vector<StackFrame> &frames = frames_.emplace_back();
    for (const SourceFrame &frame : llvm::reverse(address.frames)) {
      Range &range = **next++;
      if (const std::string &name = range.uniqueName.empty() ? frame.function : range.uniqueName;
          name != range.name) {
        range.name = name;
        range.function = functionNamed(name);
      }
      frames.push_back({range.function, range.offsetOf(frame.file, frame.line), !frames.empty()});
    }
  }
}

std::string FrameTable::takeSites() {
  for (auto &[key, range] : ranges_) {
    if (range.definition.file == none)
      continue;
    if (!range.uniqueName.empty())
      range.definition.name = range.uniqueName;
    set_.files.definitions.push_back(std::move(range.definition));
  }
  return packed(set_.files);
}

uint32_t FrameTable::Range::offsetOf(uint32_t file, uint32_t line) {
  const uint32_t noLine = lineOffset(0, definition.line);
  if (file == none || line == 0 || taken.size() > 0xf000)
    return noLine;
  const auto [known, isNew] = offsets.try_emplace(
      {file, line}, file == definition.file ? lineOffset(line, definition.line) : 0xc000);
  if (isNew) {
    while (known->second == noLine || !taken.insert(known->second).second)
      known->second = (known->second + 0x8001) & 0xffff;
    definition.addSpot(known->second, file, line, /*isStray=*/hasExtent);
  }
  return known->second;
}

std::vector<FrameTable::Range *> FrameTable::findRanges() {
  std::vector<Range *> found;
  for (StackAddress &address : set_.addresses) {
    nameFrames(address, set_.recording.modules[address.module].path);
    for (const SourceFrame &frame : llvm::reverse(address.frames)) {
      Range &range = ranges_[{stemOf(frame.function), frame.functionFile,
                              frame.functionFile == none ? address.module : frame.functionLine}];
      // pprof may not say where a function starts.
      const uint32_t start = frame.functionLine ? frame.functionLine : frame.line;
      if (range.definition.name.empty() ||
          (start && (start < range.definition.line || !range.definition.line)))
        range.definition = {.name = frame.function,
                            .file = frame.functionFile,
                            .line = start,
                            .endLine = std::max(start, frame.endLine)};
      range.hasExtent = frame.endLine > 0;
      found.push_back(&range);
    }
  }
  return found;
}

void FrameTable::nameNamesakes() {
  size_t serial = 0;
  for (auto range = ranges_.begin(); range != ranges_.end() && std::next(range) != ranges_.end();
       ++range)
    if (const llvm::StringRef stem = std::get<0>(range->first);
        stem == std::get<0>(std::next(range)->first))
      for (Range *namesake : {&range->second, &std::next(range)->second})
        if (namesake->uniqueName.empty())
          namesake->uniqueName = text("{0}.__uniq.{1}", stem, ++serial);
}

FunctionId FrameTable::functionNamed(const std::string &name) {
  const auto [known, isNew] = ids_.try_emplace(name);
  if (isNew) {
    std::vector<FunctionId> ids;
    builder_.addFunctions(FunctionTable::Name{known->first, guidOf(name)}, ids);
    known->second = ids.front();
    names_[known->second] = &known->first;
  }
  return known->second;
}

} // namespace heatlens
