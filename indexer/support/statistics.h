#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace heatlens {

struct Mean {
  double value = 0;
  /// Of the mean itself. 0 for fewer than two values.
  double variance = 0;
};
Mean meanOf(llvm::ArrayRef<double> values);

/// How many standard errors from a mean the truth lies at most, but for the chance `risk`, by
/// Student's t. `degrees` of freedom need not be whole.
double marginFactor(double degrees, double risk);

} // namespace heatlens
