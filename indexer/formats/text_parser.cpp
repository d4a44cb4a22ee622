#include "indexer/formats/text_parser.h"

#include "indexer/profile/limits.h"
#include "indexer/support/append.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ProfileData/SampleProf.h>

#include <charconv>
#include <cstring>

namespace heatlens {
namespace {

constexpr uint32_t largestOffset = 0xffff;

template <typename Number> bool parseNumber(llvm::StringRef word, Number &number) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end();
}

/// Removes ":NUMBER" from the end of `text`.
bool takeTrailingCount(llvm::StringRef &text, uint64_t &count) {
  const size_t colon = text.rfind(':');
  if (colon == llvm::StringRef::npos || !parseNumber(text.substr(colon + 1), count))
    return false;
  text = text.take_front(colon);
  return true;
}

bool parseLocation(llvm::StringRef word, Location &location) {
  const size_t dot = word.find('.');
  location.discriminator = 0;
  return parseNumber(word.take_front(dot), location.offset) &&
         (dot == llvm::StringRef::npos ||
          parseNumber(word.substr(dot + 1), location.discriminator));
}

/// Removes ":OFFSET[.DISCRIMINATOR]" from the end of a context's frame, if it is there.
Location takeCallSite(llvm::StringRef &frame) {
  auto [name, word] = frame.rsplit(':');
  const bool negative = word.consume_front("-");
  Location location;
  if (!parseLocation(word, location))
    return {};
  frame = name;
  if (negative)
    location.offset = -location.offset;
  return location;
}

llvm::StringRef withoutTrailingSpace(llvm::StringRef line) {
  while (!line.empty() && (line.back() == ' ' || line.back() == '\r' || line.back() == '\t'))
    line = line.drop_back();
  return line;
}

/// Reads 1 to 9 digits, which cannot overflow. The line's newline stops it.
bool takeShortNumber(const char *&next, uint32_t &number) {
  const char *start = next;
  for (number = 0; llvm::isDigit(*next); ++next)
    number = number * 10 + (*next - '0');
  return next != start && next - start <= 9;
}

} // namespace

bool looksLikeTextProfile(llvm::StringRef start) {
  start.consume_front(byteOrderMark);
  bool hasHeader = false;
  for (llvm::StringRef line : llvm::split(start, '\n')) {
    line = withoutTrailingSpace(line);
    uint64_t count = 0;
    if (line.empty() || line.ltrim().starts_with("#"))
      continue;
    if (line.front() == ' ')
      return hasHeader;
    // NOLINTNEXTLINE(misc-redundant-expression): each call takes one count.
    if (!takeTrailingCount(line, count) || !takeTrailingCount(line, count))
      return false;
    hasHeader = true;
  }
  return false;
}

void TextParser::parse(llvm::StringRef chunk, RecordBatch &batch) {
  batch_ = &batch;
  open_.clear();
  for (const char *next = chunk.begin(); next != chunk.end();) {
    const auto *end = static_cast<const char *>(std::memchr(next, '\n', chunk.end() - next));
    line_ = withoutTrailingSpace({next, size_t(end - next)});
    parseLine(line_);
    next = parsePlainSamples(end + 1, chunk.end());
  }
  finishRecord();
}

// Most lines are " OFFSET[.DISCRIMINATOR]: COUNT". Anything else is left to parseLine().
const char *TextParser::parsePlainSamples(const char *line, const char *end) {
  const size_t depth = open_.size();
  if (depth == 0)
    return line;
  std::vector<Sample> &samples = record_[open_.back()].samples;
  for (; line != end && entries_ < limits::recordEntries; ++entries_) {
    const char *next = line;
    while (*next == ' ')
      ++next;
    uint32_t offset = 0;
    uint32_t discriminator = 0;
    uint32_t count = 0;
    if (size_t(next - line) != depth || !takeShortNumber(next, offset) ||
        (*next == '.' && !takeShortNumber(++next, discriminator)) || *next != ':' ||
        *++next != ' ' || !takeShortNumber(++next, count) || *next != '\n' ||
        offset > largestOffset)
      break;
    append(samples, {{offset, discriminator}, count});
    line = next + 1;
  }
  return line;
}

void TextParser::parseLine(llvm::StringRef line) {
  const llvm::StringRef content = line.drop_while([](char c) { return c == ' '; });
  if (content.empty() || content.front() == '#')
    return;
  const size_t depth = line.size() - content.size();
  if (content.front() == '\t')
    expected("spaces as indentation, not a tab");
  if (depth == 0)
    return parseHeader(line);
  if (open_.empty())
    expected("'NAME:TOTAL:HEAD' before any indented line");
  open_.resize(std::min(open_.size(), depth));
  if (content.front() == '!')
    parseMetadata(content);
  else
    parseEntry(content);
}

void TextParser::parseHeader(llvm::StringRef line) {
  finishRecord();
  uint64_t head = 0;
  uint64_t total = 0;
  if (!takeTrailingCount(line, head) || !takeTrailingCount(line, total))
    expected("'NAME:TOTAL:HEAD'");
  callers_.clear();
  if (line.starts_with("[") && line.ends_with("]"))
    line = parseCallers(line.drop_front().drop_back());
  record_.reset(function(line)).total = total;
  record_.head = head;
  open_.assign(1, 0);
  entries_ = 0;
}

