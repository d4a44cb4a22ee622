#include "indexer/codegen/value_names.h"

#include "indexer/names/names.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/GlobalValue.h>

namespace heatlens {
namespace {

bool hasLine(const llvm::DILocation *location) { return location && location->getLine() != 0; }

/// The members and elements that lead to `size` bits at `offset`.
std::string pathInto(const llvm::DIType *type, uint64_t offset, uint64_t size) {
  const auto plain = [](const llvm::DIType *type) {
    while (llvm::isa_and_nonnull<llvm::DIDerivedType>(type) && type->getSizeInBits() == 0)
      type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
    return type;
  };
  const auto *whole = llvm::dyn_cast_or_null<llvm::DICompositeType>(plain(type));
  if (!whole || size >= whole->getSizeInBits())
    return "";
  if (whole->getTag() == llvm::dwarf::DW_TAG_array_type) {
    const llvm::DIType *element = plain(whole->getBaseType());
    const uint64_t stride = element ? element->getSizeInBits() : 0;
    if (stride == 0 || whole->getElements().size() != 1)
      return "";
    return size > stride
               ? text("[{0}..{1}]", offset / stride, (offset + size - 1) / stride)
               : text("[{0}]", offset / stride) + pathInto(element, offset % stride, size);
  }
  for (const llvm::DINode *node : whole->getElements()) {
    const auto *member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    const llvm::DIType *inner =
        member && !member->isStaticMember() ? plain(member->getBaseType()) : nullptr;
    if (!inner || offset < member->getOffsetInBits() ||
        offset + size > member->getOffsetInBits() + inner->getSizeInBits())
      continue;
    // The array inside a std::array is no name that a user knows.
    const bool isHidden = member->getName().empty() || member->getName() == "_M_elems" ||
                          member->getName() == "__elems_";
    return (isHidden ? "" : "." + member->getName().str()) +
           pathInto(inner, offset - member->getOffsetInBits(), size);
  }
  return "";
}

std::string constantIn(const llvm::MachineInstr &definition) {
  if (definition.mayLoad() || definition.isCall() ||
      llvm::any_of(definition.all_uses(),
                   [](const llvm::MachineOperand &use) { return use.getReg().isVirtual(); }))
    return definition.mayLoad() && llvm::any_of(definition.operands(),
                                                [](const auto &operand) { return operand.isCPI(); })
               ? "a constant"
               : "";
  for (const llvm::MachineOperand &operand : definition.operands())
    if (operand.isGlobal())
      return operand.getGlobal()->hasPrivateLinkage()
                 ? "the address of a literal"
                 : "the address of " + displayNameOf(operand.getGlobal()->getName());
    else if (operand.isJTI())
      return "the address of a jump table";
  return definition.isMoveImmediate() ? "a constant" : "";
}

} // namespace

const llvm::DILocation *locationNear(const llvm::MachineInstr &instruction, bool looksAhead) {
  const auto lineOf = [](const llvm::MachineInstr &other) -> const llvm::DILocation * {
    const llvm::DILocation *location = other.getDebugLoc();
    return !other.isDebugOrPseudoInstr() && location && location->getLine() ? location : nullptr;
  };
  const llvm::MachineBasicBlock *block = instruction.getParent();
  if (looksAhead && !lineOf(instruction) && instruction.getOperand(0).isReg())
    for (const llvm::MachineInstr &user :
         llvm::make_range(instruction.getIterator(), block->instr_end()))
      if (user.readsRegister(instruction.getOperand(0).getReg(), nullptr) && lineOf(user))
        return lineOf(user);
  for (const bool goesForward : {looksAhead, !looksAhead})
    for (const llvm::MachineInstr *other = &instruction; other;
         other = goesForward ? other->getNextNode() : other->getPrevNode())
      if (lineOf(*other))
        return lineOf(*other);
  constexpr int mostBlocks = 8;
  for (int step = 0; step < mostBlocks && !block->pred_empty(); ++step)
    for (const llvm::MachineInstr &other : llvm::reverse(*(block = *block->pred_begin())))
      if (lineOf(other))
        return lineOf(other);
  return nullptr;
}

// A caller's variable says more than the parameter that it is passed as.
bool ValueNamer::Name::isBetterThan(const Name &other) const {
  return variable && (!other.variable || std::tie(isDerived, inlineDepth) <
                                             std::tie(other.isDerived, other.inlineDepth));
}

ValueNamer::ValueNamer(const llvm::MachineFunction &function, const llvm::LiveIntervals &intervals,
                       FunctionAllocation &result, UnitMap &files)
    : result_(result), files_(files) {
  const llvm::MachineRegisterInfo &registers = function.getRegInfo();
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const auto origin = llvm::Register::index2VirtReg(index);
    if (registers.reg_nodbg_empty(origin) || !intervals.hasInterval(origin))
      continue;
    Held &held = held_[origin];
    for (const auto &segment : intervals.getInterval(origin))
      held.segments.push_back({segment.start, segment.end, segment.valno->id});
    if (registers.hasOneDef(origin))
      held.constant = constantIn(*registers.def_instr_begin(origin));
    // Definitions come first. One that was hoisted has no line, and then a use must do.
    for (const llvm::MachineInstr &user : registers.reg_nodbg_instructions(origin))
      if (!held.computedAt && hasLine(user.getDebugLoc()))
        held.computedAt = user.getDebugLoc();
    if (!held.computedAt)
      held.near = locationNear(*registers.reg_instr_nodbg_begin(origin), false);
  }
  std::vector<std::pair<const llvm::MachineInstr *, llvm::SlotIndex>> copies;
  for (const llvm::MachineBasicBlock &block : function) {
    llvm::SlotIndex when = intervals.getMBBStartIdx(&block);
    for (const llvm::MachineInstr &instruction : block) {
      if (instruction.isDebugValue())
        addName(instruction, intervals, when);
      else if (!instruction.isDebugOrPseudoInstr())
        when = intervals.getInstructionIndex(instruction).getRegSlot();
      if (instruction.isFullCopy())
        copies.emplace_back(&instruction, when);
    }
  }
  for (const auto &[copy, when] :
       llvm::concat<const decltype(copies)::value_type>(copies, llvm::reverse(copies)))
    inheritNames(*copy, when);
}

