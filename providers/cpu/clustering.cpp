#include "providers/cpu/clustering.h"

namespace heatlens {

bool areWithin(double epsilon, const std::vector<double> &left, const std::vector<double> &right) {
  double squares = 0;
  for (const auto &[one, other] : llvm::zip(left, right))
    squares += (one - other) * (one - other);
  return squares <= epsilon * epsilon;
}

std::vector<double> centreOf(std::span<const Point *const> points) {
  std::vector<double> centre(points.front()->values.size());
  for (const Point *point : points)
    std::ranges::transform(centre, point->values, centre.begin(), std::plus());
  for (double &value : centre)
    value /= points.size();
  return centre;
}

void clusterByDensity(std::span<Point> points, size_t leastPoints, double epsilon) {
  uint32_t clusters = 0;
  std::vector<Point *> reached;
  // Only a point with enough around it passes its cluster on.
  const auto spreadFrom = [&](const Point &centre) {
    const auto isNear = [&](const Point &other) {
      return areWithin(epsilon, centre.values, other.values);
    };
    if (size_t(std::ranges::count_if(points, isNear)) < leastPoints)
      return;
    for (Point &other : points)
      if (other.cluster == none && isNear(other))
        reached.emplace_back(&other)->cluster = clusters;
  };
  for (Point &seed : points) {
    if (seed.cluster != none)
      continue;
    reached.clear();
    spreadFrom(seed);
    for (size_t next = 0; next < reached.size();
         ++next) // NOLINT(modernize-loop-convert): it grows.
      spreadFrom(*reached[next]);
    clusters += !reached.empty();
  }

  std::map<uint32_t, std::set<uint32_t>> clustersOfKey;
  for (const Point &point : points)
    if (point.cluster != none)
      clustersOfKey[point.key].insert(point.cluster);
  for (Point &point : points)
    if (point.cluster != none && clustersOfKey[point.key].size() > 1) {
      point.isUnstable = true;
      point.cluster = clusters + point.key;
    }
}

void clusterByKey(std::span<Point> points, double epsilon) {
  std::map<uint32_t, std::vector<Point *>> byKey;
  for (Point &point : points)
    byKey[point.cluster = point.key].push_back(&point);
  for (const auto &[key, members] : byKey) {
    const std::vector<double> centre =
        centreOf(std::vector<const Point *>(members.begin(), members.end()));
    const bool isStable = llvm::all_of(
        members, [&](const Point *point) { return areWithin(epsilon / 2, point->values, centre); });
    for (Point *point : members)
      point->isUnstable = !isStable;
  }
}

} // namespace heatlens
