#pragma once

#include "indexer/profile/record.h"
#include "indexer/source/unit_map.h"

#include <string>
#include <vector>

namespace heatlens {

/// Machine code with its lines, as workers hand it over. It may come from a binary, from compiling
/// a file or from assembly text.

/// A function's own code, or one inlined copy of a function.
struct CodeScope {
  std::string function;
  uint32_t functionLine = 0;
  uint32_t parent = none;
  uint32_t callFile = 0;
  uint32_t callLine = 0;
  uint32_t callDiscriminator = 0;
};

/// Lasts until the next row.
struct CodeRow {
  uint64_t address = 0;
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t discriminator = 0;
  uint32_t scope = none;
  uint32_t column = 0;
};

/// A symbol at an address, or one that a relocation there refers to.
struct CodeSymbol {
  uint64_t address = 0;
  std::string name;
  /// For a relocation that stays inside its function.
  uint64_t target = UINT64_MAX;
};

struct ParsedOperand {
  enum class Kind { Register, Immediate, Symbolic };
  Kind kind = Kind::Symbolic;
  uint64_t value = 0;
};

struct ParsedInstruction {
  uint32_t opcode = 0;
  uint32_t flags = 0;
  std::vector<ParsedOperand> operands;
  std::string text;
  uint32_t target = none; ///< The index of the instruction that it branches to.
};

/// Instructions between llvm-mca's markers, by their indexes.
struct CodeRegion {
  std::string name;
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct FunctionCode {
  std::string name;
  uint64_t address = 0;
  std::string bytes;
  /// In place of `bytes`, for assembly text. Then an instruction's address is its index.
  std::vector<ParsedInstruction> parsed;
  /// A parent comes before its children.
  std::vector<CodeScope> scopes;
  std::vector<CodeRow> rows;
  std::vector<CodeSymbol> relocations;
  /// The labels that heatlens put on spill code.
  std::vector<CodeSymbol> labels;
  std::vector<CodeRegion> regions;
};

struct UnitCode {
  std::string triple;
  std::string features;
  /// The compiler, and its flags if it recorded them.
  std::string producer;
  std::vector<SourceFile> files;
  std::vector<FunctionCode> functions;
};

struct FunctionSymbol {
  uint64_t address = 0;
  std::string name;
  uint32_t unit = none; ///< None if it has no debug information.
};

constexpr llvm::StringLiteral spillLabelPrefix = "heatlens.spill.";

} // namespace heatlens
