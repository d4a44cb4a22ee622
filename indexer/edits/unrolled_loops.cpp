// A pragma that unrolls a hot inner loop. GCC and Clang both take it.
#include "indexer/edits/hot_code.h"

namespace heatlens {

using namespace clang;

std::vector<Edit> unrolledLoops(const HotCode &code) {
  constexpr double leastShare = 0.08;
  // At best it saves the loop's own counting.
  constexpr double savedPart = 0.08;
  std::vector<Edit> edits;
  for (const FunctionDecl *function : code.functions)
    forEach<CompoundStmt>(function->getBody(), [&](const CompoundStmt &block) {
      for (const Stmt *loop : block.body()) {
        const auto hasLoop = hasAny<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>;
        if (!isa<ForStmt, WhileStmt, CXXForRangeStmt>(loop) ||
            llvm::any_of(loop->children(), hasLoop))
          continue;
        const SourceLocation start = loop->getBeginLoc();
        const double share = code.shareOf(loop->getSourceRange());
        const std::string newLine = code.newLineAt(start);
        const bool startsLine = code.unit.context().getSourceManager().getExpansionColumnNumber(
                                    start) == llvm::StringRef(newLine).ltrim("\r\n").size() + 1;
        const auto pragma = code.insertBefore(start, "#pragma GCC unroll 4" + newLine);
        if (share >= leastShare && startsLine && pragma)
          edits.emplace_back(code.editAt(start, "unroll", savedPart * share, "")).replacements = {
              *pragma};
      }
    });
  return edits;
}

} // namespace heatlens