void ValueNamer::addName(const llvm::MachineInstr &debugValue, const llvm::LiveIntervals &intervals,
                         llvm::SlotIndex when) {
  const llvm::DIExpression *expression = debugValue.getDebugExpression();
  Name name = {debugValue.getDebugVariable(), expression};
  if (name.variable->getName().empty() ||
      (name.variable->getName().starts_with("__") && name.variable->isArtificial()))
    return;
  using namespace llvm::dwarf;
  name.isDerived = debugValue.getNumDebugOperands() > 1 || debugValue.isIndirectDebugValue() ||
                   llvm::any_of(expression->expr_ops(), [](const auto &step) {
                     return !llvm::is_contained({DW_OP_LLVM_fragment, DW_OP_LLVM_arg,
                                                 DW_OP_LLVM_convert, DW_OP_stack_value},
                                                LocationAtom(step.getOp()));
                   });
  for (const llvm::DILocation *call = debugValue.getDebugLoc().getInlinedAt(); call;
       call = call->getInlinedAt())
    ++name.inlineDepth;
  for (const llvm::MachineOperand &operand : debugValue.debug_operands())
    if (operand.isReg() && held_.contains(operand.getReg())) {
      const llvm::VNInfo *definition = intervals.getInterval(operand.getReg()).getVNInfoAt(when);
      if (Name &known = held_[operand.getReg()].names[definition ? definition->id : none];
          name.isBetterThan(known))
        known = name;
    }
}

void ValueNamer::inheritNames(const llvm::MachineInstr &copy, llvm::SlotIndex when) {
  const auto to = held_.find(copy.getOperand(0).getReg());
  const auto from = held_.find(copy.getOperand(1).getReg());
  if (to == held_.end() || from == held_.end() ||
      to->second.names.empty() == from->second.names.empty())
    return;
  if (to->second.names.empty())
    to->second.names[none] = nameAt(from->second, when.getBaseIndex());
  else if (from->second.constant.empty())
    from->second.names[none] = nameAt(to->second, when);
}

ValueNamer::Name ValueNamer::nameAt(const Held &held, llvm::SlotIndex when) const {
  Name best;
  for (const auto &[definition, name] : held.names)
    if (name.isBetterThan(best))
      best = name;
  const auto segment = std::ranges::upper_bound(held.segments, when, std::less(), &Segment::end);
  const auto exact =
      segment == held.segments.end() ? held.names.end() : held.names.find(segment->definition);
  return exact == held.names.end() || best.isBetterThan(exact->second) ? best : exact->second;
}

uint32_t ValueNamer::valueOf(llvm::Register origin, llvm::SlotIndex when) {
  const Held &held = held_[origin];
  const Name name = nameAt(held, when);
  const auto fragment = name.variable ? name.expression->getFragmentInfo() : std::nullopt;
  const auto [known, isNew] = values_.try_emplace(
      {origin.id(), name.variable, fragment ? name.expression : nullptr}, result_.values.size());
  if (!isNew)
    return known->second;
  Value value = {.origin = origin.virtRegIndex(),
                 .isDerived = name.isDerived,
                 .constant = held.constant,
                 .computedAt = placeOf(held.computedAt)};
  if (held.near)
    value.computedAt = placeOf(held.near->getFile(), held.near->getLine());
  if (name.variable) {
    value.variable = name.variable->getName();
    value.declaration = placeOf(name.variable->getFile(), name.variable->getLine());
    if (fragment)
      value.part = pathInto(name.variable->getType(), fragment->OffsetInBits, fragment->SizeInBits);
    if (const llvm::DISubprogram *owner = name.variable->getScope()->getSubprogram();
        name.inlineDepth > 0)
      value.inlinedFrom =
          owner->getLinkageName().empty() ? owner->getName() : owner->getLinkageName();
  }
  result_.values.push_back(std::move(value));
  return known->second;
}

uint32_t ValueNamer::placeOf(const llvm::DILocation *location) {
  if (!location)
    return none;
  if (const auto known = places_.find(location); known != places_.end())
    return known->second;
  const uint32_t caller = placeOf(location->getInlinedAt());
  const uint32_t place = placeOf(location->getFile(), location->getLine());
  if (place != none) {
    result_.places[place].column = location->getColumn();
    result_.places[place].inlinedAt = caller;
  }
  return places_[location] = place == none ? caller : place;
}

uint32_t ValueNamer::placeOf(const llvm::DIFile *file, uint32_t line) {
  if (!file || line == 0)
    return none;
  const auto [known, isNew] = fileIndexes_.try_emplace(file);
  if (isNew)
    known->second =
        files_.internFile(absolutePath(joinPath(file->getDirectory(), file->getFilename())));
  result_.places.push_back({known->second, line});
  return result_.places.size() - 1;
}

bool ValueNamer::wasLiveAcross(llvm::Register origin, llvm::SlotIndex when) const {
  const auto held = held_.find(origin);
  if (held == held_.end())
    return false;
  const auto segment =
      std::ranges::upper_bound(held->second.segments, when, std::less(), &Segment::end);
  return segment != held->second.segments.end() && segment->start < when;
}

} // namespace heatlens
