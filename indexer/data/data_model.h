#pragma once

#include "indexer/profile/record.h"

#include <string>
#include <vector>

/// What instructions load and store, by the names that the source has for it.
namespace heatlens {

struct BuildLine {
  /// As the compiler saw it.
  std::string path;
  uint32_t line = 0;

  auto operator<=>(const BuildLine &) const = default;
};

/// A member that is not taken apart any further: not a base, and not a struct of the user's.
struct FieldLayout {
  struct Declaration {
    std::string name;
    BuildLine place;
  };

  /// Its path, such as "motion.speed".
  std::string name;
  std::string type;
  uint64_t offset = 0;
  /// 0 for an array that goes on past its struct's end.
  uint64_t size = 0;
  /// Of each step of its path.
  std::vector<Declaration> declarations;

  bool overlaps(uint64_t start, uint64_t bytes) const {
    return start + bytes > offset && (size == 0 || start < offset + size);
  }
};

struct StructLayout {
  std::string name;
  BuildLine place;
  uint64_t size = 0;
  /// By their offsets.
  std::vector<FieldLayout> fields;
};

/// Where a thread's access went, at one of its samples.
struct Touch {
  uint32_t process = 0;
  uint32_t thread = 0;
  uint64_t time = 0;
  uint64_t address = 0;
  /// The address is the one that the linker gave.
  bool isLinked = false;
};

struct DataAccess {
  enum class Kind {
    Unresolved,
    Field,
    Global,
    /// What a named pointer or array has, where that is no struct.
    Element,
    Local,
    /// Of a value that had no room in the registers. Its name may be empty.
    Spill,
    /// Saved registers, arguments and temporaries.
    OtherStack
  };

  uint64_t address = 0;
  Kind kind = Kind::Unresolved;
  /// "item::nkey", "l_True", "values[]".
  std::string name;
  /// For a field: an index in NamedData::structs, and where in that struct.
  uint32_t layout = none;
  uint64_t offset = 0;
  uint32_t width = 0;
  bool stores = false;
  bool isOnStack = false;
  /// The weight of the samples that it caused.
  uint64_t cost = 0;
  /// The weight of the samples in its block.
  uint64_t blockCost = 0;
  /// With a cost or touches: its line, and those of the calls that it is inlined through.
  std::vector<BuildLine> lines;
  std::vector<Touch> touches;
};

struct NamedData {
  std::vector<StructLayout> structs;
  /// For each function in turn, in order.
  std::vector<DataAccess> accesses;
  bool isFromClang = false;
};

} // namespace heatlens
