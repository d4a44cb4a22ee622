// A reference in place of a parameter that each call copies. clang-tidy leaves many of these alone,
// since `operator[]` or `begin()` might change them. Here the compiler finds out, as the reference
// is a constant one.
#include "indexer/edits/hot_code.h"

namespace heatlens {
namespace {

using namespace clang;

bool isCostlyToCopy(QualType type, const ASTContext &context) {
  constexpr uint64_t mostCheapBits = 64 * 8;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->defaultedCopyConstructorIsDeleted() &&
         (!type.isTriviallyCopyableType(context) || context.getTypeSize(type) > mostCheapBits);
}

bool isMovedOrChanged(const ParmVarDecl &parameter, const FunctionDecl &function) {
  const auto isIt = [&](const Expr *value) {
    const auto *use = dyn_cast_or_null<DeclRefExpr>(value ? value->IgnoreParens() : nullptr);
    return use && use->getDecl() == &parameter;
  };
  // Each has a constant twin.
  constexpr std::array lookUps = {"operator[]", "operator*", "operator->", "at",
                                  "begin",      "end",       "front",      "back",
                                  "data",       "find",      "rbegin",     "rend"};
  bool isFound = isa<CXXConstructorDecl>(function);
  forEach<CallExpr>(function.getBody(), [&](const CallExpr &call) {
    const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
    const FunctionDecl *callee = call.getDirectCallee();
    // A constant use has a cast around it.
    if ((member && isIt(member->getImplicitObjectArgument())) ||
        llvm::any_of(call.arguments(), isIt))
      isFound |= !callee || !llvm::is_contained(lookUps, callee->getNameAsString());
  });
  return isFound;
}

} // namespace

std::vector<Edit> copiedParameters(const HotCode &code) {
  constexpr double leastShare = 0.005;
  constexpr double savedPart = 0.5;
  std::vector<Edit> edits;
  for (const FunctionDecl *function : code.functions) {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const double share = code.shareOfCallers(*function);
    if (share < leastShare || (method && method->isVirtual()) ||
        function->isTemplateInstantiation())
      continue;
    Edit &edit = edits.emplace_back(
        code.editAt(function->getLocation(), "const reference", savedPart * share,
                    "The original neither changes nor ends while the reference is in use."));
    for (const auto &[position, parameter] : llvm::enumerate(function->parameters())) {
      if (!isCostlyToCopy(parameter->getType(), code.unit.context()) ||
          isMovedOrChanged(*parameter, *function))
        continue;
      for (const FunctionDecl *declaration : function->redecls()) {
        const ParmVarDecl &declared = *declaration->getParamDecl(position);
        const auto reference = code.insertBefore(declared.getLocation(), "&");
        const auto constant = code.insertBefore(declared.getBeginLoc(), "const ");
        if (reference)
          edit.replacements.push_back(*reference);
        if (constant && !declared.getType().isLocalConstQualified())
          edit.replacements.push_back(*constant);
      }
    }
  }
  return edits;
}

} // namespace heatlens
