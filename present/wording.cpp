#include "present/wording.h"

#include "indexer/names/names.h"

#include <llvm/ADT/StringExtras.h>

namespace heatlens {
namespace {

constexpr size_t stepWidth = 28;
constexpr size_t lastFramesShown = 3;

} // namespace

std::vector<std::string> distinctNames(const ProfileIndex &index,
                                       llvm::ArrayRef<FunctionId> functions) {
  constexpr size_t detailBytes = 60;
  std::vector<std::string> names;
  std::map<std::string, std::map<std::string, size_t>> alike;
  for (const auto &[position, function] : llvm::enumerate(functions))
    alike[names.emplace_back(displayName(index, function))].try_emplace(
        signatureOf(index.knownName(function)), position);
  for (const auto &[name, signatures] : alike) {
    const llvm::StringRef first = signatures.begin()->first;
    const size_t shared =
        std::ranges::mismatch(first, signatures.rbegin()->first).in1 - first.begin();
    const size_t start = first.take_front(shared).find_last_of(" <(:") + 1;
    for (const auto &[signature, position] : signatures)
      if (signatures.size() > 1)
        names[position] += text("  […{0}{1}]", printable(signature.substr(start, detailBytes)),
                                signature.size() > start + detailBytes ? "…" : "");
  }
  return names;
}

std::vector<std::string> shorterNames(const std::string &displayName) {
  std::vector<std::string> names;
  for (const size_t width : {56, 28, 20, 8})
    if (std::string name = shortName(displayName, width);
        name != (names.empty() ? displayName : names.back()))
      names.push_back(std::move(name));
  return names;
}

std::string describe(const ContextTally &contexts) {
  std::string result =
      text("{0}, depth {1}", plural(contexts.size(), "context"), contexts.minDepth());
  if (contexts.maxDepth() > contexts.minDepth())
    result += text("–{0}", contexts.maxDepth());
  return result;
}

std::vector<ShownStep> abbreviate(const ProfileIndex &index, llvm::ArrayRef<Context> contexts,
                                  size_t which) {
  const std::vector<Frame> &frames = contexts[which].frames;
  // For each frame that is shown, whether only its call site tells it from another context's.
  std::map<size_t, bool> shown;
  for (size_t position = frames.size() - std::min(frames.size(), lastFramesShown);
       position < frames.size(); ++position)
    shown[position] = false;
  for (const Context &other : contexts) {
    const auto [mine, theirs] = std::mismatch(frames.rbegin() + 1, frames.rend(),
                                              other.frames.rbegin() + 1, other.frames.rend());
    if (mine != frames.rend())
      shown[frames.rend() - mine - 1] |=
          theirs != other.frames.rend() && mine->function == theirs->function;
  }

  std::vector<ShownStep> steps;
  size_t next = 0;
  for (const auto &[position, needsSite] : shown) {
    if (position > std::exchange(next, position + 1))
      steps.push_back({std::nullopt, "…"});
    const Frame &frame = frames[position];
    std::string label = shortName(displayName(index, frame.function), stepWidth);
    if (needsSite)
      label += text("{0}{1}", index.info().has(ProfileInfo::ProbeBased) ? "#" : "+",
                    frame.callSite.offset);
    if (needsSite && frame.callSite.discriminator)
      label += text(".{0}", frame.callSite.discriminator);
    steps.push_back({position, std::move(label)});
  }
  return steps;
}

std::string summarize(const ProfileIndex &index, const ContextTally &tally,
                      llvm::ArrayRef<Context> contexts, size_t which) {
  return text("{0} {1} (depth {2})", percent(tally.shareOf(contexts[which])),
              joinSteps(abbreviate(index, contexts, which)), contexts[which].frames.size());
}

std::string joinSteps(llvm::ArrayRef<ShownStep> steps) {
  return llvm::join(llvm::map_range(steps, [](const ShownStep &step) { return step.label; }),
                    " › ");
}

} // namespace heatlens
