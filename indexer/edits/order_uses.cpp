#include "indexer/edits/order_uses.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace heatlens {
namespace {

using namespace clang;
using Kind = OrderObstacle::Kind;

bool hasPart(const Stmt *code, llvm::function_ref<bool(const Stmt *)> passes) {
  return code && (passes(code) || llvm::any_of(code->children(), [&](const Stmt *child) {
                    return hasPart(child, passes);
                  }));
}

llvm::StringRef calleeOf(const Expr *code) {
  const auto *call = dyn_cast<CallExpr>(code->IgnoreParenCasts());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  llvm::StringRef name = callee && callee->getIdentifier() ? callee->getName() : "";
  name.consume_front("__builtin_");
  return name;
}

bool isOneOf(llvm::StringRef name, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

class UseFinder final : public ConstDynamicRecursiveASTVisitor {
public:
  UseFinder(const ParsedUnit &unit, const RecordDecl &record, llvm::ArrayRef<size_t> ranks,
            std::vector<Replacement> &replacements)
      : unit_(unit), record_(record), ranks_(ranks), replacements_(replacements) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool VisitRecordDecl(const RecordDecl *other) override {
    const auto hasIt = [&](const FieldDecl *field) { return holds(field->getType()); };
    return !other->isUnion() || llvm::none_of(other->fields(), hasIt) ||
           stopInUsers(Kind::Union, other->getLocation());
  }

  bool VisitOffsetOfExpr(const OffsetOfExpr *offset) override {
    return !holds(offset->getTypeSourceInfo()->getType()) ||
           stopInUsers(Kind::Offset, offset->getExprLoc());
  }

  bool VisitDecompositionDecl(const DecompositionDecl *binding) override {
    return !isIt(binding->getType().getNonReferenceType()) ||
           stop(Kind::Initializer, binding->getLocation());
  }

  bool VisitCXXParenListInitExpr(const CXXParenListInitExpr *list) override {
    return !isIt(list->getType()) || stop(Kind::Initializer, list->getExprLoc());
  }

  bool VisitCXXMethodDecl(const CXXMethodDecl *method) override {
    return method->getParent() != &record_ || !method->isDefaulted() ||
           method->getOverloadedOperator() != OO_Spaceship ||
           stop(Kind::Lifetime, method->getLocation());
  }

  bool VisitCastExpr(const CastExpr *cast) override {
    const bool isOfObjects =
        cast->getCastKind() == CK_LValueBitCast || cast->getCastKind() == CK_LValueToRValueBitCast;
    if (cast->getCastKind() != CK_BitCast && !isOfObjects)
      return true;
    const auto objectOf = [&](const Expr *side) {
      return isOfObjects ? side->getType() : side->getType()->getPointeeType();
    };
    const QualType from = objectOf(cast->getSubExpr()->IgnoreParenCasts());
    const QualType to = objectOf(cast);
    if (from.isNull() || to.isNull() || (!holds(from) && !holds(to)) || to->isVoidType() ||
        unit_.context().hasSameUnqualifiedType(unit_.context().getBaseElementType(from), to))
      return true;
    const bool isMapped = isOneOf(calleeOf(cast), {"mmap", "mmap64", "shmat"});
    return (from->isVoidType() && !isMapped) || stopInUsers(Kind::Cast, cast->getExprLoc());
  }

  bool VisitCallExpr(const CallExpr *call) override {
    return !(passesBytes(*call) || reachesPastField(*call)) ||
           stopInUsers(Kind::Bytes, call->getExprLoc());
  }

  // The visitor is given lists as they are written, which may leave out inner braces.
  bool VisitInitListExpr(const InitListExpr *written) override {
    return checkList(written->isSemanticForm() ? written : written->getSemanticForm());
  }

  bool VisitCXXConstructorDecl(const CXXConstructorDecl *constructor) override {
    if (constructor->getParent() != &record_)
      return true;
    std::vector<Item> items;
    for (const CXXCtorInitializer *each : constructor->inits())
      if (each->isWritten() && each->getMember())
        items.push_back({each->getSourceRange(), each->getInit(), each->getMember()});
    const auto readsMember = [](const Item &item) {
      return hasPart(item.value, llvm::IsaPred<CXXThisExpr>);
    };
    return (llvm::none_of(items, readsMember) && putInOrder(items)) ||
           stop(Kind::Lifetime, constructor->getLocation());
  }

  bool VisitFieldDecl(const FieldDecl *field) override {
    return field->getParent() != &record_ ||
           !hasPart(field->getInClassInitializer(), llvm::IsaPred<CXXThisExpr>) ||
           stop(Kind::Lifetime, field->getLocation());
  }

  OrderObstacle obstacle;

private:
  /// What initialises one field.
  struct Item {
    SourceRange text;
    const Expr *value = nullptr;
    const FieldDecl *field = nullptr;
  };

  bool stop(Kind kind, SourceLocation location) {
    const auto [path, line] = unit_.placeOf(location);
    obstacle = {kind, path, line};
    return false;
  }

  /// The standard library's containers treat their elements as bytes, and never look at them.
  bool stopInUsers(Kind kind, SourceLocation location) {
    return unit_.isInSystemHeader(location) || stop(kind, location);
  }

  bool isIt(QualType type) const { return type->getAsRecordDecl() == &record_; }

  /// Whether its bytes have those of the struct.
  bool holds(QualType type) {
    const RecordDecl *other = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    if (!other || !other->isCompleteDefinition() || other == &record_)
      return other == &record_;
    if (const auto [known, isNew] = holders_.try_emplace(other); !isNew)
      return known->second;
    const auto *derived = dyn_cast<CXXRecordDecl>(other);
    const bool result =
        llvm::any_of(other->fields(), [&](const auto *field) { return holds(field->getType()); }) ||
        (derived &&
         llvm::any_of(derived->bases(), [&](const auto &base) { return holds(base.getType()); }));
    return holders_[other] = result;
  }

  bool isSeenAsBytes(const Expr *argument) {
    const QualType original = argument->IgnoreParenCasts()->getType();
    return argument->getType()->isVoidPointerType() &&
           holds(original->isPointerType() ? original->getPointeeType() : original);
  }

  bool passesBytes(const CallExpr &call) {
    const size_t seen =
        llvm::count_if(call.arguments(), [&](const Expr *each) { return isSeenAsBytes(each); });
    const llvm::StringRef name = calleeOf(&call);
    if (isOneOf(name, {"memcpy", "memmove"}))
      return seen == 1;
    if (seen == 0 || name.contains_insensitive("alloc") || name.contains_insensitive("free") ||
        isOneOf(name, {"", "memset", "bzero", "qsort", "bsearch", "munmap"}))
      return false;
    const auto isItsSize = [&](const Stmt *part) {
      const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part);
      return size && holds(size->getTypeOfArgument());
    };
    return hasPart(&call, isItsSize) ||
           llvm::any_of(
               std::array{"read", "write", "send", "recv", "memcmp", "ioctl"},
               [&](const char *part) { return name.contains(part) && !name.contains("thread"); });
  }

  /// As in clearing all fields from one on.
  bool reachesPastField(const CallExpr &call) const {
    if (!calleeOf(&call).starts_with("mem") || call.getNumArgs() != 3 || call.isValueDependent())
      return false;
    return llvm::any_of(call.arguments(), [&](const Expr *argument) {
      const auto *address = dyn_cast<UnaryOperator>(argument->IgnoreParenCasts());
      const auto *member = address && address->getOpcode() == UO_AddrOf
                               ? dyn_cast<MemberExpr>(address->getSubExpr()->IgnoreParens())
                               : nullptr;
      if (!member || member->getMemberDecl()->getDeclContext() != &record_)
        return false;
      const auto size = call.getArg(2)->getIntegerConstantExpr(unit_.context());
      return !size || *size > unit_.context().getTypeSizeInChars(member->getType()).getQuantity();
    });
  }

  bool checkList(const InitListExpr *list) {
    if (isIt(list->getType()) && !list->isTransparent())
      return reorderList(*list) || stop(Kind::Initializer, list->getExprLoc());
    return llvm::all_of(list->inits(), [&](const Expr *value) {
      const auto *inner = dyn_cast_or_null<InitListExpr>(value);
      return !inner || inner->getSyntacticForm() || checkList(inner);
    });
  }

  bool reorderList(const InitListExpr &list) {
    const InitListExpr *written = list.getSyntacticForm();
    if (!written)
      return false;
    const LangOptions &language = unit_.context().getLangOpts();
    const bool isDesignated = llvm::all_of(written->inits(), llvm::IsaPred<DesignatedInitExpr>);
    if (written->getNumInits() == 0 || written->isIdiomaticZeroInitializer(language) ||
        (isDesignated && !language.CPlusPlus))
      return true;
    std::vector<Item> items;
    for (const auto &[value, field] : llvm::zip(written->inits(), record_.fields())) {
      const auto *designated = dyn_cast<DesignatedInitExpr>(value);
      if (designated && !isDesignated)
        return false;
      items.push_back({value->getSourceRange(), value,
                       designated ? designated->getDesignator(0)->getFieldDecl() : field});
    }
    const auto leavesOutBraces = [](const Expr *value) {
      const auto *inner = dyn_cast_or_null<InitListExpr>(value);
      return inner && !inner->getSyntacticForm() && inner->getNumInits() > 0;
    };
    const bool isComplete = written->getNumInits() == ranks_.size() &&
                            list.getNumInits() == ranks_.size() &&
                            llvm::none_of(list.inits(), leavesOutBraces);
    return (isDesignated || isComplete) && putInOrder(items);
  }

  /// Returns false if that would change more than the order, or cannot be written.
  bool putInOrder(std::vector<Item> items) {
    const auto hasEffect = [&](const Item &item) {
      return hasPart(item.value, [&](const Stmt *part) {
        return isa<CallExpr, UnaryOperator, BinaryOperator>(part) &&
               cast<Expr>(part)->HasSideEffects(unit_.context());
      });
    };
    if (llvm::count_if(items, hasEffect) > 1)
      return false;
    std::vector<Replacement> places;
    std::map<size_t, std::string> texts;
    for (const Item &item : items) {
      const std::optional<Replacement> place = unit_.textOf(item.text);
      if (!place || !item.field || unit_.isInSystemHeader(item.text.getBegin()))
        return false;
      places.push_back(*place);
      texts[ranks_[item.field->getFieldIndex()]] = place->before;
    }
    if (!normalize(places) || places.size() != texts.size())
      return false;
    for (auto [place, text] : llvm::zip(places, llvm::make_second_range(texts))) {
      place.after = text;
      if (place.after != place.before)
        replacements_.push_back(place);
    }
    return true;
  }

  const ParsedUnit &unit_;
  const RecordDecl &record_;
  const llvm::ArrayRef<size_t> ranks_;
  std::vector<Replacement> &replacements_;
  llvm::DenseMap<const RecordDecl *, bool> holders_;
};

} // namespace

OrderObstacle findOrderUses(const ParsedUnit &unit, const RecordDecl &record,
                            llvm::ArrayRef<size_t> ranks, std::vector<Replacement> &replacements) {
  UseFinder finder(unit, record, ranks, replacements);
  finder.TraverseAST(unit.context());
  return finder.obstacle;
}

} // namespace heatlens
