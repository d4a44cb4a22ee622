#include "indexer/edits/reorder_fields.h"

#include "indexer/edits/order_uses.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace heatlens {
namespace {

using namespace clang;
using Kind = OrderObstacle::Kind;
using llvm::StringRef;

enum Tier { Costly, Used, Unused, TierCount };

/// Whole lines that declare some fields, with their comments. They move together.
struct Block {
  Replacement text;
  std::vector<const FieldDecl *> fields;
  Tier tier = Unused;
  uint64_t size = 0;
  uint64_t alignment = 1;
};

/// Null unless there is exactly one.
const RecordDecl *findStruct(const ParsedUnit &unit, const ReorderFields &job) {
  struct Finder final : ConstDynamicRecursiveASTVisitor {
    bool VisitRecordDecl(const RecordDecl *record) override {
      const NamedDecl *alias = record->getTypedefNameForAnonDecl();
      if (record->isCompleteDefinition() && (alias ? alias : record)->getName() == type)
        found.push_back(record);
      return true;
    }
    StringRef type;
    std::vector<const RecordDecl *> found;
  } finder;
  finder.type = job.type;
  finder.TraverseAST(unit.context());
  std::erase_if(finder.found, [&](const RecordDecl *record) {
    return unit.placeOf(record->getLocation()).path != job.path;
  });
  return finder.found.size() == 1 ? finder.found.front() : nullptr;
}

Tier tierOf(const FieldDecl &field, const ReorderFields &job) {
  return llvm::is_contained(job.costlyFields, field.getName()) ? Costly
         : llvm::is_contained(job.usedFields, field.getName()) ? Used
                                                               : Unused;
}

uint64_t bytesOf(const FieldDecl &field) {
  return field.isBitField() ? llvm::divideCeil(field.getBitWidthValue(), 8)
                            : field.getASTContext().getTypeSize(field.getType()) / 8;
}

ReorderFields::Footprint footprintOf(const RecordDecl &record, const ReorderFields &job) {
  constexpr uint64_t lineBytes = 64;
  const ASTContext &context = record.getASTContext();
  std::array<std::set<uint64_t>, TierCount> lines;
  for (const FieldDecl *field : record.fields()) {
    const uint64_t start = context.getFieldOffset(field) / 8;
    // An array is taken to be used at its start.
    const uint64_t end = start + std::clamp<uint64_t>(bytesOf(*field), 1, lineBytes / 2);
    for (size_t tier = tierOf(*field, job); tier < TierCount; ++tier)
      lines[tier].insert({start / lineBytes, (end - 1) / lineBytes});
  }
  return {context.getTypeSize(context.getCanonicalTagType(&record)) / 8, lines[Costly].size(),
          lines[Used].size()};
}

/// Past the comments after a declaration, or npos if more code follows on its line.
size_t endOfDeclaration(StringRef content, size_t afterLastToken) {
  StringRef rest = content.drop_front(afterLastToken).ltrim();
  if (!rest.consume_front(";"))
    return StringRef::npos;
  while (rest = rest.ltrim(" \t\r"), rest.starts_with("/*"))
    rest = rest.split("*/").second;
  if (rest.starts_with("//"))
    rest = rest.drop_until([](char next) { return next == '\n'; });
  return rest.starts_with("\n") ? content.size() - rest.size() + 1 : StringRef::npos;
}

/// With the comments just above it. `content` ends at the declaration.
size_t startOfDeclaration(StringRef content, size_t earliest) {
  size_t start = content.rfind('\n') + 1;
  if (!content.drop_front(start).trim().empty() || start < earliest)
    return StringRef::npos;
  while (start > earliest) {
    const StringRef above = content.take_front(start - 1);
    const size_t comment = above.rtrim(" \t\r").ends_with("*/") ? above.rfind("/*") : above.size();
    const size_t line = above.rfind('\n', comment) + 1;
    const StringRef first = above.drop_front(line).ltrim(" \t");
    if (line < earliest || !(first.starts_with("//") || first.starts_with("/*")))
      break;
    start = line;
  }
  return start;
}

/// Empty if a declaration cannot be moved by itself.
std::vector<Block> blocksOf(const ParsedUnit &unit, const RecordDecl &record,
                            const ReorderFields &job) {
  std::vector<Block> blocks;
  const FieldDecl *previous = nullptr;
  for (const FieldDecl *field : record.fields()) {
    if (field->getLocation().isMacroID() || field->isAnonymousStructOrUnion())
      return {};
    if (!previous || !(previous->getBeginLoc() == field->getBeginLoc() ||
                       (previous->isBitField() && field->isBitField())))
      blocks.emplace_back();
    Block &block = blocks.back();
    block.fields.push_back(previous = field);
    block.tier = std::min(block.tier, tierOf(*field, job));
    block.size += bytesOf(*field);
    block.alignment =
        std::max<uint64_t>(block.alignment, unit.context().getTypeAlign(field->getType()) / 8);
  }
  const StringRef content = unit.contentAround(record.getLocation());
  size_t earliest = 0;
  for (Block &block : blocks) {
    const std::optional<Replacement> tokens =
        unit.textOf({block.fields.front()->getBeginLoc(), block.fields.back()->getEndLoc()});
    if (!tokens || tokens->path != job.path)
      return {};
    const size_t start = startOfDeclaration(content.take_front(tokens->offset), earliest);
    const size_t end = endOfDeclaration(content, tokens->end());
    const auto isDirective = [](StringRef line) { return line.ltrim().starts_with('#'); };
    if (start == StringRef::npos || end == StringRef::npos ||
        llvm::any_of(llvm::split(content.slice(earliest ? earliest : start, end), '\n'),
                     isDirective))
      return {};
    block.text = {job.path, uint32_t(start), content.slice(start, end).str()};
    earliest = end;
  }
  return blocks;
}

/// An array at the end may go on past it.
bool hasToStayLast(const Block &block) {
  const QualType type = block.fields.back()->getType();
  const auto *sized = dyn_cast_or_null<ConstantArrayType>(type->getAsArrayTypeUnsafe());
  return type->isIncompleteArrayType() || (sized && sized->getZExtSize() <= 1) ||
         (type->isRecordType() && type->getAsRecordDecl()->hasFlexibleArrayMember());
}

/// By tier. Within each, alignments rise or fall, whichever leaves the least padding.
std::vector<Block> inBestOrder(const std::vector<Block> &blocks) {
  std::vector<Block> best;
  uint64_t leastSize = UINT64_MAX;
  for (unsigned rising = 0; rising < 1U << TierCount; ++rising) {
    std::vector<Block> order = blocks;
    std::ranges::stable_sort(
        order.begin(), order.end() - hasToStayLast(order.back()), {}, [&](const Block &block) {
          const auto alignment = int64_t(block.alignment);
          return std::pair(block.tier, rising >> block.tier & 1 ? alignment : -alignment);
        });
    uint64_t size = 0;
    for (const Block &block : order)
      size = llvm::alignTo(size, block.alignment) + block.size;
    if (size < leastSize)
      std::tie(leastSize, best) = std::pair(size, std::move(order));
  }
  return best;
}

bool isOfStandard(QualType type, StringRef name) {
  const RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return record && record->isInStdNamespace() && record->getName() == name;
}

/// Whether it matters when it is made or destroyed.
bool hasLifetime(QualType type) {
  if (isOfStandard(type, "vector"))
    if (const auto *vector = dyn_cast<ClassTemplateSpecializationDecl>(
            type->getBaseElementTypeUnsafe()->getAsRecordDecl()))
      return hasLifetime(vector->getTemplateArgs()[0].getAsType());
  return type.isDestructedType() && !isOfStandard(type, "basic_string");
}

Kind obstacleInDefinition(const RecordDecl &record) {
  const auto isDeliberate = [](const FieldDecl *field) {
    return field->hasAttr<PackedAttr>() || field->hasAttr<AlignedAttr>() ||
           field->getType()->isAtomicType() || field->getType().isVolatileQualified() ||
           isOfStandard(field->getType(), "atomic");
  };
  if (record.isDependentContext())
    return Kind::Template;
  if (record.isUnion())
    return Kind::Union;
  if (record.hasAttr<PackedAttr>() || record.hasAttr<MaxFieldAlignmentAttr>() ||
      llvm::any_of(record.fields(), isDeliberate))
    return Kind::Deliberate;
  return Kind::None;
}

/// Fills the order and the replacements.
OrderObstacle reorder(const ParsedUnit &unit, const RecordDecl &record, const ReorderFields &job,
                      ReorderFields::Result &result) {
  const auto obstacle = [&](Kind kind) {
    return OrderObstacle{kind, job.path, unit.placeOf(record.getLocation()).line};
  };
  if (const Kind kind = obstacleInDefinition(record); kind != Kind::None)
    return obstacle(kind);
  const std::vector<Block> blocks = blocksOf(unit, record, job);
  if (blocks.empty())
    return obstacle(Kind::Declarations);
  std::vector<size_t> ranks(llvm::range_size(record.fields()));
  std::vector<unsigned> withLifetimes;
  const std::vector<Block> order = inBestOrder(blocks);
  for (const auto &[place, block] : llvm::zip(blocks, order)) {
    if (place.fields.front()->getAccess() != block.fields.back()->getAccess())
      return obstacle(Kind::Declarations);
    if (place.text.offset != block.text.offset)
      result.replacements.push_back(
          {job.path, place.text.offset, place.text.before, block.text.before});
    for (const FieldDecl *field : block.fields) {
      ranks[field->getFieldIndex()] = result.order.size();
      result.order.push_back(field->getNameAsString());
      if (hasLifetime(field->getType()))
        withLifetimes.push_back(field->getFieldIndex());
    }
  }
  if (!std::ranges::is_sorted(withLifetimes))
    return obstacle(Kind::Lifetime);
  if (OrderObstacle use = findOrderUses(unit, record, ranks, result.replacements))
    return use;
  return obstacle(normalize(result.replacements) ? Kind::None : Kind::Initializer);
}

} // namespace

ReorderFields::Result ReorderFields::run(JobTrace &trace) const try {
  const ParsedUnit unit(command);
  trace.inputs = unit.files();
  const RecordDecl *record = findStruct(unit, *this);
  if (!record)
    return {};
  Result result = {.hasStruct = true};
  result.obstacle = reorder(unit, *record, *this, result);
  if (result.obstacle)
    return result;
  const ParsedUnit changed(command, applied(result.replacements));
  result.before = footprintOf(*record, *this);
  result.after = footprintOf(*findStruct(changed, *this), *this);
  if (!result.after.beats(result.before))
    result.obstacle.kind = Kind::NoGain;
  return result;
} catch (const Error &error) {
  trace.isKept = false;
  return {.hasStruct = true, .obstacle = {.kind = Kind::NotParsed, .error = error.what()}};
}

} // namespace heatlens
