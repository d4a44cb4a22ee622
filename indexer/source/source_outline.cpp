#include "indexer/source/source_outline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Whether a parameter list that `rest` follows may be a definition's.
bool mayOpenBody(llvm::StringRef rest) {
  rest = rest.ltrim();
  return !rest.empty() && (llvm::isAlpha(rest.front()) || rest.front() == '{' ||
                           rest.front() == ':' || rest.starts_with("-> ") || rest.front() == '/');
}

} // namespace

void SourceOutline::add(const std::string &path, llvm::StringRef content) {
  paths_.push_back(path);
  llvm::StringRef word;
  llvm::StringRef scope;
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> openCalls;
  while (!content.empty()) {
    if (isWordCharacter(content.front())) {
      const llvm::StringRef next = content.take_while(isWordCharacter);
      content = content.drop_front(next.size());
      if (word == "class" || word == "struct" || word == "namespace" || word == "union")
        note(definers_, next);
      if (next == "include" || next == "import")
        note(includers_, llvm::sys::path::filename(content.ltrim(" \t").substr(1).take_until(
                             [](char c) { return c == '"' || c == '>' || c == '\n'; })));
      word = next;
    } else if (content.consume_front("//")) {
      content = content.split('\n').second;
    } else if (content.consume_front("/*")) {
      content = content.split("*/").second;
    } else if (content.consume_front("::")) {
      scope = word;
    } else {
      const char punctuation = content.front();
      content = content.drop_front();
      if (punctuation == '(') {
        openCalls.emplace_back(std::exchange(scope, ""), word);
      } else if (punctuation == ')' && !openCalls.empty()) {
        if (mayOpenBody(content)) {
          note(definers_, openCalls.back().first);
          note(definers_, openCalls.back().second);
        }
        openCalls.pop_back();
      }
    }
  }
}

void SourceOutline::note(FileLists &lists, llvm::StringRef key) {
  std::vector<uint32_t> &files = lists[key];
  if (files.empty() || files.back() != paths_.size() - 1)
    files.push_back(paths_.size() - 1);
}

std::vector<std::string> SourceOutline::includersOf(llvm::StringRef header) const {
  std::vector<std::string> found = {header.str()};
  std::vector<bool> seen(paths_.size());
  for (size_t next = 0; next < found.size(); ++next)
    for (const uint32_t file : includers_.lookup(llvm::sys::path::filename(found[next])))
      if (!seen[file]) {
        seen[file] = true;
        found.push_back(paths_[file]);
      }
  found.erase(found.begin());
  return found;
}

std::vector<std::string> SourceOutline::definersOf(llvm::ArrayRef<std::string> words) const {
  std::vector<std::string> found;
  if (words.empty())
    return found;
  for (const uint32_t file : definers_.lookup(words.back()))
    if (llvm::all_of(words.drop_back(), [&](const std::string &word) {
          const auto files = definers_.find(word);
          return files != definers_.end() && std::ranges::binary_search(files->second, file);
        }))
      found.push_back(paths_[file]);
  return found;
}

} // namespace heatlens
