#include "indexer/support/statistics.h"

#include <boost/math/distributions/students_t.hpp>

namespace heatlens {

Mean meanOf(llvm::ArrayRef<double> values) {
  const double count = values.size();
  Mean mean;
  for (const double value : values)
    mean.value += value / count;
  for (const double value : values)
    mean.variance += count < 2 ? 0 : std::pow(value - mean.value, 2) / (count * (count - 1));
  return mean;
}

double marginFactor(double degrees, double risk) {
  return boost::math::quantile(boost::math::students_t(degrees), 1 - risk / 2);
}

} // namespace heatlens
