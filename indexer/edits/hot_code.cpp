#include "indexer/edits/hot_code.h"

#include "indexer/support/files.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/CharInfo.h>

namespace heatlens {

using namespace clang;

HotCode::HotCode(const ParsedUnit &unit, const FindEdits &job) : unit(unit), job_(job) {
  for (const FindEdits::Spot &spot : job.lines)
    shares_[{spot.path, spot.line}] += spot.share;
  struct Finder final : ConstDynamicRecursiveASTVisitor {
    explicit Finder(HotCode &code) : code(code) { ShouldVisitTemplateInstantiations = true; }
    bool VisitFunctionDecl(const FunctionDecl *function) override {
      if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
          code.isOwn(function->getLocation()) &&
          (code.shareOf(function->getSourceRange()) > 0 || code.shareOfCallers(*function) > 0))
        code.functions.push_back(function);
      return true;
    }
    HotCode &code;
  };
  // Walking the standard library would take longer than parsing it.
  std::vector<Decl *> own;
  llvm::copy_if(unit.context().getTranslationUnitDecl()->decls(), std::back_inserter(own),
                [&](const Decl *each) { return isOwn(each->getLocation()); });
  unit.context().setTraversalScope(own);
  Finder(*this).TraverseAST(unit.context());
}

double HotCode::shareOf(SourceRange range) const {
  const ParsedUnit::Place first = unit.placeOf(range.getBegin());
  const uint32_t last = unit.placeOf(range.getEnd()).line;
  double share = 0;
  for (auto entry = shares_.lower_bound({first.path, first.line});
       entry != shares_.end() && entry->first.first == first.path && entry->first.second <= last;
       ++entry)
    share += entry->second;
  return share;
}

double HotCode::shareOfSymbol(const FunctionDecl &function) const {
  const ParsedUnit::Place place = unit.placeOf(function.getLocation());
  double share = 0;
  for (const FindEdits::Spot &symbol : job_.symbols)
    share += symbol.path == place.path && symbol.line == place.line ? symbol.share : 0;
  return share;
}

double HotCode::shareOfCallers(const FunctionDecl &function) const {
  return shareOfCalls(job_.lines, function.getNameAsString());
}

double shareOfCalls(llvm::ArrayRef<FindEdits::Spot> lines, llvm::StringRef name) {
  const std::string call = name.str() + "(";
  double share = 0;
  for (const FindEdits::Spot &line : lines)
    if (const size_t at = line.text.find(call);
        at != std::string::npos && (at == 0 || !isAsciiIdentifierContinue(line.text[at - 1])))
      share += line.share;
  return share;
}

bool HotCode::isOwn(SourceLocation location) const {
  return location.isValid() && isInside(unit.placeOf(location).path, job_.root);
}

std::optional<Replacement> HotCode::replace(SourceRange tokens, llvm::StringRef text) const {
  std::optional<Replacement> replacement = unit.textOf(tokens);
  if (!replacement || tokens.getBegin().isMacroID() || !isOwn(tokens.getBegin()))
    return std::nullopt;
  replacement->after = text;
  return replacement;
}

std::optional<Replacement> HotCode::insertBefore(SourceLocation token, llvm::StringRef text) const {
  std::optional<Replacement> insertion = replace(token, text);
  if (insertion)
    insertion->before.clear();
  return insertion;
}

std::string HotCode::newLineAt(SourceLocation token) const {
  const llvm::StringRef content = unit.contentAround(token);
  const size_t offset = unit.context().getSourceManager().getDecomposedExpansionLoc(token).second;
  const llvm::StringRef line = content.drop_front(content.rfind('\n', offset) + 1);
  return (content.detectEOL() + line.take_front(line.find_first_not_of(" \t"))).str();
}

Edit HotCode::editAt(SourceLocation place, const char *name, double promise,
                     const char *assumption) const {
  const auto [path, line] = unit.placeOf(place);
  return {name, path, line, assumption, promise};
}

std::vector<Edit> FindEdits::run(JobTrace &) const {
  // GCC takes code that Clang does not, and each edit is built and run before it counts.
  const ParsedUnit unit(command, {}, ParsedUnit::Errors::Tolerate);
  const HotCode code(unit, *this);
  std::vector<Edit> edits;
  for (EditKind *kind : editKinds)
    for (Edit &edit : kind(code))
      if (!edit.replacements.empty() && normalize(edit.replacements))
        edits.push_back(std::move(edit));
  return edits;
}

} // namespace heatlens
