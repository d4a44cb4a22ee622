#include "providers/wording.h"

#include "indexer/profile/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace heatlens {
namespace {

constexpr size_t stepWidth = 28;
constexpr size_t lastFramesShown = 3;

std::string scaled(double value, llvm::ArrayRef<const char *> units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit)
    value /= 1000;
  return (unit == 0 || value >= 99.95 ? text("{0:F0}", value) : text("{0:F1}", value)) +
         units[unit];
}

} // namespace

std::string exactCount(uint64_t count) { return text("{0:N}", count); }

std::string shortCount(uint64_t count) { return scaled(count, {"", "k", "M", "G", "T", "P", "E"}); }

std::string countLabel(uint64_t count, bool isTime) {
  return isTime && count ? scaled(count, {" ns", " us", " ms", " s"}) : shortCount(count);
}

std::string fullLabel(uint64_t count, const ProfileInfo &info) {
  return info.has(ProfileInfo::Time)    ? countLabel(count, true)
         : info.has(ProfileInfo::Bytes) ? byteSize(count)
                                        : exactCount(count);
}

std::string percent(double share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : text("{0:F1}%", share * 100);
}

std::string plural(uint64_t count, llvm::StringRef noun) {
  return text("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string byteSize(uint64_t bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); }

std::string printable(llvm::StringRef text) {
  if (llvm::all_of(text, llvm::isPrint))
    return text.str();
  const std::string valid = llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::string result;
  for (size_t at = 0; at < valid.size(); ++at) {
    const uint8_t byte = valid[at];
    const bool isHighControl = byte == 0xc2 && uint8_t(valid[at + 1]) < 0xa0;
    at += isHighControl;
    if (isHighControl || byte == 0x7f || (byte < ' ' && byte != '\t'))
      result += "�";
    else
      result += char(byte);
  }
  return result;
}

std::string displayName(const ProfileIndex &index, FunctionId function) {
  return printable(displayNameOf(index.knownName(function)));
}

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

std::string shortName(llvm::StringRef displayName, size_t width) {
  while (displayName.size() > width && displayName.contains("::") &&
         displayName.split("::").second != "lambda")
    displayName = displayName.split("::").second;
  if (displayName.size() <= width + 8)
    return displayName.str();
  size_t end = width;
  while (end > 0 && (uint8_t(displayName[end]) & 0xc0) == 0x80)
    --end;
  return displayName.take_front(end).str() + "…";
}

std::string describe(const ContextTally &contexts) {
  std::string result =
      text("{0}, depth {1}", plural(contexts.size(), "context"), contexts.minDepth());
  if (contexts.maxDepth() > contexts.minDepth())
    result += text("–{0}", contexts.maxDepth());
  return result;
}

std::vector<Step> abbreviate(const ProfileIndex &index, llvm::ArrayRef<Context> contexts,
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

  std::vector<Step> steps;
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

std::string joinSteps(llvm::ArrayRef<Step> steps) {
  return llvm::join(llvm::map_range(steps, [](const Step &step) { return step.label; }), " › ");
}

} // namespace heatlens
