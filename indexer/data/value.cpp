#include "indexer/data/value.h"

namespace heatlens {
namespace {

/// Of a pointer that walks through a local or a global array.
constexpr uint64_t mostStride = 4096;

int64_t wrappingSum(int64_t left, int64_t right) {
  return int64_t(uint64_t(left) + uint64_t(right));
}

uint64_t distanceOf(int64_t one, int64_t other) {
  return uint64_t(std::max(one, other)) - uint64_t(std::min(one, other));
}

/// C lets a struct end in an array of no or one element, which then goes on.
bool goesOn(const Type &type) {
  if (type.kind == Type::Kind::Array)
    return type.size <= type.element->size;
  return type.kind == Type::Kind::Struct && !type.members.empty() &&
         goesOn(*type.members.back().type);
}

const Type::Member *memberAt(const Type &type, uint64_t offset) {
  for (const Type::Member &member : llvm::reverse(type.members))
    if (offset >= member.offset && (offset < member.offset + member.size ||
                                    (&member == &type.members.back() && goesOn(*member.type))))
      return &member;
  return nullptr;
}

std::optional<Part> descend(const Type *type, uint64_t offset, uint64_t step, uint64_t width) {
  Part part;
  bool startsAnew = true;
  while (type->kind == Type::Kind::Array || type->hasMembers()) {
    if (type->kind == Type::Kind::Array) {
      part.isInArray = true;
      type = type->element;
      if (type->size == 0 || step % type->size != 0)
        return type->hasMembers() ? std::nullopt : std::optional(part);
      offset %= type->size;
      step = 0;
      startsAnew = type->isUsersStruct() || !part.owner;
      continue;
    }
    // A library's wrapper, such as a list's node, stands back for the user's struct in it.
    if (std::exchange(startsAnew, false) || (type->isUsersStruct() && !part.owner->isUsersStruct()))
      part = {type, offset, nullptr, part.isInArray};
    if (type->kind == Type::Kind::Union)
      return step == 0 ? std::optional(part) : std::nullopt;
    const Type::Member *member = memberAt(*type, offset);
    if (!member)
      return std::nullopt;
    offset -= member->offset;
    type = member->type;
  }
  if (step != 0)
    return std::nullopt;
  part.type = offset == 0 && width == type->size ? type : nullptr;
  return part;
}

} // namespace

KnownValue operator+(const KnownValue &left, const KnownValue &right) {
  if (!left.isNumber() && !right.isNumber())
    return {};
  KnownValue sum = left.isNumber() ? right : left;
  sum.offset = wrappingSum(left.offset, right.offset);
  sum.step = std::gcd(left.step, right.step);
  sum.origin = sum.isNumber() ? nullptr : sum.origin;
  return sum.isNumber() && sum.step == 1 ? KnownValue() : sum;
}

KnownValue operator*(const KnownValue &value, int64_t factor) {
  if (factor == 1)
    return value;
  const KnownValue number = value.isNumber() ? value : KnownValue();
  return {.offset = int64_t(uint64_t(number.offset) * uint64_t(factor)),
          .step = number.step * distanceOf(factor, 0)};
}

KnownValue eitherOf(const KnownValue &one, const KnownValue &other) {
  if (one.isNull() && !other.isNumber())
    return other;
  if (other.isNull() && !one.isNumber())
    return one;
  if (one.base != other.base || one.type != other.type)
    return {};
  KnownValue either = one;
  either.step = std::gcd(std::gcd(one.step, other.step), distanceOf(one.offset, other.offset));
  either.origin = one.origin == other.origin ? one.origin : nullptr;
  // These may be two different variables.
  if (one.base != KnownValue::Base::Object && !one.isNumber() &&
      distanceOf(one.offset, other.offset) > mostStride)
    return {};
  return either;
}

bool holdsAt(const Type &outer, const Type &inner, int64_t offset) {
  if (outer.size == 0)
    return false;
  const auto size = int64_t(outer.size);
  const uint64_t within = (offset % size + size) % size;
  if (&outer == &inner)
    return within == 0;
  const Type::Member *member = outer.kind == Type::Kind::Struct ? memberAt(outer, within) : nullptr;
  return member && holdsAt(*member->type, inner, int64_t(within - member->offset));
}

std::optional<Part> partOf(const Type &type, int64_t offset, uint64_t step, uint64_t width,
                           bool isRepeated) {
  const auto size = int64_t(type.size);
  const bool isInside = offset >= 0 && (offset < size || goesOn(type));
  if (isInside && (step == 0 || !isRepeated || size == 0 || step % size != 0 || goesOn(type)))
    return descend(&type, offset, step, width);
  // Past the end of a lone object lies what a cast leads to, and not its neighbour.
  const bool isNeighbour = step != 0 || offset < 0 || !type.hasMembers();
  if (!isRepeated || size == 0 || step % size != 0 || !isNeighbour || goesOn(type))
    return std::nullopt;
  const std::optional<Part> part = descend(&type, (offset % size + size) % size, 0, width);
  return part && (isInside || part->type || step != 0 || !type.hasMembers()) ? part : std::nullopt;
}

} // namespace heatlens
