#include "lsp/workspace/text.h"

#include "indexer/support/files.h"
#include "lsp/client/protocol.h"

#include <llvm/Support/ConvertUTF.h>

namespace heatlens {
namespace {

/// The bytes and the code units of the longest start of `line` that has at most `units` of those.
std::pair<size_t, size_t> measure(llvm::StringRef line, uint64_t units, Encoding encoding) {
  std::pair<size_t, size_t> start;
  while (start.first < line.size()) {
    const size_t bytes = llvm::getNumBytesForUTF8(line[start.first]);
    const size_t width = encoding == Encoding::Utf8 ? bytes : bytes == 4 ? 2 : 1;
    if (start.second + width > units)
      break;
    start = {std::min(start.first + bytes, line.size()), start.second + width};
  }
  return start;
}

bool isPartOfWord(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

template <typename Entry, typename Range>
void splice(std::vector<Entry> &entries, size_t first, size_t removed, const Range &inserted) {
  const size_t kept = std::min<size_t>(removed, inserted.size());
  const auto end = std::copy_n(inserted.begin(), kept, entries.begin() + first);
  entries.insert(entries.erase(end, end + (removed - kept)), inserted.begin() + kept,
                 inserted.end());
}

} // namespace

void Text::assign(llvm::StringRef content) { replaceLines(1, lineCount(), splitLines(content)); }

void Text::apply(const Json &change, Encoding encoding) {
  const auto &inserted = change.at("text").get_ref<const std::string &>();
  if (!change.contains("range") || change["range"].is_null())
    return assign(inserted);
  const Place start = placeOf(change["range"].at("start"), encoding);
  const Place end = std::max(start, placeOf(change["range"].at("end"), encoding));
  const std::string joined = line(start.line).take_front(start.byte).str() + inserted +
                             line(end.line).drop_front(end.byte).str();
  const std::vector<llvm::StringRef> lines = splitLines(joined);
  // Whole lines that come or go before a line leave it the same line, even if they read like it.
  const bool keepsLast = end.byte == 0 && lines.back() == line(end.line);
  replaceLines(start.line, end.line - start.line + !keepsLast,
               llvm::ArrayRef(lines).drop_back(keepsLast));
}

llvm::StringRef Text::line(uint32_t number) const {
  return number - 1 < lines_.size() ? llvm::StringRef(lines_[number - 1]) : "";
}

Json Text::endOfLine(uint32_t number, Encoding encoding) const {
  return positionJson(number, measure(line(number), UINT32_MAX, encoding).second);
}

Json Text::rangeOfWord(uint32_t number, llvm::StringRef word, uint32_t column,
                       Encoding encoding) const {
  const llvm::StringRef content = line(number);
  size_t start = std::min(column ? column - 1 : content.find_first_not_of(" \t"), content.size());
  for (size_t at = 0; !word.empty() && (at = content.find(word, at)) != llvm::StringRef::npos; ++at)
    if ((at == 0 || !isPartOfWord(content[at - 1])) &&
        content.drop_front(at).take_while(isPartOfWord) == word) {
      start = at;
      break;
    }
  const size_t end =
      start + std::max<size_t>(1, content.drop_front(start).take_while(isPartOfWord).size());
  const auto position = [&](size_t byte) {
    return positionJson(number, measure(content.take_front(byte), UINT32_MAX, encoding).second);
  };
  return {{"start", position(start)}, {"end", position(end)}};
}

llvm::StringRef Text::wordAt(const Json &position, Encoding encoding) const {

  const Place place = placeOf(position, encoding);
  const llvm::StringRef content = line(place.line);
  size_t start = place.byte;
  while (start > 0 && isPartOfWord(content[start - 1]))
    --start;
  return content.drop_front(start).take_while(isPartOfWord);
}

std::shared_ptr<LineTracker> Text::track(std::vector<LineKey> original) {
  std::erase_if(trackers_, [](const auto &tracker) { return tracker.expired(); });
  auto tracker = std::make_shared<LineTracker>(std::move(original), keys_);
  trackers_.push_back(tracker);
  return tracker;
}

Text::Place Text::placeOf(const Json &position, Encoding encoding) const {
  const uint32_t number = uint32_t(lineOf(position));
  const uint64_t character = wholeNumber(position.at("character"), "character");
  if (number > lineCount())
    return {lineCount(), lines_.back().size()};
  return {number, measure(line(number), character, encoding).first};
}

void Text::replaceLines(uint32_t first, uint32_t removed,
                        llvm::ArrayRef<llvm::StringRef> inserted) {
  const auto keys = llvm::to_vector(llvm::map_range(inserted, keyOfLine));
  splice(lines_, first - 1, removed, inserted);
  splice(keys_, first - 1, removed, keys);
  for (const auto &held : trackers_)
    if (const auto tracker = held.lock())
      tracker->replace(first, removed, keys);
}

} // namespace heatlens
