#pragma once

#include "indexer/data/types.h"

#include <numeric>

namespace heatlens {

/// What is known of a register: it is its base, plus `offset`, plus some multiple of `step`.
struct KnownValue {
  enum class Base : uint8_t {
    /// A number, or a pointer to something that is not known.
    Zero,
    /// The start of an object of `type`.
    Object,
    /// The stack pointer before the function was called.
    Frame,
    /// The binary's address 0.
    Binary
  };

  Base base = Base::Zero;
  const Type *type = nullptr;
  int64_t offset = 0;
  /// 0 if the offset is exact.
  uint64_t step = 1;
  /// What it was loaded from, or the variable that has it. Null if that is not known.
  const std::string *origin = nullptr;

  static KnownValue constant(int64_t number) { return {.offset = number, .step = 0}; }
  bool isNumber() const { return base == Base::Zero; }
  bool isNull() const { return isNumber() && offset == 0 && step == 0; }
  bool isInFrame() const { return base == Base::Frame && step == 0; }
  bool operator==(const KnownValue &) const = default;
};

KnownValue operator+(const KnownValue &left, const KnownValue &right);
KnownValue operator*(const KnownValue &value, int64_t factor);
/// What holds for both, where two ways meet.
KnownValue eitherOf(const KnownValue &one, const KnownValue &other);

/// Where in an object some bytes lie.
struct Part {
  /// The struct whose field that is, and the offset there. An array's element counts as a struct of
  /// its own. Null if it is in no struct.
  const Type *owner = nullptr;
  uint64_t offset = 0;
  /// Null unless the bytes are exactly one thing.
  const Type *type = nullptr;
  bool isInArray = false;
};

/// Whether an object of `outer`, or one of its neighbours, has one of `inner` at this offset.
bool holdsAt(const Type &outer, const Type &inner, int64_t offset);

/// Empty where that would be a guess. With `isRepeated`, more objects of the type may lie around
/// it.
std::optional<Part> partOf(const Type &type, int64_t offset, uint64_t step, uint64_t width,
                           bool isRepeated);

} // namespace heatlens
