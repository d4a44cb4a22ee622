#include "indexer/source/source_outline.h"

#include "indexer/support/error.h"
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

namespace tok = clang::tok;

/// Whether a parameter list that this token follows may be a definition's.
bool mayOpenBody(const clang::Token &next) {
  return next.isOneOf(tok::raw_identifier, tok::l_brace, tok::colon, tok::arrow);
}

/// `rest` follows the word "include".
llvm::StringRef includedFile(llvm::StringRef rest) {
  return llvm::sys::path::filename(rest.ltrim(" \t").substr(1).take_until(
      [](char next) { return next == '"' || next == '>' || next == '\n'; }));
}

} // namespace

void SourceOutline::add(const std::string &path, llvm::StringRef content) {
  require(*content.end() == '\0', "the lexer's text ends in a NUL");
  paths_.push_back(path);
  clang::LangOptions language;
  language.CPlusPlus = true;
  language.CPlusPlus11 = true;
  language.CPlusPlus14 = true;
  language.LineComment = true;
  language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, content.begin(), content.begin(), content.end());

  struct Call {
    llvm::StringRef scope;
    llvm::StringRef name;
  };
  Call latest;
  std::vector<Call> open;
  std::optional<Call> justClosed;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (justClosed && mayOpenBody(token)) {
      note(definers_, justClosed->scope);
      note(definers_, justClosed->name);
    }
    justClosed.reset();

    if (token.is(tok::raw_identifier)) {
      const llvm::StringRef word = token.getRawIdentifier();
      if (llvm::is_contained({"class", "struct", "namespace", "union"}, latest.name))
        note(definers_, word);
      if (word == "include" || word == "import")
        note(includers_, includedFile(content.drop_front(word.end() - content.begin())));
      latest.name = word;
    } else if (token.is(tok::coloncolon)) {
      latest.scope = latest.name;
    } else if (token.is(tok::l_paren)) {
      open.push_back(latest);
      latest.scope = "";
    } else if (token.is(tok::r_paren) && !open.empty()) {
      justClosed = open.back();
      open.pop_back();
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
