// Assignments that are always made, in place of a hot `if` whose branch may be mispredicted:
//
//     if (a < b) { least = a; n++; }
//
// becomes
//
//     const int taken = a < b;  least = taken ? a : least;  n += taken;
#include "indexer/edits/hot_code.h"

namespace heatlens {
namespace {

using namespace clang;

/// The variables whose own values it uses, and not those that it only looks things up by.
void addCompared(const Stmt *code, std::set<const Decl *> &variables) {
  if (const auto *use = dyn_cast<DeclRefExpr>(code))
    variables.insert(use->getDecl());
  const auto *unary = dyn_cast<UnaryOperator>(code);
  if (const auto *member = dyn_cast<MemberExpr>(code))
    variables.insert(member->getMemberDecl());
  else if (!isa<ArraySubscriptExpr, CXXOperatorCallExpr>(code) &&
           !(unary && unary->getOpcode() == UO_Deref))
    for (const Stmt *child : code->children())
      addCompared(child, variables);
}

class SelectWriter {
public:
  SelectWriter(const HotCode &code, const IfStmt &choice) : code_(code), choice_(choice) {
    addCompared(choice.getCond(), compared_);
  }

  /// Empty if the statement has anything else than simple assignments.
  std::optional<std::string> write() {
    const bool isCpp = code_.unit.context().getLangOpts().CPlusPlus;
    lines_.push_back(text(isCpp ? "const bool taken = bool({0});" : "const int taken = !!({0});",
                          textOf(choice_.getCond())));
    add(choice_.getThen(), "taken");
    if (choice_.getElse())
      add(choice_.getElse(), "!taken");
    if (!isPossible_ || assignments_ == 0)
      return std::nullopt;
    const std::string newLine = code_.newLineAt(choice_.getBeginLoc());
    return "{" + newLine + "  " + llvm::join(lines_, newLine + "  ") + newLine + "}";
  }

  bool writesMemory = false;

private:
  std::string textOf(const Stmt *part) {
    const std::optional<Replacement> found = code_.unit.textOf(part->getSourceRange());
    isPossible_ &= found && !llvm::StringRef(found->before).contains("taken");
    return found ? found->before : "";
  }

  /// `operator[]` is taken to be as harmless as the built-in one.
  bool hasEffects(const Expr *value) const {
    bool isFound = false;
    forEach<Expr>(value, [&](const Expr &part) {
      const auto *call = dyn_cast<CXXOperatorCallExpr>(&part);
      const auto *unary = dyn_cast<UnaryOperator>(&part);
      const auto *binary = dyn_cast<BinaryOperator>(&part);
      isFound |= (isa<CallExpr, StmtExpr, CXXNewExpr>(part) &&
                  !(call && call->getOperator() == OO_Subscript)) ||
                 (unary && unary->isIncrementDecrementOp()) ||
                 (binary && binary->isAssignmentOp()) || part.getType().isVolatileQualified();
    });
    return isFound;
  }

  /// Whether it can be worked out even where the condition is false.
  bool isHarmless(const Expr *value) const {
    bool mayTrap = hasAny<ArraySubscriptExpr, MemberExpr, CallExpr>(value);
    forEach<UnaryOperator>(value,
                           [&](const auto &part) { mayTrap |= part.getOpcode() == UO_Deref; });
    forEach<BinaryOperator>(value, [&](const auto &part) {
      mayTrap |= part.getOpcode() == BO_Div || part.getOpcode() == BO_Rem;
    });
    return !mayTrap && !hasEffects(value);
  }

  /// The condition may be what makes an address valid, as in `if (i < n) a[i] = 0`.
  std::string targetOf(const Expr *target) {
    const QualType type = target->getType();
    isPossible_ &= (type->isArithmeticType() || type->isPointerType()) && !hasEffects(target);
    const auto *variable = dyn_cast<DeclRefExpr>(target->IgnoreParens());
    const auto *local = variable ? dyn_cast<VarDecl>(variable->getDecl()) : nullptr;
    writesMemory |= !local || !local->hasLocalStorage();
    for (const Stmt *part : target->IgnoreParens()->children()) {
      std::set<const Decl *> used;
      addCompared(part, used);
      isPossible_ &=
          llvm::none_of(used, [&](const Decl *each) { return compared_.contains(each); });
    }
    ++assignments_;
    return textOf(target);
  }

