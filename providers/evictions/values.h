#pragma once

#include "providers/code/file_code.h"

namespace heatlens {

/// Names the values and places of one function's allocation, for people.
class ValueWording {
public:
  ValueWording(const FileCode &file, const LoadedCode &unit, const FunctionAllocation &function)
      : file_(file), unit_(unit), function_(function) {}

  /// "kernel[3]", or for a temporary its source expression, or else its position.
  std::string shortLabel(uint32_t value) const;
  /// The same between backticks, with what kind of value it is and the function that it came from.
  std::string label(uint32_t value) const;
  /// "" if the source does not tell.
  std::string expressionOf(uint32_t value) const;

  /// The innermost frame of a place that is in the file, or 0.
  uint32_t ownLine(uint32_t place) const;
  /// That frame, or else the place itself. Null for none.
  const Place *shownPlace(uint32_t place) const;
  const std::string &pathOf(const Place &place) const { return unit_.compiled->files[place.file]; }
  /// "line 12", or "vec3.h:16".
  std::string where(uint32_t place) const;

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
