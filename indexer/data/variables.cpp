#include "indexer/data/variables.h"

#include "indexer/binary/x86_registers.h"

#include <llvm/DebugInfo/DWARF/LowLevel/DWARFExpression.h>

namespace heatlens {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;
using Kind = VariablePlace::Kind;
using Operation = llvm::DWARFExpression::Operation;

std::vector<Operation> operationsOf(llvm::ArrayRef<uint8_t> bytes) {
  const llvm::DWARFExpression expression({bytes, /*IsLittleEndian=*/true, sizeof(uint64_t)},
                                         sizeof(uint64_t));
  std::vector<Operation> operations;
  for (const Operation &operation : expression) {
    if (operation.isError())
      return {};
    operations.push_back(operation);
  }
  return operations;
}

/// Empty unless it is a general register, or one plus a constant.
std::optional<VariablePlace> placeOf(llvm::ArrayRef<Operation> operations,
                                     const std::optional<VariablePlace> &frame) {
  using enum x86::Register;
  constexpr std::array<uint8_t, RegisterCount> byDwarfNumber = {
      RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15};
  const bool isValue = operations.size() == 2 && operations.back().getCode() == DW_OP_stack_value;
  if (operations.size() != size_t(1 + isValue))
    return std::nullopt;
  const Operation &first = operations.front();
  if (const unsigned number = first.getCode() - DW_OP_reg0; number < RegisterCount)
    return VariablePlace{.number = byDwarfNumber[number]};
  if (const unsigned number = first.getCode() - DW_OP_breg0; number < RegisterCount)
    return VariablePlace{.kind = isValue ? Kind::InRegister : Kind::InMemory,
                         .number = byDwarfNumber[number],
                         .offset = int64_t(first.getRawOperand(0))};
  if (first.getCode() == DW_OP_call_frame_cfa)
    return VariablePlace{.kind = Kind::InFrame};
  if (first.getCode() != DW_OP_fbreg || isValue || !frame)
    return std::nullopt;
  return VariablePlace{.kind = frame->kind == Kind::InFrame ? Kind::InFrame : Kind::InMemory,
                       .number = frame->number,
                       .offset = int64_t(first.getRawOperand(0))};
}

llvm::DWARFLocationExpressionsVector locationsOf(DWARFDie entry, Attribute attribute) {
  if (!entry.find(attribute))
    return {};
  return llvm::expectedToOptional(entry.getLocations(attribute))
      .value_or(llvm::DWARFLocationExpressionsVector());
}

bool isVariable(DWARFDie entry) {
  return entry.getTag() == DW_TAG_variable || entry.getTag() == DW_TAG_formal_parameter;
}

} // namespace

DWARFDie Variables::functionAt(uint64_t address) const {
  const uint32_t unit = debug_.unitAt(address);
  DWARFDie entry = unit == none ? DWARFDie() : debug_.units[unit]->getSubroutineForAddress(address);
  while (entry && entry.getTag() != DW_TAG_subprogram)
    entry = entry.getParent();
  return entry;
}

const Variable *Variables::read(DWARFDie entry) {
  return &variables_.emplace_back(
      Variable{debug_.entries.string(entry, DW_AT_name).str(), types_.of(entry)});
}

std::vector<VariablePlace> Variables::placesIn(DWARFDie function) {
  Scope scope;
  for (const llvm::DWARFLocationExpression &base : locationsOf(function, DW_AT_frame_base))
    scope.frame = base.Range ? std::nullopt : placeOf(operationsOf(base.Expr), std::nullopt);
  std::vector<VariablePlace> places;
  addPlaces(function, scope, places);
  return places;
}

void Variables::addPlaces(DWARFDie scope, Scope outer, std::vector<VariablePlace> &places) {
  if (auto ranges = llvm::expectedToOptional(scope.getAddressRanges()); ranges && !ranges->empty())
    outer.ranges = std::move(*ranges);
  for (const DWARFDie child : scope.children())
    if (isVariable(child))
      addPlacesOf(child, outer, places);
    else if (child.getTag() == DW_TAG_lexical_block || child.getTag() == DW_TAG_inlined_subroutine)
      addPlaces(child, outer, places);
}

void Variables::addPlacesOf(DWARFDie entry, const Scope &scope,
                            std::vector<VariablePlace> &places) {
  const llvm::DWARFLocationExpressionsVector locations = locationsOf(entry, DW_AT_location);
  const Variable *variable = locations.empty() ? nullptr : read(entry);
  if (!variable || !variable->type)
    return;
  for (const llvm::DWARFLocationExpression &location : locations) {
    const std::vector<Operation> operations = operationsOf(location.Expr);
    uint64_t first = 0;
    for (llvm::ArrayRef<Operation> rest = operations; !rest.empty();) {
      const llvm::ArrayRef<Operation> piece =
          rest.take_until([](const Operation &each) { return each.getCode() == DW_OP_piece; });
      const uint64_t size =
          piece.size() < rest.size() ? rest[piece.size()].getRawOperand(0) : variable->type->size;
      if (std::optional<VariablePlace> place = placeOf(piece, scope.frame))
        for (const llvm::DWARFAddressRange &range :
             location.Range ? llvm::ArrayRef(*location.Range) : llvm::ArrayRef(scope.ranges))
          places.push_back({variable, range.LowPC, range.HighPC, place->kind, place->number,
                            place->offset, first, size, !location.Range});
      first += size;
      rest = rest.drop_front(std::min(rest.size(), piece.size() + 1));
    }
  }
}

void Variables::addGlobals(DWARFDie scope) {
  for (const DWARFDie child : scope.children()) {
    if (child.hasChildren() && !isType(child.getTag()))
      addGlobals(child);
    const auto bytes =
        child.getTag() == DW_TAG_variable ? toBlock(child.find(DW_AT_location)) : std::nullopt;
    if (!bytes || bytes->empty() || (bytes->front() != DW_OP_addr && bytes->front() != DW_OP_addrx))
      continue;
    const std::vector<Operation> operations = operationsOf(*bytes);
    if (operations.size() != 1)
      continue;
    uint64_t address = operations.front().getRawOperand(0);
    if (bytes->front() == DW_OP_addrx)
      address = child.getDwarfUnit()
                    ->getAddrOffsetSectionItem(address)
                    .value_or(llvm::object::SectionedAddress())
                    .Address;
    if (address != 0)
      (*globalEntries_)[address] = child;
  }
}

std::pair<const Variable *, uint64_t> Variables::globalBefore(uint64_t address) {
  if (!globalEntries_) {
    globalEntries_.emplace();
    for (llvm::DWARFUnit *unit : debug_.units)
      addGlobals(unit->getUnitDIE(/*ExtractUnitDIEOnly=*/false));
  }
  const auto after = globalEntries_->upper_bound(address);
  if (after == globalEntries_->begin())
    return {};
  const auto [start, entry] = *std::prev(after);
  const Variable *&known = globals_[start];
  known = known ? known : read(entry);
  return {known->type && !known->name.empty() ? known : nullptr, start};
}

} // namespace heatlens
