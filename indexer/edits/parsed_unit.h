#pragma once

#include "indexer/edits/replacement.h"
#include "indexer/source/compile_commands.h"

#include <clang/AST/ASTContext.h>

namespace clang {
class ASTUnit;
class Preprocessor;
} // namespace clang

namespace heatlens {

/// A source file with all that it includes, as Clang sees it. Only for a worker.
class ParsedUnit {
public:
  enum class Errors { Refuse, Tolerate };

  /// `texts` stand in for the files at their paths. To refuse is to throw with the first error.
  explicit ParsedUnit(const CompileCommand &command,
                      const std::map<std::string, std::string> &texts = {},
                      Errors errors = Errors::Refuse);
  ~ParsedUnit();

  clang::ASTContext &context() const;
  clang::Preprocessor &preprocessor() const;
  std::vector<std::string> files() const;

  struct Place {
    /// Canonical.
    std::string path;
    uint32_t line = 0;
  };
  /// For a macro's text, where the macro is used.
  Place placeOf(clang::SourceLocation location) const;
  bool isInSystemHeader(clang::SourceLocation location) const;
  /// All of the file that has it.
  llvm::StringRef contentAround(clang::SourceLocation location) const;

  /// Replaces these tokens by themselves. Empty if a macro has only a part of them.
  std::optional<Replacement> textOf(clang::SourceRange tokens) const;

private:
  std::unique_ptr<clang::ASTUnit> unit_;
  mutable std::map<clang::FileID, std::string> paths_;
};

} // namespace heatlens
