#include "providers/tuning/flow_equations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace heatlens {

FlowEquations::Variable FlowEquations::addVariables(size_t count) {
  values_.resize(values_.size() + count);
  sumsOf_.resize(values_.size());
  return values_.size() - count;
}

FlowEquations::Variable
FlowEquations::addGraph(const std::vector<std::vector<uint32_t>> &successors) {
  const Variable first = addVariables(successors.size());
  std::vector<std::vector<Variable>> entering(successors.size());
  for (const auto &[block, nexts] : llvm::enumerate(successors)) {
    std::vector<Variable> leaving;
    for (const uint32_t next : nexts)
      entering[next].push_back(leaving.emplace_back(addVariables(1)));
    if (!leaving.empty())
      addSum(first + block, std::move(leaving));
  }
  for (auto [block, edges] : llvm::enumerate(entering))
    if (block > 0)
      addSum(first + block, std::move(edges));
  return first;
}

void FlowEquations::addSum(Variable total, std::vector<Variable> parts) {
  Sum sum = {total, std::move(parts)};
  sumsOf_[total].push_back(sums_.size());
  for (const Variable part : sum.parts) {
    sumsOf_[part].push_back(sums_.size());
    sum.unknown += !values_[part];
    sum.known += values_[part].value_or(0);
  }
  pending_.push_back(sums_.size());
  sums_.push_back(std::move(sum));
}

void FlowEquations::set(Variable variable, double value) {
  if (values_[variable])
    return;
  values_[variable] = value;
  for (const uint32_t index : sumsOf_[variable]) {
    if (Sum &sum = sums_[index]; sum.total != variable) {
      --sum.unknown;
      sum.known += value;
    }
    pending_.push_back(index);
  }
}

double FlowEquations::restOf(const Sum &sum) const {
  return std::max(0.0, values_[sum.total].value_or(0) - sum.known);
}

void FlowEquations::propagate() {
  while (!pending_.empty())
    for (const uint32_t index : std::exchange(pending_, {})) {
      const Sum &sum = sums_[index];
      const double rest = restOf(sum);
      if (sum.unknown == 0)
        set(sum.total, sum.known);
      else if (values_[sum.total] && (sum.unknown == 1 || rest == 0))
        for (const Variable part : sum.parts)
          set(part, rest);
    }
}

bool FlowEquations::guess() {
  const Sum *least = nullptr;
  for (const Sum &sum : sums_)
    if (sum.unknown > 0 && values_[sum.total] && (!least || restOf(sum) < restOf(*least)))
      least = &sum;
  if (!least)
    return false;
  const double each = restOf(*least) / double(least->unknown);
  for (const Variable part : least->parts)
    set(part, each);
  return true;
}

std::vector<double> FlowEquations::solve(Variable first, size_t count) {
  const auto wanted = llvm::seq<Variable>(first, first + count);
  const auto isKnown = [&](Variable variable) { return values_[variable].has_value(); };
  propagate();
  while (!llvm::all_of(wanted, isKnown) && guess())
    propagate();
  std::vector<double> counts;
  for (const Variable variable : wanted)
    counts.push_back(values_[variable].value_or(0));
  return counts;
}

} // namespace heatlens
