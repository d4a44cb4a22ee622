// What each kind of edit starts from. A kind is one function in a file of its own, which is
// declared and listed below.
#pragma once

#include "indexer/edits/find_edits.h"
#include "indexer/edits/parsed_unit.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace heatlens {

class HotCode {
public:
  HotCode(const ParsedUnit &unit, const FindEdits &job);

  const ParsedUnit &unit;
  /// The project's functions whose lines or calls have any time, templates as their instances.
  std::vector<const clang::FunctionDecl *> functions;

  /// Of the time, on these lines.
  double shareOf(clang::SourceRange range) const;
  /// In its own symbol. That is 0 if it is inlined everywhere.
  double shareOfSymbol(const clang::FunctionDecl &function) const;
  /// On the lines that seem to call it, in any file. A copy of an argument is made there.
  double shareOfCallers(const clang::FunctionDecl &function) const;
  bool isOwn(clang::SourceLocation location) const;

  /// Empty unless the tokens are the project's, and outside macros.
  std::optional<Replacement> replace(clang::SourceRange tokens, llvm::StringRef text) const;
  std::optional<Replacement> insertBefore(clang::SourceLocation token, llvm::StringRef text) const;
  /// A line break, and the blanks before the code on this token's line.
  std::string newLineAt(clang::SourceLocation token) const;
  Edit editAt(clang::SourceLocation place, const char *name, double promise,
              const char *assumption) const;

private:
  const FindEdits &job_;
  std::map<std::pair<std::string, uint32_t>, double> shares_;
};

/// Calls `visit` with each part of the code that is a Node, the outer ones first.
template <typename Node, typename Visit> void forEach(const clang::Stmt *code, const Visit &visit) {
  if (!code)
    return;
  if (const auto *node = llvm::dyn_cast<Node>(code))
    visit(*node);
  for (const clang::Stmt *child : code->children())
    forEach<Node>(child, visit);
}

template <typename... Nodes> bool hasAny(const clang::Stmt *code) {
  bool isFound = false;
  forEach<clang::Stmt>(code,
                       [&](const clang::Stmt &part) { isFound |= llvm::isa<Nodes...>(part); });
  return isFound;
}

using EditKind = std::vector<Edit>(const HotCode &);
EditKind coldCallees, constants, copiedParameters, inlinedCallees, selects, tidyFixes,
    unrolledLoops;
constexpr std::array editKinds = {coldCallees, constants, copiedParameters, inlinedCallees,
                                  selects,     tidyFixes, unrolledLoops};

} // namespace heatlens
