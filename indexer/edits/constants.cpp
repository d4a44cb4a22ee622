// Globals that hot code loads although their values are known: one that is never written, and a
// constant whose constructor the compiler may not run.
#include "indexer/edits/hot_code.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace heatlens {
namespace {

using namespace clang;

bool isOnlyRead(const VarDecl &variable) {
  struct Counter final : ConstDynamicRecursiveASTVisitor {
    bool VisitDeclRefExpr(const DeclRefExpr *use) override {
      otherUses += use->getDecl() == variable;
      return true;
    }
    bool VisitImplicitCastExpr(const ImplicitCastExpr *cast) override {
      const auto *use = dyn_cast<DeclRefExpr>(cast->getSubExpr()->IgnoreParens());
      otherUses -= use && use->getDecl() == variable && cast->getCastKind() == CK_LValueToRValue;
      return true;
    }
    const VarDecl *variable = nullptr;
    int otherUses = 0;
  } counter;
  counter.variable = &variable;
  counter.TraverseAST(variable.getASTContext());
  return counter.otherUses == 0;
}

/// Null unless that alone keeps a constant from being known.
const CXXConstructorDecl *plainConstructorOf(const VarDecl &variable) {
  const auto *made = dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreUnlessSpelledInSource());
  if (!made)
    made = dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
  const CXXConstructorDecl *constructor = made ? made->getConstructor() : nullptr;
  const auto *body = constructor ? dyn_cast_or_null<CompoundStmt>(constructor->getBody()) : nullptr;
  const bool isPlain = body && body->body_empty() && !constructor->isConstexpr() &&
                       constructor->getParent()->hasTrivialDestructor();
  return isPlain && variable.getASTContext().getLangOpts().CPlusPlus11 ? constructor : nullptr;
}

} // namespace

std::vector<Edit> constants(const HotCode &code) {
  constexpr double leastShare = 0.01;
  // A known value often saves a division or a branch too, and not only its load.
  constexpr double savedPart = 0.4;
  std::map<const VarDecl *, double> shares;
  for (const FunctionDecl *function : code.functions)
    forEach<DeclRefExpr>(function->getBody(), [&](const DeclRefExpr &use) {
      if (const auto *variable = dyn_cast<VarDecl>(use.getDecl());
          variable && variable->isFileVarDecl() && variable->hasInit())
        shares[variable] += code.shareOf(use.getSourceRange());
    });
  std::vector<Edit> edits;
  for (const auto &[variable, share] : shares) {
    const auto add = [&, share = share](SourceLocation before, const char *word,
                                        const char *assumption) {
      if (const auto insertion = code.insertBefore(before, text("{0} ", word)))
        edits.emplace_back(code.editAt(before, word, savedPart * share, assumption))
            .replacements = {*insertion};
    };
    const QualType type = variable->getType();
    if (share < leastShare || type.isVolatileQualified())
      continue;
    if (const CXXConstructorDecl *constructor = plainConstructorOf(*variable);
        constructor && type.isConstQualified())
      add(constructor->getInnerLocStart(), "constexpr", "The code is built as C++11 or later.");
    else if (type->isArithmeticType() && !type.isConstQualified() &&
             variable->isExternallyVisible() && !variable->getPreviousDecl() &&
             isOnlyRead(*variable))
      add(variable->getInnerLocStart(), "const", "No other file uses this variable.");
  }
  return edits;
}

} // namespace heatlens
