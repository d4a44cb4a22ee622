// Plain structs as protocol buffers, for what outlives a build of heatlens. A field's tag is its
// position in its struct, from 1. So any stored struct may gain fields at its end, at any depth,
// and none may be removed or moved. A reader skips the fields that it does not know, and leaves
// those that are missing at their defaults.
#pragma once

#include "indexer/support/error.h"

#include <boost/pfr/core.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <ranges>

namespace heatlens::tagged {

template <typename Struct> std::string encode(const Struct &value);

namespace detail {

using protozero::pbf_wire_type;

template <typename Value> void write(protozero::pbf_writer &out, uint32_t tag, const Value &value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    out.add_string(tag, value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    out.add_double(tag, value);
  } else if constexpr (std::is_scalar_v<Value>) {
    out.add_uint64(tag, uint64_t(value));
  } else if constexpr (std::ranges::range<Value>) {
    for (const auto &entry : value)
      write(out, tag, entry);
  } else {
    out.add_message(tag, encode(value));
  }
}

inline void expect(const protozero::pbf_reader &in, pbf_wire_type type) {
  if (in.wire_type() != type)
    fail("the field {0} has the wrong type", in.tag());
}

template <typename Struct> void readFields(protozero::pbf_reader in, Struct &value, int depth);

template <typename Value> void read(protozero::pbf_reader &in, Value &value, int depth) {
  if constexpr (std::is_same_v<Value, std::string>) {
    expect(in, pbf_wire_type::length_delimited);
    value = in.get_string();
  } else if constexpr (std::is_floating_point_v<Value>) {
    expect(in, pbf_wire_type::fixed64);
    value = in.get_double();
  } else if constexpr (std::is_scalar_v<Value>) {
    expect(in, pbf_wire_type::varint);
    value = Value(in.get_uint64());
  } else if constexpr (std::ranges::range<Value>) {
    read(in, value.emplace_back(), depth);
  } else {
    expect(in, pbf_wire_type::length_delimited);
    readFields(in.get_message(), value, depth + 1);
  }
}

template <typename Struct> void readFields(protozero::pbf_reader in, Struct &value, int depth) {
  constexpr int deepest = 16;
  if (depth > deepest)
    fail("fields are nested more than {0} deep", deepest);
  while (in.next()) {
    const uint32_t tag = in.tag();
    if (tag > boost::pfr::tuple_size_v<Struct>)
      in.skip();
    boost::pfr::for_each_field(value, [&](auto &field, size_t position) {
      if (position + 1 == tag)
        read(in, field, depth);
    });
  }
}

} // namespace detail

template <typename Struct> std::string encode(const Struct &value) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  boost::pfr::for_each_field(
      value, [&](const auto &field, size_t position) { detail::write(out, position + 1, field); });
  return bytes;
}

/// Throws Error, which does not name the file, if the bytes are damaged.
template <typename Struct> Struct decode(llvm::StringRef bytes) try {
  Struct value;
  detail::readFields({bytes.data(), bytes.size()}, value, 0);
  return value;
} catch (const protozero::exception &) {
  throw Error("a field is malformed");
}

} // namespace heatlens::tagged
