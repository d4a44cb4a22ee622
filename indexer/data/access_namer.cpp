#include "indexer/data/access_namer.h"

#include "indexer/binary/x86_address.h"
#include "indexer/data/spill_slots.h"

#include <llvm/Object/ELFObjectFile.h>

namespace heatlens {
namespace {

using Flow = Instruction::Flow;
using Kind = DataAccess::Kind;
using Base = KnownValue::Base;

constexpr int64_t word = sizeof(uint64_t);

uint64_t firstFixedAddressOf(const BinaryFile &file) {
  const auto *elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(&file.object());
  const CodeLayout layout = file.codeLayout();
  return elf && elf->getEType() == llvm::ELF::ET_EXEC && !layout.parts.empty()
             ? layout.parts.front().address - layout.parts.front().offset
             : UINT64_MAX;
}

MachineState withStackAt(int64_t offset) {
  MachineState state;
  state.registers[x86::RSP] = {Base::Frame, nullptr, offset, 0};
  return state;
}

bool goesOn(const Instruction &instruction) {
  return llvm::is_contained({Flow::Next, Flow::Call, Flow::Branch}, instruction.flow);
}

/// The instructions that no other leads to directly, which a table of jumps then may.
std::vector<uint32_t> unreachedIn(llvm::ArrayRef<Instruction> code) {
  std::vector<bool> isReached(code.size() + 1);
  isReached[0] = true;
  for (const Instruction &instruction : code)
    if (instruction.target != none)
      isReached[instruction.target] = true;
  std::vector<uint32_t> unreached;
  for (uint32_t at = 0; at < code.size(); ++at) {
    if (!isReached[at] && code[at].isPadding)
      continue;
    if (!isReached[at])
      unreached.push_back(at);
    isReached[at + 1] = isReached[at + 1] || goesOn(code[at]);
  }
  return unreached;
}

/// Where in the frame a variable is, if it is there.
std::optional<int64_t> frameOffsetOf(const VariablePlace &place, const MachineState &state) {
  if (place.kind == VariablePlace::Kind::InFrame)
    return place.offset;
  const KnownValue &base = state.registers[place.number];
  return place.kind == VariablePlace::Kind::InMemory && base.isInFrame()
             ? std::optional(base.offset + place.offset)
             : std::nullopt;
}

/// Whether a pointer that was followed here says at least as much as the variable that has it.
bool saysMore(const KnownValue &followed, const KnownValue &declared) {
  if (followed.base == Base::Frame || followed.base == Base::Binary)
    return !declared.type->hasMembers();
  if (followed.base != Base::Object)
    return false;
  if (!declared.type->hasMembers())
    return followed.origin || followed.type->hasMembers();
  if (followed.type == declared.type)
    return followed.type->size > 0 && followed.step % followed.type->size == 0 &&
           (followed.step != 0 || followed.offset == declared.offset) &&
           (followed.offset - declared.offset) % int64_t(followed.type->size) == 0;
  // The `this` of a member or of a base points into a larger object.
  const int64_t start = followed.offset - declared.offset;
  return followed.type->isUsersStruct() && followed.type->size >= declared.type->size &&
         (followed.step == 0 || followed.step % followed.type->size == 0) &&
         holdsAt(*followed.type, *declared.type, start);
}

std::string nameInRegister(unsigned number, llvm::ArrayRef<const VariablePlace *> places) {
  for (const VariablePlace *place : places)
    if (place->kind == VariablePlace::Kind::InRegister && place->number == number &&
        place->offset == 0)
      return place->variable->name;
  return "";
}

} // namespace

AccessNamer::AccessNamer(const DebugInfo &debug)
    : target_(debug.binary.object().makeTriple().str()),
      firstAddress_(firstFixedAddressOf(debug.binary)), types_(debug), variables_(debug, types_) {}

std::vector<std::pair<uint32_t, DataAccess>>
AccessNamer::accessesIn(llvm::ArrayRef<Instruction> code, bool isColdPart) {
  const llvm::DWARFDie function =
      code.empty() ? llvm::DWARFDie() : variables_.functionAt(code.front().address);
  const std::vector<VariablePlace> all =
      function ? variables_.placesIn(function) : std::vector<VariablePlace>();
  std::vector<Places> places(code.size() + 1);
  for (const VariablePlace &place : all)
    for (const auto *at = std::ranges::lower_bound(code, place.begin, {}, &Instruction::address);
         at != code.end() && at->address < place.end; ++at)
      places[at - code.begin()].push_back(&place);
  // Where a cold part is entered, the depth of the stack is not known.
  constexpr int64_t unknownDepth = -(int64_t(1) << 41);
  MachineState state = withStackAt(isColdPart ? unknownDepth : -word);
  const std::map<uint32_t, MachineState> states = statesAtBlocks(code, places, state);

  std::vector<std::pair<uint32_t, DataAccess>> accesses;
  accesses.reserve(code.size());
  SpillSlots spills;
  for (uint32_t at = 0; at < code.size(); ++at) {
    if (const auto known = states.find(at); known != states.end())
      state = known->second;
    else if (!goesOn(code[at - 1]))
      state = withStackAt(unknownDepth);
    const Effect effect = effectOf(code[at]);
    const KnownValue address = effect.addressIn(state);
    if (effect.takesAddress() && address.base == Base::Frame)
      spills.noteAddressTaken(address.offset);
    if (effect.copiesStackPointer())
      spills.noteAddressTaken(state.registers[x86::RSP].offset);
    const std::optional<Named> named = step(code[at], places[at], state);
    if (!named)
      continue;
    DataAccess &access = accesses.emplace_back(at, named->access).second;
    if (access.kind != Kind::OtherStack || !address.isInFrame())
      continue;
    if (const std::optional<unsigned> moved = effect.movedRegister(); moved && access.name.empty())
      access.name = nameInRegister(*moved, places[access.stores ? at : at + 1]);
    spills.note(address.offset, access);
  }
  spills.finish();
  return accesses;
}

std::map<uint32_t, MachineState> AccessNamer::statesAtBlocks(llvm::ArrayRef<Instruction> code,
                                                             llvm::ArrayRef<Places> places,
                                                             const MachineState &atEntry) {
  std::vector<bool> isTarget(code.size());
  for (const Instruction &instruction : code)
    if (instruction.target != none)
      isTarget[instruction.target] = true;
  const std::vector<uint32_t> unreached = unreachedIn(code);
  std::map<uint32_t, MachineState> states;
  std::set<uint32_t> pending;
  const auto reach = [&](uint32_t at, const MachineState &state) {
    const auto [known, isNew] = states.try_emplace(at, state);
    known->second.multiples = {};
    if (isNew || known->second.allow(state))
      pending.insert(at);
  };
  // All indirect jumps meet in one state first, or an interpreter would take its size squared.
  const auto viaTable = uint32_t(code.size());
  reach(0, atEntry);
  while (!pending.empty()) {
    uint32_t at = pending.extract(pending.begin()).value();
    MachineState state = states.at(at);
    if (at == viaTable)
      for (const uint32_t target : unreached)
        reach(target, state);
    for (; at < code.size(); ++at) {
      step(code[at], places[at], state);
      if (code[at].target != none || code[at].flow == Flow::IndirectJump)
        reach(code[at].target != none ? code[at].target : viaTable, state);
      if (!goesOn(code[at]))
        break;
      if (at + 1 < code.size() && isTarget[at + 1]) {
        reach(at + 1, state);
        break;
      }
    }
  }
  return states;
}

std::optional<AccessNamer::Named> AccessNamer::step(const Instruction &instruction,
                                                    const Places &places, MachineState &state) {
  for (const VariablePlace *place : places)
    learnFrom(*place, state);
  const Effect effect = effectOf(instruction);
  std::optional<Named> named;
  if (effect.loads() || effect.stores()) {
    const auto [width, isNew] = widths_.try_emplace(instruction.code.getOpcode());
    if (isNew)
      width->second =
          x86::memoryWidthOf(printInstruction(*printer_, instruction.code, 0, *target_.subtarget));
    named = resolve(effect.addressIn(state), width->second, places, state);
    named->access.address = instruction.address;
    named->access.width = width->second;
    named->access.stores = effect.stores() && instruction.flow != Flow::Call;
  }
  effect.apply(instruction.flow == Flow::Call ? returnedBy(instruction)
               : named                        ? named->content
                                              : KnownValue(),
               state);
  return named;
}

void AccessNamer::learnFrom(const VariablePlace &place, MachineState &state) {
  KnownValue &followed = state.registers[place.number];
  if (place.kind == VariablePlace::Kind::InFrame || place.number == x86::RSP)
    return;
  const Variable &variable = *place.variable;
  KnownValue declared;
  if (place.kind == VariablePlace::Kind::InMemory) {
    // The caller's copy of an argument, or room for the result.
    if (variable.type->hasMembers() && followed.base != Base::Frame)
      declared = {Base::Object, variable.type, int64_t(place.first), 0};
  } else if (const std::optional<Part> part =
                 partOf(*variable.type, int64_t(place.first), 0, word, false)) {
    declared = valueOf(part->type, &variable.name);
  }
  if (declared.base != Base::Object || followed.isNull())
    return;
  declared.offset -= place.offset;
  if (!saysMore(followed, declared))
    followed = declared;
}

KnownValue AccessNamer::returnedBy(const Instruction &call) {
  uint64_t callee = 0;
  if (!target_.analysis->evaluateBranch(call.code, call.address, call.size, callee))
    return {};
  const llvm::DWARFDie function = variables_.functionAt(callee);
  return function ? valueOf(types_.of(function), nullptr) : KnownValue();
}

KnownValue AccessNamer::valueOf(const Type *type, const std::string *origin) {
  const Type *pointee =
      type && type->kind == Type::Kind::Pointer ? types_.pointeeOf(*type) : nullptr;
  return pointee ? KnownValue{Base::Object, pointee, 0, 0, origin} : KnownValue{.origin = origin};
}

AccessNamer::Named AccessNamer::resolve(const KnownValue &address, uint64_t width,
                                        const Places &places, const MachineState &state) {
  if (address.base == Base::Frame) {
    Named named = inFrame(address, width, places, state);
    named.access.isOnStack = true;
    return named;
  }
  if (address.base == Base::Binary) {
    const auto [global, start] = variables_.globalBefore(address.offset);
    return global ? inVariable(*global, Kind::Global, address.offset - int64_t(start), address.step,
                               width)
                  : Named();
  }
  if (address.base != Base::Object)
    return {};
  const std::string name = address.origin ? *address.origin + "[]" : "";
  std::optional<Part> part =
      partOf(*address.type, address.offset, address.step, width, /*isRepeated=*/true);
  // Whatever its offset, it is in that array.
  if (!part && !address.type->hasMembers() && address.type->kind != Type::Kind::Array)
    part.emplace();
  return part ? describe(*part, Kind::Element, name, width) : Named();
}

AccessNamer::Named AccessNamer::inFrame(const KnownValue &address, uint64_t width,
                                        const Places &places, const MachineState &state) {
  Named named = {{.kind = Kind::OtherStack}};
  if (const auto slot = state.slots.find(address.offset);
      address.step == 0 && width == word && slot != state.slots.end())
    named.content = slot->second;
  for (const VariablePlace *place : places) {
    const std::optional<int64_t> start = frameOffsetOf(*place, state);
    if (!start || uint64_t(address.offset - *start) >= place->size)
      continue;
    Named inIt = inVariable(*place->variable, Kind::Local,
                            address.offset - *start + int64_t(place->first), address.step, width);
    if (place->isHome && inIt.access.kind != Kind::Unresolved)
      return inIt;
    named.access.name = place->variable->name;
    if (named.content.isNumber())
      named.content = inIt.content;
  }
  return named;
}

AccessNamer::Named AccessNamer::inVariable(const Variable &variable, Kind kind, int64_t offset,
                                           uint64_t step, uint64_t width) {
  const std::optional<Part> part =
      partOf(*variable.type, offset, step, width, /*isRepeated=*/false);
  return part ? describe(*part, kind, variable.name + (part->isInArray ? "[]" : ""), width)
              : Named();
}

AccessNamer::Named AccessNamer::describe(const Part &part, Kind kind, const std::string &name,
                                         uint64_t width) {
  DataAccess access = {.kind = name.empty() ? Kind::Unresolved : kind, .name = name};
  // Of a library's struct, the variable says more than the field does.
  if (part.owner && (part.owner->isUsersStruct() || name.empty() || kind == Kind::Element)) {
    const auto [layout, isNew] = layouts_.try_emplace(part.owner, structs.size());
    if (isNew)
      structs.push_back(types_.layoutOf(*part.owner));
    std::vector<llvm::StringRef> fields;
    for (const FieldLayout &field : structs[layout->second].fields)
      if (field.overlaps(part.offset, width))
        fields.emplace_back(field.name);
    if (fields.empty() && part.offset >= part.owner->size &&
        !structs[layout->second].fields.empty())
      fields.emplace_back(structs[layout->second].fields.back().name);
    access = {.kind = Kind::Field,
              .name = part.owner->name + "::" + llvm::join(fields, ", "),
              .layout = layout->second,
              .offset = part.offset};
  }
  const KnownValue content =
      valueOf(part.type, access.name.empty() ? nullptr : interned(access.name));
  return {std::move(access), content};
}

} // namespace heatlens
