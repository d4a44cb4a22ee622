#pragma once

#include "indexer/profile/record.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <array>
#include <bit>

/// The layout of an index file, which docs/index-format.md describes. Users keep these files, so a
/// change needs a new version number and a reader for the old one in migrations/.
namespace heatlens::index_format {

static_assert(std::endian::native == std::endian::little, "tables are mapped as they are");

constexpr llvm::StringLiteral magic = "\x89HEATIDX";
constexpr uint64_t version = 2;
constexpr size_t pageBytes = 4096;

enum Section {
  Records,
  Nodes,
  Functions,
  Totals,
  Places,
  Names,
  Guids,
  SymbolList,
  Recorded,
  Info,
  Count
};

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// The end of the file.
struct Directory {
  std::array<Extent, Section::Count> sections;
  uint64_t guidBuckets = 0; ///< From the start of the Guids section.
  uint64_t pagedBytes = 0;  ///< Where the pages end and their checksums start.
  uint64_t checksum = 0;    ///< Of the fields above.
};

/// A calling context, in a trie whose root, node 0, stands for no function. A parent comes before
/// its children, and a node's next sibling before the node.
struct Node {
  FunctionId function = none;
  NodeId parent = none;
  NodeId firstChild = none;
  NodeId nextSibling = none;
  Location callSite;      ///< In the parent.
  uint64_t inclusive = 0; ///< The totals of its record and of all contexts under it.
  uint64_t record = 0;    ///< File offset, or 0 if the context is only a caller of others.
};
constexpr NodeId rootNode = 0;

struct Function {
  uint64_t guid = 0;
  uint64_t name = 0; ///< Offset in Names.
  uint64_t firstPlace = 0;
  uint32_t nameSize = 0; ///< 0 if only the GUID is known.
  uint32_t places = 0;
  FunctionId firstVariant = none; ///< Lists the functions that have this name plus a suffix.
  FunctionId nextVariant = none;
};

struct FunctionTotals {
  uint64_t self = 0;
  uint64_t total = 0;     ///< With what is inlined into it.
  uint64_t inclusive = 0; ///< With all contexts under it. A recursive sample counts once.
};

static_assert(sizeof(Node) == 40 && sizeof(Function) == 40 && sizeof(FunctionTotals) == 24);

/// For llvm/Support/OnDiskHashTable.h: from a GUID to the offset of its entry in Functions.
struct GuidTableTraits {
  using internal_key_type = uint64_t;
  using external_key_type = uint64_t;
  using data_type = uint64_t;
  using hash_value_type = uint32_t;
  using offset_type = uint32_t;
  using Lengths = std::pair<offset_type, offset_type>;

  static constexpr size_t entryBytes = sizeof(hash_value_type) + 2 * sizeof(uint64_t);

  static uint32_t ComputeHash(uint64_t guid) { return guid ^ guid >> 32; }
  static bool EqualKey(uint64_t left, uint64_t right) { return left == right; }
  static uint64_t GetInternalKey(uint64_t guid) { return guid; }

  static Lengths ReadKeyDataLength(const unsigned char *&) { return {8, 8}; }
  static uint64_t ReadKey(const unsigned char *bytes, offset_type) {
    return llvm::support::endian::read64le(bytes);
  }
  static uint64_t ReadData(uint64_t, const unsigned char *bytes, offset_type) {
    return llvm::support::endian::read64le(bytes);
  }
};

} // namespace heatlens::index_format
