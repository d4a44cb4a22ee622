#include "material.h"

namespace {

bool inShadow(const Scene &scene, Vec3 point, Vec3 light) {
  const Vec3 toLight = light - point;
  const Ray ray{.origin = point, .direction = normalize(toLight)};
  return intersect(scene, ray, dot(toLight, ray.direction), Search::Any).sphere != nullptr;
}

} // namespace

Vec3 Matte::shade(const Scene &scene, const Surface &at, int /*bounces*/) const {
  float brightness = 0.1F;
  for (const Vec3 light : scene.lights) {
    const float facing = dot(at.normal, normalize(light - at.point));
    if (facing > 0 && !inShadow(scene, at.point, light)) {
      brightness += facing;
    }
  }
  return color * brightness;
}

Vec3 Mirror::shade(const Scene &scene, const Surface &at, int bounces) const {
  if (bounces == 0) {
    return {};
  }
  const Vec3 reflected = at.incoming - at.normal * (2 * dot(at.incoming, at.normal));
  return trace(scene, {.origin = at.point, .direction = reflected}, bounces - 1) * 0.9F;
}
