#include "providers/evictions/values.h"

#include "indexer/names/names.h"
#include "indexer/support/units.h"

namespace heatlens {
namespace {

bool isPartOfName(char next) { return llvm::isAlnum(next) || next == '_'; }

/// Steps over one operand such as `p->a[i].b(c)`, from `at` in the direction of `step`.
ptrdiff_t skipOperand(llvm::StringRef line, ptrdiff_t at, int step) {
  const llvm::StringRef opening = step > 0 ? "([" : ")]";
  const llvm::StringRef closing = step > 0 ? ")]" : "([";
  for (int depth = 0; at >= 0 && at < std::ssize(line); at += step) {
    const char next = line[at];
    const bool isArrow =
        line.substr(at).starts_with("->") || line.take_front(at + 1).ends_with("->");
    const bool isScope =
        line.substr(at).starts_with("::") || line.take_front(at + 1).ends_with("::");
    if (depth == 0 && !isPartOfName(next) && next != '.' && !isArrow && !isScope &&
        !opening.contains(next))
      break;
    depth += opening.contains(next) - closing.contains(next);
  }
  return at;
}

/// Clang puts an operation at its operator, and a member or a call at its name.
llvm::StringRef expressionAt(llvm::StringRef line, size_t at) {
  if (at >= line.size())
    return "";
  ptrdiff_t left = at;
  size_t right = at;
  if (!isPartOfName(line[at]) && line[at] != '(') {
    right = std::min(line.find_first_not_of("+-*/%&|^<>=!~? ", at), line.size());
    left = line.take_front(at).rtrim().size();
    if (right == at)
      return "";
  }
  const llvm::StringRef found =
      line.slice(skipOperand(line, left - 1, -1) + 1, skipOperand(line, right, 1)).trim();
  const llvm::StringRef word = found.take_while(isPartOfName);
  return llvm::is_contained({"if", "for", "while", "switch", "return", "do", "case", "goto",
                             "break", "continue", "else"},
                            word)
             ? ""
             : found;
}

} // namespace

std::string ValueNames::expressionOf(uint32_t value) const {
  const Place *place = shownPlace(function_.values[value].computedAt);
  if (!place || place->column == 0)
    return "";
  constexpr size_t longest = 40;
  const llvm::StringRef found =
      expressionAt(file_.textOf(pathOf(*place)).line(place->line), place->column - 1);
  // A call may go on in the next line.
  const bool isCut = found.size() > longest || found.count('(') > found.count(')');
  return printable(isCut ? found.take_front(longest).str() + "…" : found.str());
}

ValueName ValueNames::nameOf(uint32_t index) const {
  using enum ValueName::Kind;
  const Value &value = function_.values[index];
  if (!value.variable.empty())
    return {
        Variable, printable(value.variable + value.part), {}, value.isDerived, value.inlinedFrom};
  if (!value.constant.empty())
    return {Constant, printable(value.constant)};
  if (value.computedAt == none)
    return {};
  const std::string expression = expressionOf(index);
  return {expression.empty() ? Temporary : Expression, expression, spotOf(value.computedAt)};
}

const Place *ValueNames::shownPlace(uint32_t place) const {
  for (uint32_t at = place; at != none; at = function_.places[at].inlinedAt)
    if (file_.isOwn(pathOf(function_.places[at])))
      return &function_.places[at];
  return place == none ? nullptr : &function_.places[place];
}

uint32_t ValueNames::ownLine(uint32_t place) const {
  const Place *shown = shownPlace(place);
  return shown && file_.isOwn(pathOf(*shown)) ? shown->line : 0;
}

SourceSpot ValueNames::spotOf(uint32_t place) const {
  const Place *shown = shownPlace(place);
  if (!shown)
    return {};
  return {ownLine(place) ? "" : llvm::sys::path::filename(pathOf(*shown)).str(), shown->line};
}

std::vector<uint32_t> spillsOfLabel(const CodeSymbol &label) {
  std::vector<uint32_t> spills;
  for (const llvm::StringRef word : llvm::drop_begin(
           llvm::split(llvm::StringRef(label.name).drop_front(spillLabelPrefix.size()), '.')))
    if (uint32_t index = 0; !word.getAsInteger(10, index))
      spills.push_back(index);
  return spills;
}

bool isSameCode(const FunctionCode &compiled, const FunctionCode &linked) {
  if (compiled.bytes.size() != linked.bytes.size())
    return false;
  std::string patched = compiled.bytes;
  // A linker may also rewrite the instruction around a relocation.
  for (const CodeSymbol &relocation : compiled.relocations) {
    const size_t offset = relocation.address - compiled.address;
    for (size_t at = offset - std::min<size_t>(offset, 4);
         at < std::min(offset + 8, patched.size()); ++at)
      patched[at] = linked.bytes[at];
  }
  return patched == linked.bytes;
}

} // namespace heatlens
