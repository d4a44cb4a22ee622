#pragma once

#include "providers/code/file_code.h"

namespace heatlens {

/// A line that a sentence can point to.
struct SourceSpot {
  /// Empty for the file that was asked about, and else without its folders.
  std::string file;
  /// 0 if it is not known.
  uint32_t line = 0;

  auto operator<=>(const SourceSpot &) const = default;
};

/// What the source calls a value.
struct ValueName {
  enum class Kind { Variable, Constant, Expression, Temporary };

  Kind kind = Kind::Temporary;
  /// "kernel[3]", a constant or an expression. Empty for a temporary.
  std::string text;
  /// For an expression or a temporary.
  std::optional<SourceSpot> computedAt;
  /// For a variable: the optimiser made this value to stand in for it.
  bool isDerived = false;
  std::string inlinedFrom;

  /// Whether two compiles of one function mean the same value by them.
  bool isSame(const ValueName &other) const {
    return text == other.text && (kind != Kind::Temporary || computedAt == other.computedAt);
  }
  auto operator<=>(const ValueName &) const = default;
};

/// Finds the values and places of one function's allocation in the source.
class ValueNames {
public:
  ValueNames(const FileCode &file, const LoadedCode &unit, const FunctionAllocation &function)
      : file_(file), unit_(unit), function_(function) {}

  ValueName nameOf(uint32_t value) const;
  /// "" if the source does not tell.
  std::string expressionOf(uint32_t value) const;

  /// The innermost frame of a place that is in the file, or 0.
  uint32_t ownLine(uint32_t place) const;
  /// That frame, or else the place itself. Null for none.
  const Place *shownPlace(uint32_t place) const;
  const std::string &pathOf(const Place &place) const { return unit_.compiled->files[place.file]; }
  SourceSpot spotOf(uint32_t place) const;

private:
  const FileCode &file_;
  const LoadedCode &unit_;
  const FunctionAllocation &function_;
};

/// The indexes of the spills that a label on an instruction stands for.
std::vector<uint32_t> spillsOfLabel(const CodeSymbol &label);

/// Whether the linker could have made `linked` out of `compiled`.
bool isSameCode(const FunctionCode &compiled, const FunctionCode &linked);

} // namespace heatlens
