#pragma once

#include "indexer/profile/record.h"

#include <span>
#include <vector>

namespace heatlens {

/// Groups measurements as llvm-exegesis does.

struct Point {
  std::vector<double> values;
  /// Points with one key measure the same thing, and should agree.
  uint32_t key = 0;

  uint32_t cluster = none; ///< None for noise.
  bool isUnstable = false;
};

/// DBSCAN. Then a key whose points are in several clusters gets an unstable one of its own.
void clusterByDensity(std::span<Point> points, size_t leastPoints, double epsilon);
/// One cluster for each key. It is unstable if a point is further than half of `epsilon` from its
/// centre.
void clusterByKey(std::span<Point> points, double epsilon);

bool areWithin(double epsilon, const std::vector<double> &left, const std::vector<double> &right);
std::vector<double> centreOf(std::span<const Point *const> points);

} // namespace heatlens