/// Returns the name of the last frame.
llvm::StringRef TextParser::parseCallers(llvm::StringRef context) {
  batch_->set(ProfileInfo::ContextSensitive);
  for (size_t at = 0; (at = context.find('@', at + 1)) != llvm::StringRef::npos;) {
    if (!context.substr(at - 1).starts_with(" @ "))
      continue;
    llvm::StringRef frame = context.take_front(at - 1);
    const Location callSite = takeCallSite(frame);
    callers_.push_back({function(frame), callSite});
    if (callers_.size() >= limits::contextDepth)
      reject(text("a context is deeper than the limit of {0:N} frames", limits::contextDepth));
    context = context.drop_front(at + 2);
    at = 0;
  }
  takeCallSite(context);
  return context;
}

void TextParser::parseMetadata(llvm::StringRef line) {
  Instance &instance = record_[open_.back()];
  if (line == "!Flat") {
    record_.flat |= open_.size() == 1;
  } else if (line.consume_front("!CFGChecksum:") && parseNumber(line.ltrim(), instance.checksum)) {
    if (instance.checksum)
      batch_->set(ProfileInfo::ProbeBased);
  } else if (line.consume_front("!Attributes:") && parseNumber(line.ltrim(), instance.attributes)) {
    if (instance.attributes & llvm::sampleprof::ContextShouldBeInlined)
      batch_->set(ProfileInfo::PreInlined);
  } else {
    expected("'!CFGChecksum: NUMBER', '!Attributes: NUMBER' or '!Flat'");
  }
}

void TextParser::parseEntry(llvm::StringRef line) {
  auto [where, rest] = line.split(':');
  Location location;
  // LLVM checks an offset's range only when it has no discriminator.
  if (!parseLocation(where, location) || (location.offset > largestOffset && !where.contains('.')))
    expected("'OFFSET[.DISCRIMINATOR]: ' with an offset up to 65535");
  rest = rest.drop_while([](char c) { return c == ' '; });
  Instance &instance = record_[open_.back()];
  uint64_t count = 0;
  if (!rest.empty() && llvm::isDigit(rest.front())) {
    if (const auto [word, targets] = rest.split(' '); parseNumber(word, count)) {
      countEntry();
      append(instance.samples, {location, count});
      return parseTargets(targets, location, instance.targets);
    }
  } else if (rest.consume_front(llvm::sampleprof::kVTableProfPrefix)) {
    return parseTargets(rest, location, instance.vtables);
  }
  // A name that is all digits is an MD5.
  if (!takeTrailingCount(rest, count))
    expected("'OFFSET: COUNT [CALLEE:COUNT]...' or 'OFFSET: INLINED_CALLEE:TOTAL'");
  if (open_.size() > limits::inlineDepth)
    reject(text("inlining nests deeper than the limit of {0:N}", limits::inlineDepth));
  if (record_.size() >= limits::recordInstances)
    reject(
        text("a function has more than the limit of {0:N} inlined calls", limits::recordInstances));
  record_.addInlinee(open_.back(), location, function(rest)).total = count;
  open_.push_back(record_.size() - 1);
}

// A name may hold spaces and colons. It ends at the first colon that only a count follows.
void TextParser::parseTargets(llvm::StringRef list, Location location,
                              std::vector<Target> &targets) {
  while (!(list = list.ltrim(' ')).empty()) {
    size_t colon = 0;
    llvm::StringRef word;
    uint64_t count = 0;
    do {
      colon = list.find(':', colon + 1);
      if (colon == llvm::StringRef::npos)
        expected("'NAME:COUNT' for each call target");
      word = list.substr(colon + 1).take_while(llvm::isDigit);
    } while ((word.end() != list.end() && *word.end() != ' ') || !parseNumber(word, count));
    countEntry();
    append(targets, {location, function(list.take_front(colon)), count});
    list = list.drop_front(colon + 1 + word.size());
  }
}

FunctionId TextParser::function(llvm::StringRef name) {
  if (name.empty())
    expected("a function's name");
  if (name.size() > limits::nameBytes)
    reject(text("a name is longer than the limit of {0:N} bytes", limits::nameBytes));
  return batch_->function(name);
}

void TextParser::countEntry() {
  if (++entries_ > limits::recordEntries)
    reject(text("a function has more than the limit of {0:N} counts", limits::recordEntries));
}

void TextParser::finishRecord() {
  if (!open_.empty())
    batch_->add(callers_, record_);
  open_.clear();
}

void TextParser::expected(const char *form) const {
  constexpr size_t shown = 80;
  reject(text("expected {0}, found '{1}{2}'", form, line_.take_front(shown),
              line_.size() > shown ? "..." : ""));
}

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a position, not a string.
void TextParser::reject(const std::string &cause) const { throw SyntaxError(cause, line_.data()); }

} // namespace heatlens
