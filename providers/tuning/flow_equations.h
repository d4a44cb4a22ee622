#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace heatlens {

/// Counts of which some are known, and some are sums of others.
class FlowEquations {
public:
  using Variable = uint32_t;

  /// Returns the first of them.
  Variable addVariables(size_t count);
  /// Adds a variable for each block, and returns the first. What enters a block leaves it.
  Variable addGraph(const std::vector<std::vector<uint32_t>> &successors);
  void addSum(Variable total, std::vector<Variable> parts);
  void set(Variable variable, double value);

  /// Gives `count` variables from `first` on. What does not follow is spread evenly, the smallest
  /// amounts first.
  std::vector<double> solve(Variable first, size_t count);

private:
  struct Sum {
    Variable total = 0;
    std::vector<Variable> parts;
    /// Of its parts.
    size_t unknown = 0;
    double known = 0;
  };

  void propagate();
  bool guess();
  double restOf(const Sum &sum) const;

  std::vector<std::optional<double>> values_;
  std::vector<std::vector<uint32_t>> sumsOf_;
  std::vector<Sum> sums_;
  std::vector<uint32_t> pending_;
};

} // namespace heatlens
