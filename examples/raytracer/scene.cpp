#include "scene.h"

#include "material.h"

namespace {

constexpr float epsilon = 1e-3F; // Keeps a ray from hitting the surface that it left.
constexpr float horizon = 1e4F;

Vec3 sky(Vec3 direction) {
  const float height = 0.5F * (direction.y + 1);
  return Vec3{.x = 1 - (0.6F * height), .y = 1 - (0.4F * height), .z = 1};
}

} // namespace

Hit intersect(const Scene &scene, const Ray &ray, float limit, Search search) {
  Hit nearest{.sphere = nullptr, .distance = limit, .normal = {}};
  for (const Sphere &sphere : scene.spheres) {
    const Vec3 toCenter = sphere.center - ray.origin;
    const float along = dot(toCenter, ray.direction);
    if (along < 0) {
      continue; // Behind the ray.
    }
    const float missSquared = dot(toCenter, toCenter) - (along * along);
    const float depthSquared = (sphere.radius * sphere.radius) - missSquared;
    if (depthSquared < 0) {
      continue; // Beside the ray.
    }
    const float distance = along - std::sqrt(depthSquared);
    if (distance < epsilon || distance > nearest.distance) {
      continue;
    }
    if (search == Search::Any) {
      return {.sphere = &sphere, .distance = distance, .normal = {}};
    }
    const Vec3 normal = normalize(ray.direction * distance - toCenter);
    nearest = {.sphere = &sphere, .distance = distance, .normal = normal};
  }
  return nearest;
}

Vec3 trace(const Scene &scene, const Ray &ray, int bounces) {
  const Hit hit = intersect(scene, ray, horizon, Search::Nearest);
  if (hit.sphere == nullptr) {
    return sky(ray.direction);
  }
  const Vec3 point = ray.origin + ray.direction * hit.distance;
  const Surface surface{.point = point, .normal = hit.normal, .incoming = ray.direction};
  return hit.sphere->material->shade(scene, surface, bounces);
}
