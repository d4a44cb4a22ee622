// An attribute for the functions that a hot one only calls on paths without samples. The compiler
// then moves those paths aside, and keeps its registers for the rest.
#include "indexer/edits/hot_code.h"

#include <clang/AST/Attr.h>

namespace heatlens {

using namespace clang;

std::vector<Edit> coldCallees(const HotCode &code) {
  constexpr double leastShare = 0.15;
  constexpr double savedPart = 0.02;
  std::vector<Edit> edits;
  for (const FunctionDecl *function : code.functions) {
    const double share = code.shareOf(function->getSourceRange());
    if (share < leastShare)
      continue;
    Edit &edit = edits.emplace_back(
        code.editAt(function->getLocation(), "cold callees", savedPart * share,
                    "They are rare on your other inputs too. If not, they become slower."));
    const auto addCallee = [&](const CallExpr &call) {
      const FunctionDecl *callee = call.getDirectCallee();
      if (!callee || callee->isInlined() || callee->isImplicit() || callee->isNoReturn() ||
          callee->isTemplateInstantiation() || callee->hasAttr<ColdAttr>() ||
          code.shareOf(callee->getMostRecentDecl()->getSourceRange()) > 0)
        return;
      if (const auto attribute = code.insertBefore(callee->getFirstDecl()->getInnerLocStart(),
                                                   "__attribute__((cold)) "))
        edit.replacements.push_back(*attribute);
    };
    forEach<IfStmt>(function->getBody(), [&](const IfStmt &choice) {
      for (const Stmt *branch : {choice.getThen(), choice.getElse()})
        if (branch && code.shareOf(branch->getSourceRange()) == 0 &&
            code.shareOf(choice.getCond()->getSourceRange()) > 0)
          forEach<CallExpr>(branch, addCallee);
    });
  }
  return edits;
}

} // namespace heatlens
