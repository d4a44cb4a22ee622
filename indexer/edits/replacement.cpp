#include "indexer/edits/replacement.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

namespace heatlens {
namespace {

using llvm::StringRef;

/// `part` starts at `start` in its file.
std::string replaced(StringRef part, size_t start, llvm::ArrayRef<Replacement> replacements) {
  std::string result = part.str();
  for (const Replacement &each : llvm::reverse(replacements)) {
    if (each.end() - start > part.size() ||
        part.substr(each.offset - start, each.before.size()) != each.before)
      fail("{0}: it has changed meanwhile", each.path);
    result.replace(each.offset - start, each.before.size(), each.after);
  }
  return result;
}

llvm::ArrayRef<Replacement> takeFile(llvm::ArrayRef<Replacement> &rest) {
  const llvm::ArrayRef<Replacement> taken =
      rest.take_while([&](const Replacement &each) { return each.path == rest.front().path; });
  rest = rest.drop_front(taken.size());
  return taken;
}

std::vector<std::string> linesOf(StringRef text) {
  std::vector<std::string> lines;
  for (; !text.empty(); text = text.drop_front(lines.back().size()))
    lines.push_back(text.take_front(std::min(text.size() - 1, text.find('\n')) + 1).str());
  return lines;
}

size_t startOfLine(StringRef content, size_t offset, uint32_t linesBefore) {
  size_t start = content.rfind('\n', offset) + 1;
  for (; linesBefore > 0 && start > 0; --linesBefore)
    start = content.rfind('\n', start - 1) + 1;
  return start;
}

size_t endOfLine(StringRef content, const Replacement &replacement, uint32_t linesAfter) {
  size_t end = replacement.end() - StringRef(replacement.before).ends_with("\n");
  for (uint32_t line = 0; line <= linesAfter && end < content.size(); ++line)
    end = std::min(content.size() - 1, content.find('\n', end)) + 1;
  return end;
}

void addLine(char mark, StringRef line, std::string &patch) {
  patch += mark + line.str() + (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
}

/// Lines that both have in the same order are context.
void addHunkLines(llvm::ArrayRef<std::string> before, llvm::ArrayRef<std::string> after,
                  std::string &patch) {
  // For each pair of starts, the most lines that the rests have in common.
  std::vector common(before.size() + 1, std::vector<uint32_t>(after.size() + 1));
  for (size_t old = before.size(); old-- > 0;)
    for (size_t now = after.size(); now-- > 0;)
      common[old][now] = before[old] == after[now]
                             ? common[old + 1][now + 1] + 1
                             : std::max(common[old + 1][now], common[old][now + 1]);
  for (size_t old = 0, now = 0; old < before.size() || now < after.size();) {
    if (old < before.size() && now < after.size() && before[old] == after[now]) {
      addLine(' ', before[old++], patch);
      ++now;
    } else if (now == after.size() ||
               (old < before.size() && common[old + 1][now] >= common[old][now + 1])) {
      addLine('-', before[old++], patch);
    } else {
      addLine('+', after[now++], patch);
    }
  }
}

} // namespace

bool normalize(std::vector<Replacement> &replacements) {
  std::ranges::sort(replacements);
  replacements.erase(llvm::unique(replacements), replacements.end());
  const auto overlap = [](const Replacement &one, const Replacement &next) {
    return one.path == next.path && (one.end() > next.offset || one.offset == next.offset);
  };
  return std::ranges::adjacent_find(replacements, overlap) == replacements.end();
}

std::map<std::string, std::string> applied(llvm::ArrayRef<Replacement> replacements) {
  std::map<std::string, std::string> texts;
  while (!replacements.empty()) {
    const llvm::ArrayRef<Replacement> ofFile = takeFile(replacements);
    texts[ofFile.front().path] = replaced(readFile(ofFile.front().path), 0, ofFile);
  }
  return texts;
}

std::vector<ChangedLines> changedLinesOf(llvm::ArrayRef<Replacement> replacements,
                                         uint32_t context) {
  std::vector<ChangedLines> changes;
  while (!replacements.empty()) {
    llvm::ArrayRef<Replacement> rest = takeFile(replacements);
    const std::string text = readFile(rest.front().path);
    const StringRef content = text;
    while (!rest.empty()) {
      size_t count = 1;
      while (count < rest.size() && startOfLine(content, rest[count].offset, context) <=
                                        endOfLine(content, rest[count - 1], context))
        ++count;
      const size_t start = startOfLine(content, rest.front().offset, context);
      const StringRef part = content.slice(start, endOfLine(content, rest[count - 1], context));
      changes.push_back({rest.front().path, uint32_t(content.take_front(start).count('\n') + 1),
                         linesOf(part), linesOf(replaced(part, start, rest.take_front(count)))});
      rest = rest.drop_front(count);
    }
  }
  return changes;
}

std::string patchOf(llvm::ArrayRef<Replacement> replacements, StringRef root) {
  constexpr uint32_t context = 3;
  std::string patch;
  std::string path;
  int64_t shift = 0;
  for (const ChangedLines &change : changedLinesOf(replacements, context)) {
    if (std::exchange(path, change.path) != change.path) {
      // The tab ends a name that has spaces.
      const std::string name = shortPath(path, root) + (path.find(' ') == path.npos ? "" : "\t");
      patch += text("--- a/{0}\n+++ b/{0}\n", name);
      shift = 0;
    }
    patch += text("@@ -{0},{1} +{2},{3} @@\n", change.firstLine, change.before.size(),
                  change.firstLine + shift, change.after.size());
    shift += int64_t(change.after.size()) - int64_t(change.before.size());
    addHunkLines(change.before, change.after, patch);
  }
  return patch;
}

} // namespace heatlens
