#pragma once

#include "vec3.h"

#include <cstdint>
#include <vector>

class Material;

struct Sphere {
  Vec3 center;
  float radius = 1;
  const Material *material = nullptr;
};

/// Where a ray met a sphere. `sphere` is null if it met none.
struct Hit {
  const Sphere *sphere = nullptr;
  float distance = 0;
  Vec3 normal;
};

/// A shadow ray is done at any obstacle; every other ray needs the nearest one.
enum class Search : std::uint8_t { Nearest, Any };

struct Scene {
  std::vector<Sphere> spheres;
  std::vector<Vec3> lights;
};

Hit intersect(const Scene &scene, const Ray &ray, float limit, Search search);

/// The light that arrives along `ray`, after at most `bounces` more reflections.
Vec3 trace(const Scene &scene, const Ray &ray, int bounces);
