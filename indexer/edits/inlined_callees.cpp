// An attribute that has a small hot function inlined, where the compiler chose to call it.
#include "indexer/edits/hot_code.h"

#include <clang/AST/Attr.h>

namespace heatlens {

using namespace clang;

std::vector<Edit> inlinedCallees(const HotCode &code) {
  constexpr double leastShare = 0.03;
  constexpr uint32_t mostLines = 60;
  // The call itself, and what the caller's constants let the compiler leave out.
  constexpr double savedPart = 0.2;
  std::set<const FunctionDecl *> callees;
  for (const FunctionDecl *caller : code.functions)
    forEach<CallExpr>(caller->getBody(), [&](const CallExpr &call) {
      if (const FunctionDecl *callee = call.getDirectCallee())
        callees.insert(callee->getDefinition());
    });
  std::vector<Edit> edits;
  for (const FunctionDecl *function : code.functions) {
    bool isRecursive = false;
    forEach<CallExpr>(function->getBody(), [&](const CallExpr &call) {
      isRecursive |= declaresSameEntity(call.getDirectCallee(), function);
    });
    const double share = code.shareOfSymbol(*function);
    const uint32_t lines = code.unit.placeOf(function->getEndLoc()).line -
                           code.unit.placeOf(function->getLocation()).line;
    // Other files still need the definition of one that is neither static nor inline.
    const bool isLocal = function->isInlined() || !function->isExternallyVisible() ||
                         function->isTemplateInstantiation();
    if (!callees.contains(function) || share < leastShare || lines > mostLines || isRecursive ||
        !isLocal || function->isVariadic() || function->hasAttr<NoInlineAttr>())
      continue;
    const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
    const bool saysInline = (pattern ? pattern : function)->isInlineSpecified();
    if (const auto attribute = code.insertBefore(
            function->getInnerLocStart(),
            text("__attribute__((always_inline)) {0}", saysInline ? "" : "inline ")))
      edits.emplace_back(code.editAt(function->getLocation(), "inline", savedPart * share, ""))
          .replacements = {*attribute};
  }
  return edits;
}

} // namespace heatlens
