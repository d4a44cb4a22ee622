#include "indexer/source/reanchor.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <ranges>

namespace heatlens {
namespace {

using llvm::StringRef;

constexpr int widestShift = 300;
constexpr int shiftCost = 5;
constexpr int misfit = -3;

bool isWordPart(char next) { return llvm::isAlnum(next) || next == '_'; }

bool hasWord(StringRef line, StringRef word) {
  for (size_t at = 0; (at = line.find(word, at)) != StringRef::npos; ++at)
    if ((at == 0 || !isWordPart(line[at - 1])) &&
        line.drop_front(at).take_while(isWordPart) == word)
      return true;
  return false;
}

bool mayHaveInstructions(StringRef code) {
  const bool isBareDeclaration =
      code.ends_with(";") && code.contains(' ') && isWordPart(code.front()) &&
      llvm::all_of(code.drop_back(),
                   [](char next) { return isWordPart(next) || StringRef(" *,").contains(next); }) &&
      !llvm::is_contained({"return", "goto", "else", "delete", "throw"},
                          code.take_while(isWordPart));
  const bool isLabel =
      (code.starts_with("case ") || code.starts_with("default")) && code.rtrim(" {").ends_with(":");
  return !code.empty() && !isBareDeclaration && !isLabel &&
         !(code.starts_with("/*") && !code.drop_back().contains("*/")) &&
         llvm::none_of(std::array{"//", "**", "* ", "*/", "#", "static const"},
                       [&](StringRef start) { return code.starts_with(start); });
}

/// How well a line of today fits: each column must start a token of code.
int fitOf(const LineClues &clues, StringRef line) {
  if (line.rtrim().ends_with("*/") && line.count("*/") == 1)
    line = line.split(" /*").first;
  line = line.split(" //").first.rtrim();
  if (!mayHaveInstructions(line.ltrim()))
    return misfit;
  for (const uint32_t column : clues.columns)
    if (const size_t at = column - 1;
        at >= line.size() || llvm::isSpace(line[at]) ||
        (at > 0 && isWordPart(line[at]) && isWordPart(line[at - 1])) ||
        (at > 0 && line[at - 1] == '-' && line[at] == '>') || line[at] == ']')
      return misfit;
  // Compilers seldom point at these, so such a fit is no evidence.
  const auto isOdd = [&](uint32_t column) {
    const char first = line[column - 1];
    return StringRef(",;)").contains(first) || llvm::isDigit(first) ||
           (column > 1 && StringRef("=+|&<>").contains(first) &&
            StringRef("=!<>+-|&").contains(line[column - 2]));
  };
  if (line.ltrim().starts_with("assert") || llvm::any_of(clues.columns, isOdd))
    return 0;
  return 1 + 2 * std::min<int>(clues.columns.size(), 4) +
         4 * llvm::any_of(clues.words, [&](StringRef word) { return hasWord(line, word); });
}

struct Alignment {
  int score = INT_MIN;
  int shift = 0;
  /// Old lines with their new ones, where that is sure.
  std::map<uint32_t, uint32_t> lines;
};

// Each old line gets a shift. A change of shift, which is an insertion or a deletion, has a cost.
// A line is only placed if the best alignment is better than every one that shifts it otherwise.
Alignment align(const FunctionClues &function, llvm::ArrayRef<StringRef> text, uint32_t oldStart,
                int firstShift) {
  const int reach = std::min<int>(widestShift, 20 + function.lines.size());
  const size_t width = 2 * reach + 1;
  std::vector<uint32_t> numbers;
  std::vector<std::vector<int>> fits;
  for (const auto &[number, clues] : function.lines) {
    numbers.push_back(number);
    std::vector<int> &row = fits.emplace_back(width);
    for (size_t state = 0; state < width; ++state) {
      const int64_t line = int64_t(number) + firstShift + int(state) - reach;
      row[state] = line >= int64_t(oldStart) + firstShift && line <= std::ssize(text)
                       ? fitOf(clues, text[line - 1])
                       : 2 * misfit;
    }
  }
  // A small shift is likelier than a large one.
  const auto step = [&](std::vector<int> scores, const std::vector<int> *fit) {
    for (size_t state = 0; state < width && fit; ++state)
      scores[state] += (*fit)[state];
    const int anywhere = std::ranges::max(scores) - 2 * shiftCost;
    std::vector<int> next(width);
    for (size_t state = 0; state < width; ++state) {
      next[state] = std::max(scores[state], anywhere);
      for (size_t near = state - std::min<size_t>(state, 3); near < std::min(width, state + 4);
           ++near)
        next[state] =
            std::max(next[state], scores[near] - shiftCost - std::abs(int(near) - int(state)) / 2);
    }
    return next;
  };
  std::vector<int> start(width, INT_MIN / 2);
  start[reach] = 0;
  std::vector<std::vector<int>> before = {step(start, nullptr)};
  for (const std::vector<int> &fit : fits)
    before.push_back(step(before.back(), &fit));

  Alignment result = {
      std::ranges::max(before.back()), firstShift, {{oldStart, oldStart + firstShift}}};
  std::vector<int> after(width);
  std::map<uint32_t, std::pair<int, uint32_t>> claims;
  for (size_t at = fits.size(); at-- > 0; after = step(after, &fits[at])) {
    std::vector<int> through(width);
    for (size_t state = 0; state < width; ++state)
      through[state] = before[at][state] + fits[at][state] + after[state];
    const size_t best = llvm::max_element(through) - through.begin();
    if (fits[at][best] < 0 || llvm::count(through, through[best]) > 1)
      continue;
    // A deleted line and its neighbour may claim one line. Only a better fit decides that.
    auto &claim = claims[numbers[at] + firstShift + best - reach];
    claim = fits[at][best] > claim.first
                ? std::pair(fits[at][best], numbers[at])
                : std::pair(claim.first, fits[at][best] == claim.first ? 0 : claim.second);
  }
  for (const auto &[line, claim] : claims)
    if (claim.second > result.lines.rbegin()->first && line > result.lines.rbegin()->second)
      result.lines[claim.second] = line;
  return result;
}

} // namespace

Reanchored reanchor(const std::map<uint32_t, FunctionClues> &functions, StringRef content) {
  constexpr size_t mostCandidates = 8;
  const std::vector<StringRef> text = splitLines(content);
  llvm::StringMap<std::vector<uint32_t>> starts;
  for (const auto &[line, function] : functions)
    starts[function.word];
  for (uint32_t line = 1; line <= text.size(); ++line)
    for (StringRef rest = text[line - 1].rtrim(); !rest.ends_with(";") && rest.contains('(');
         rest = rest.split('(').second) {
      const StringRef before = rest.split('(').first.rtrim();
      const StringRef word =
          before.take_back(llvm::find_if_not(llvm::reverse(before), isWordPart) - before.rbegin());
      if (const auto wanted = starts.find(word); wanted != starts.end() && !word.empty())
        wanted->second.push_back(line);
    }

  std::map<uint32_t, uint32_t> found;
  int lastShift = 0;
  for (const auto &[oldStart, function] : functions) {
    std::vector<int> shifts;
    for (const uint32_t line : starts[function.word])
      shifts.push_back(int(line) - int(oldStart));
    if (const auto near = found.upper_bound(oldStart);
        shifts.empty() && function.word.empty() && near != found.begin())
      shifts = {int(std::prev(near)->second) - int(std::prev(near)->first)};
    std::ranges::stable_sort(shifts, {}, [&](int shift) { return std::abs(shift - lastShift); });
    Alignment best;
    for (const int shift : llvm::ArrayRef(shifts).take_front(mostCandidates))
      if (Alignment tried = align(function, text, oldStart, shift);
          tried.score > best.score + (best.lines.empty() ? 0 : shiftCost))
        best = std::move(tried);
    if (best.score > 0) {
      found.merge(best.lines);
      lastShift = best.shift;
    }
  }

  Reanchored result;
  const uint32_t lastLine = std::ranges::max(
      functions | std::views::transform([](const auto &entry) {
        return entry.second.lines.empty() ? entry.first : entry.second.lines.rbegin()->first;
      }));
  std::set<uint32_t> withCode;
  for (const auto &[start, function] : functions)
    withCode.insert(llvm::make_first_range(function.lines).begin(),
                    llvm::make_first_range(function.lines).end());
  for (uint32_t line = 1; line <= lastLine; ++line) {
    const auto next = found.lower_bound(line);
    const bool isFound =
        next != found.end() &&
        (next->first == line ||
         (next != found.begin() && !withCode.contains(line) &&
          next->second - next->first == std::prev(next)->second - std::prev(next)->first));
    const uint32_t current = isFound ? line + next->second - next->first : 0;
    result.hasMoved |= isFound && current != line;
    result.original += current - 1 < text.size()
                           ? text[current - 1].str() + "\n"
                           : heatlens::text("(line {0} of the profiled text)\n", line);
  }
  return result;
}

} // namespace heatlens
