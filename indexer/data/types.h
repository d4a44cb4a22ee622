#pragma once

#include "indexer/binary/debug_info.h"
#include "indexer/data/data_model.h"

#include <deque>

namespace heatlens {

/// Without qualifiers and typedefs. Equal structs of different units are one.
struct Type {
  enum class Kind { Scalar, Pointer, Array, Struct, Union };
  struct Member {
    /// Empty for a base, and for an anonymous struct or union.
    std::string name;
    uint64_t offset = 0;
    uint64_t size = 0;
    const Type *type = nullptr;
    llvm::DWARFDie entry;
  };

  Kind kind = Kind::Scalar;
  /// 0 if it is not known.
  uint64_t size = 0;
  /// These three are for a struct or a union.
  std::string name;
  BuildLine place;
  std::vector<Member> members;
  /// Of an array.
  const Type *element = nullptr;
  llvm::DWARFDie entry;

  bool hasMembers() const { return kind == Kind::Struct || kind == Kind::Union; }
  bool isUsersStruct() const;
};

/// Reads types from DWARF as they are asked for. Only for a worker.
class Types {
public:
  explicit Types(const DebugInfo &debug) : debug_(debug) {}

  /// The type that an entry has, such as a variable. Null for void.
  const Type *of(llvm::DWARFDie owner);
  const Type *pointeeOf(const Type &pointer) { return of(pointer.entry); }
  StructLayout layoutOf(const Type &type) const;

private:
  const Type *read(llvm::DWARFDie entry, llvm::DWARFDie typedefEntry);
  const Type *readStruct(llvm::DWARFDie entry, llvm::DWARFDie typedefEntry);
  void readMember(llvm::DWARFDie entry, Type &owner);
  uint64_t elementsOf(llvm::DWARFDie array) const;
  /// Clang describes a class in full only in the unit that constructs it.
  llvm::DWARFDie definitionOf(llvm::DWARFDie declaration);
  void indexDefinitions(llvm::DWARFDie scope);
  void addFields(const Type &type, const FieldLayout &outer,
                 std::vector<FieldLayout> &fields) const;

  const DebugInfo &debug_;
  std::deque<Type> types_;
  llvm::DenseMap<const llvm::DWARFDebugInfoEntry *, const Type *> byEntry_;
  std::map<std::tuple<std::string, uint64_t, uint32_t>, const Type *> structs_;
  /// By their plain names.
  std::optional<llvm::StringMap<std::vector<llvm::DWARFDie>>> definitions_;
};

} // namespace heatlens
