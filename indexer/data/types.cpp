#include "indexer/data/types.h"

#include "indexer/support/own_code.h"

namespace heatlens {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

bool isStruct(Tag tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

std::string qualifiedNameOf(DWARFDie entry) {
  std::string name;
  llvm::raw_string_ostream out(name);
  llvm::dumpTypeQualifiedName(entry, out);
  return name;
}

// LLVM's getDeclFile() misses a number that GCC keeps in the entry's abbreviation.
BuildLine placeOf(DWARFDie entry) {
  BuildLine place = {"", uint32_t(entry.getDeclLine())};
  llvm::DWARFUnit &unit = *entry.getDwarfUnit()->getLinkedUnit();
  const std::optional<uint64_t> file = toUnsigned(entry.findRecursively(DW_AT_decl_file));
  if (const llvm::DWARFDebugLine::LineTable *lines = unit.getContext().getLineTableForUnit(&unit);
      lines && file)
    lines->getFileNameByIndex(*file, unit.getCompilationDir(),
                              llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                              place.path);
  return place;
}

std::string firstNameIn(const Type &type) {
  for (const Type::Member &member : type.members)
    return member.name.empty() ? firstNameIn(*member.type) : member.name;
  return "";
}

} // namespace

bool Type::isUsersStruct() const { return kind == Kind::Struct && !isSystemFile(place.path); }

const Type *Types::of(DWARFDie owner) {
  // Damaged information may go round in a circle.
  constexpr int mostAliases = 32;
  DWARFDie entry = debug_.entries.holder(owner, DW_AT_type);
  DWARFDie typedefEntry;
  for (int alias = 0; entry && alias < mostAliases; ++alias) {
    entry = debug_.entries.referenced(entry, DW_AT_type);
    if (!entry)
      return nullptr;
    entry = entry.resolveTypeUnitReference();
    if (entry.getTag() == DW_TAG_typedef)
      typedefEntry = entry;
    else if (!llvm::is_contained({DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type,
                                  DW_TAG_atomic_type},
                                 entry.getTag()))
      return read(entry, typedefEntry);
  }
  return nullptr;
}

const Type *Types::read(DWARFDie entry, DWARFDie typedefEntry) {
  if (const auto [known, isNew] = byEntry_.try_emplace(entry.getDebugInfoEntry()); !isNew)
    return known->second;
  const Type *result = nullptr;
  if (isStruct(entry.getTag())) {
    result = readStruct(entry, typedefEntry);
  } else {
    Type type = {.size = toUnsigned(entry.find(DW_AT_byte_size), 0), .entry = entry};
    if (llvm::is_contained(
            {DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type},
            entry.getTag())) {
      type.kind = Type::Kind::Pointer;
      type.size = sizeof(uint64_t);
    } else if (entry.getTag() == DW_TAG_array_type && (type.element = of(entry))) {
      type.kind = Type::Kind::Array;
      type.size = type.element->size * elementsOf(entry);
    }
    result = &types_.emplace_back(std::move(type));
  }
  return byEntry_[entry.getDebugInfoEntry()] = result;
}

uint64_t Types::elementsOf(DWARFDie array) const {
  uint64_t count = 1;
  for (const DWARFDie range : array.children()) {
    const std::optional<uint64_t> last = toUnsigned(range.find(DW_AT_upper_bound));
    count *= last ? *last + 1 : toUnsigned(range.find(DW_AT_count), 0);
  }
  return count;
}

const Type *Types::readStruct(DWARFDie entry, DWARFDie typedefEntry) {
  if (entry.find(DW_AT_declaration))
    entry = definitionOf(entry);
  if (!entry)
    return nullptr;
  const bool hasName = !debug_.entries.string(entry, DW_AT_name).empty();
  Type type = {.kind = entry.getTag() == DW_TAG_union_type ? Type::Kind::Union : Type::Kind::Struct,
               .size = toUnsigned(entry.find(DW_AT_byte_size), 0),
               .name = hasName        ? qualifiedNameOf(entry)
                       : typedefEntry ? qualifiedNameOf(typedefEntry)
                                      : "(anonymous)",
               .place = placeOf(entry),
               .entry = entry};
  const auto [known, isNew] = structs_.try_emplace({type.name, type.size, type.place.line});
  if (!isNew)
    return known->second;
  for (const DWARFDie child : entry.children())
    if ((child.getTag() == DW_TAG_member || child.getTag() == DW_TAG_inheritance) &&
        !child.find(DW_AT_declaration))
      readMember(child, type);
  return known->second = &types_.emplace_back(std::move(type));
}

void Types::readMember(DWARFDie entry, Type &owner) {
  constexpr uint64_t bitsInByte = 8;
  Type::Member member = {debug_.entries.string(entry, DW_AT_name).str(), 0, 0, of(entry), entry};
  const std::optional<llvm::DWARFFormValue> location = entry.find(DW_AT_data_member_location);
  // A virtual base has no fixed place.
  if (!member.type || (location && !toUnsigned(location)) ||
      (member.type->hasMembers() && member.type->members.empty()))
    return;
  member.offset = toUnsigned(location, 0);
  member.size = member.type->size;
  if (const std::optional<uint64_t> firstBit = toUnsigned(entry.find(DW_AT_data_bit_offset))) {
    member.offset = *firstBit / bitsInByte;
    member.size = llvm::divideCeil(
        *firstBit % bitsInByte + toUnsigned(entry.find(DW_AT_bit_size), 1), bitsInByte);
  }
  owner.members.push_back(std::move(member));
}

void Types::indexDefinitions(DWARFDie scope) {
  for (const DWARFDie child : scope.children()) {
    if (isStruct(child.getTag()) && !child.find(DW_AT_declaration))
      (*definitions_)[debug_.entries.string(child, DW_AT_name)].push_back(child);
    if (isStruct(child.getTag()) || child.getTag() == DW_TAG_namespace)
      indexDefinitions(child);
  }
}

DWARFDie Types::definitionOf(DWARFDie declaration) {
  if (!definitions_) {
    definitions_.emplace();
    for (llvm::DWARFUnit *unit : debug_.units)
      indexDefinitions(unit->getUnitDIE(/*ExtractUnitDIEOnly=*/false));
  }
  const std::string name = qualifiedNameOf(declaration);
  DWARFDie found;
  for (const DWARFDie candidate : (*definitions_)[debug_.entries.string(declaration, DW_AT_name)]) {
    if (qualifiedNameOf(candidate) != name)
      continue;
    // In C, two files may each have a struct of this name.
    if (found && found.getDeclLine() != candidate.getDeclLine())
      return {};
    found = candidate;
  }
  return found;
}

StructLayout Types::layoutOf(const Type &type) const {
  StructLayout layout = {type.name, type.place, type.size};
  if (type.kind == Type::Kind::Union)
    layout.fields = {{firstNameIn(type) + "|…", "union", 0, type.size}};
  else
    addFields(type, {}, layout.fields);
  std::ranges::stable_sort(layout.fields, {}, &FieldLayout::offset);
  return layout;
}

void Types::addFields(const Type &type, const FieldLayout &outer,
                      std::vector<FieldLayout> &fields) const {
  for (const Type::Member &member : type.members) {
    const bool isAnonymousUnion = member.name.empty() && member.type->kind == Type::Kind::Union;
    const std::string name = isAnonymousUnion ? firstNameIn(*member.type) + "|…" : member.name;
    FieldLayout field = {outer.name + (outer.name.empty() || name.empty() ? "" : ".") + name, "",
                         outer.offset + member.offset, member.size, outer.declarations};
    if (!member.name.empty() && member.entry.getDeclLine() != 0)
      field.declarations.push_back({member.name, placeOf(member.entry)});
    if (member.type->isUsersStruct() || (member.type->kind == Type::Kind::Struct && name.empty())) {
      addFields(*member.type, field, fields);
      continue;
    }
    llvm::raw_string_ostream out(field.type);
    llvm::dumpTypeUnqualifiedName(debug_.entries.referenced(member.entry, DW_AT_type), out);
    fields.push_back(std::move(field));
  }
}

} // namespace heatlens
