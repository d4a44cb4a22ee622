#pragma once

#include "indexer/support/bytes.h"

#include <boost/pfr/core.hpp>

#include <bit>
#include <ranges>

namespace heatlens {

/// Plain structs as bytes: their fields in order, with numbers as ULEB128. Nothing names a field,
/// so this is for what one build of heatlens writes and reads. See tagged.h for the rest.

template <typename Value> void pack(const Value &value, ByteWriter &out) {
  if constexpr (std::is_same_v<Value, std::string>) {
    out.sizedString(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    out.littleEndian(std::bit_cast<uint64_t>(double(value)), sizeof(double));
  } else if constexpr (std::is_scalar_v<Value>) {
    out.number(uint64_t(value));
  } else if constexpr (std::ranges::range<Value>) {
    out.number(value.size());
    for (const auto &entry : value)
      pack(entry, out);
  } else if constexpr (requires { value.write(out); }) {
    value.write(out);
  } else {
    boost::pfr::for_each_field(value, [&](const auto &field) { pack(field, out); });
  }
}

template <typename Value> void unpack(ByteReader &bytes, Value &value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = bytes.sizedString();
  } else if constexpr (std::is_floating_point_v<Value>) {
    value = std::bit_cast<double>(bytes.littleEndian(sizeof(double)));
  } else if constexpr (std::is_scalar_v<Value>) {
    value = Value(bytes.number());
  } else if constexpr (std::ranges::range<Value>) {
    for (uint64_t left = bytes.number(); left > 0; --left)
      unpack(bytes, value.emplace_back());
  } else if constexpr (requires { Value::read(bytes); }) {
    value = Value::read(bytes);
  } else {
    boost::pfr::for_each_field(value, [&](auto &field) { unpack(bytes, field); });
  }
}

template <typename Value> std::string packed(const Value &value) {
  ByteWriter out;
  pack(value, out);
  return out.view().str();
}

template <typename Value> Value unpacked(llvm::StringRef content) {
  ByteReader bytes(content);
  Value value;
  unpack(bytes, value);
  return value;
}

} // namespace heatlens
