#include "lsp/features/features.h"

#include "lsp/workspace/frames.h"

namespace heatlens {

const LineHeat *lineAt(const Document &document, uint32_t line) {
  const Tracked<FileHeat> &heat = document.heat();
  if (!heat)
    return nullptr;
  const auto found = heat->lines.find(heat.lines->originalOf(line).value_or(0));
  return found == heat->lines.end() ? nullptr : &found->second;
}

const FunctionHeat *functionAt(const Document &document, uint32_t line) {
  const Tracked<FileHeat> &heat = document.heat();
  return heat ? heat->functionAt(heat.lines->originalNear(line)) : nullptr;
}

std::set<uint32_t> staleLines(const Document &document) {
  std::set<uint32_t> stale;
  if (const Tracked<FileHeat> &heat = document.heat())
    for (const auto &[number, line] : heat->lines)
      if (const auto replacement = heat.lines->replacementOf(number); replacement && line.count > 0)
        stale.insert(*replacement);
  return stale;
}

Json pinArgument(const Document &document, const Context &context) {
  return {{"folder", document.folder()->uri},
          {"frames", framesJson(*document.heat()->snapshot.index, context.frames)},
          {"whole", true}};
}

} // namespace heatlens