  void addAssignment(const BinaryOperator &assignment, llvm::StringRef condition) {
    const std::string target = targetOf(assignment.getLHS());
    const Expr *value = assignment.getRHS();
    const QualType type = assignment.getLHS()->getType();
    const std::string written = isa<BinaryOperator, ConditionalOperator>(value->IgnoreImplicit())
                                    ? text("({0})", textOf(value))
                                    : textOf(value);
    isPossible_ &= !hasEffects(value);
    if (assignment.getOpcode() == BO_Assign) {
      // Otherwise the old value would be rounded on its way through.
      isPossible_ &=
          type->isRealFloatingType() || !value->IgnoreImplicit()->getType()->isRealFloatingType();
      lines_.push_back(text("{0} = {1} ? {2} : {0};", target, condition, written));
      return;
    }
    isPossible_ &= llvm::is_contained({BO_AddAssign, BO_SubAssign, BO_OrAssign, BO_XorAssign},
                                      assignment.getOpcode()) &&
                   !type->isRealFloatingType() && value->getType()->isIntegerType();
    // A compiler may turn a choice back into a branch, but not a product.
    lines_.push_back(text(isHarmless(value) ? "{0} {1} {2} * {3};" : "{0} {1} {2} ? {3} : 0;",
                          target, assignment.getOpcodeStr(), condition, written));
  }

  void add(const Stmt *statement, llvm::StringRef condition) {
    const auto *step = dyn_cast<UnaryOperator>(statement);
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    const auto *declaration = dyn_cast<DeclStmt>(statement);
    if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
      for (const Stmt *each : block->body())
        add(each, condition);
    } else if (step && step->isIncrementDecrementOp() && !step->getType()->isRealFloatingType()) {
      lines_.push_back(text("{0} {1}= {2};", targetOf(step->getSubExpr()),
                            step->isIncrementOp() ? '+' : '-', condition));
    } else if (assignment && assignment->isAssignmentOp()) {
      addAssignment(*assignment, condition);
    } else if (declaration && declaration->isSingleDecl() && !choice_.getElse()) {
      const auto *variable = dyn_cast<VarDecl>(declaration->getSingleDecl());
      isPossible_ &= variable && variable->hasInit() && variable->getType()->isArithmeticType() &&
                     isHarmless(variable->getInit());
      lines_.push_back(textOf(declaration));
    } else {
      isPossible_ &= isa<NullStmt>(statement);
    }
  }

  const HotCode &code_;
  const IfStmt &choice_;
  std::set<const Decl *> compared_;
  std::vector<std::string> lines_;
  size_t assignments_ = 0;
  bool isPossible_ = true;
};

/// With the semicolon that ends a branch without braces.
std::optional<Replacement> replaceStatement(const HotCode &code, const IfStmt &choice,
                                            llvm::StringRef written) {
  std::optional<Replacement> replacement = code.replace(choice.getSourceRange(), written);
  if (!replacement || llvm::StringRef(replacement->before).contains('#'))
    return std::nullopt;
  if (!llvm::StringRef(replacement->before).ends_with("}")) {
    const llvm::StringRef rest =
        code.unit.contentAround(choice.getIfLoc()).drop_front(replacement->end());
    if (!rest.ltrim().starts_with(";"))
      return std::nullopt;
    replacement->before += rest.take_front(rest.find(';') + 1);
  }
  return replacement;
}

} // namespace

std::vector<Edit> selects(const HotCode &code) {
  constexpr double leastShare = 0.02;
  constexpr double savedPart = 0.4;
  std::vector<Edit> edits;
  for (const FunctionDecl *function : code.functions)
    forEach<IfStmt>(function->getBody(), [&](const IfStmt &choice) {
      const double share = code.shareOf(choice.getSourceRange());
      if (share < leastShare || choice.hasInitStorage() || choice.hasVarStorage() ||
          choice.isConstexpr() || choice.isConsteval())
        return;
      SelectWriter writer(code, choice);
      const std::optional<std::string> written = writer.write();
      if (const auto replacement =
              written ? replaceStatement(code, choice, *written) : std::nullopt)
        edits
            .emplace_back(code.editAt(
                choice.getIfLoc(), "select", savedPart * share,
                writer.writesMemory ? "What it assigns to may be written even where the "
                                      "condition is false: it exists, and no other thread uses it."
                                    : ""))
            .replacements = {*replacement};
    });
  return edits;
}

} // namespace heatlens
