#include "indexer/recording/formats/perf_script_line.h"

#include <llvm/ADT/StringExtras.h>

namespace heatlens::perf_script {
namespace {

using llvm::StringRef;

bool isNumber(StringRef word, StringRef extra = "") {
  return llvm::any_of(word, llvm::isDigit) &&
         llvm::all_of(word, [&](char next) { return llvm::isDigit(next) || extra.contains(next); });
}

std::optional<Header> headerWithId(StringRef name, StringRef id, StringRef rest) {
  Header header = {.name = name, .rest = rest};
  std::tie(header.process, header.thread) = id.contains('/') ? id.split('/') : std::pair(id, id);
  const auto take = [&](const auto &fits) {
    const auto [word, after] = llvm::getToken(header.rest);
    if (!fits(word))
      return StringRef();
    ++header.fields;
    header.rest = after;
    return word;
  };
  take([](StringRef cpu) { return cpu.starts_with("[") && isNumber(cpu, "[]-"); });
  const StringRef time =
      take([](StringRef seconds) { return seconds.ends_with(":") && isNumber(seconds, ".:"); });
  if (uint64_t period = 0;
      !take([](StringRef count) { return isNumber(count); }).getAsInteger(10, period))
    header.period = period;
  header.event = take([](StringRef event) {
                   return event.size() > 1 && event.ends_with(":") && !isNumber(event, ".:") &&
                          !event.starts_with("PERF_RECORD_");
                 }).rtrim(':');
  header.rest = header.rest.ltrim();
  const bool isRecord = header.rest.starts_with("PERF_RECORD_");
  header.fields += isRecord;
  return !header.event.empty() || isRecord || (!time.empty() && header.period)
             ? std::optional(header)
             : std::nullopt;
}

} // namespace

std::optional<Header> parseHeader(StringRef line) {
  constexpr size_t longestName = 64;
  const bool looksLikeOther = line.starts_with("#") || line.starts_with("\t");
  line = line.trim();
  // Each word is tried as the id, and the reading that explains the most is right.
  std::optional<Header> best;
  for (StringRef rest = line; !rest.empty() && line.size() - rest.size() <= longestName;) {
    const StringRef name = line.drop_back(rest.size());
    StringRef id;
    std::tie(id, rest) = llvm::getToken(rest);
    if (const std::optional<Header> header =
            isNumber(id, "/-") ? headerWithId(name, id, rest) : std::nullopt;
        header && (!best || header->fields > best->fields ||
                   (header->fields == best->fields && best->name.empty())))
      best = header;
  }
  return best && (!looksLikeOther || best->fields >= 2) ? best : std::nullopt;
}

std::optional<Frame> parseFrame(StringRef line) {
  auto [digits, rest] = llvm::getToken(line.rtrim());
  Frame frame;
  if (digits.getAsInteger(16, frame.address))
    return std::nullopt;
  size_t open = std::min(rest.rfind(" (/"), rest.rfind(" (["));
  if (const size_t last = rest.rfind(" (");
      open == StringRef::npos && last != StringRef::npos && !rest.substr(last + 1).contains(' '))
    open = last;
  if (open != StringRef::npos && rest.ends_with(")")) {
    frame.path = rest.drop_front(open + 2).drop_back();
    rest = rest.take_front(open);
  }
  frame.symbol = rest.trim();
  const auto [symbol, offset] = frame.symbol.rsplit("+0x");
  if (uint64_t value = 0; !offset.getAsInteger(16, value)) {
    frame.symbol = symbol;
    frame.offset = value;
  }
  if (frame.symbol == "[unknown]")
    frame.symbol = "";
  return frame;
}

std::optional<Mapping> parseMapping(StringRef record) {
  const auto [range, rest] = record.split(": [").second.split("]: ");
  Mapping mapping = {.path = rest.split(' ').second};
  if (!record.starts_with("PERF_RECORD_MMAP") ||
      range.split('(').first.getAsInteger(0, mapping.start) ||
      range.split('(').second.split(')').first.getAsInteger(0, mapping.size) ||
      range.split("@ ").second.split(' ').first.getAsInteger(0, mapping.offset))
    return std::nullopt;
  return mapping;
}

} // namespace heatlens::perf_script
