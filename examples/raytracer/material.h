#pragma once

#include "scene.h"

struct Surface {
  Vec3 point;
  Vec3 normal;
  Vec3 incoming;
};

class Material {
public:
  virtual ~Material() = default;
  [[nodiscard]] virtual Vec3 shade(const Scene &scene, const Surface &at, int bounces) const = 0;
};

/// Scatters the light of every lamp that it can see.
class Matte final : public Material {
public:
  explicit Matte(Vec3 color) : color(color) {}
  [[nodiscard]] Vec3 shade(const Scene &scene, const Surface &at, int bounces) const override;

private:
  Vec3 color;
};

/// Shows what lies in the direction of reflection.
class Mirror final : public Material {
public:
  [[nodiscard]] Vec3 shade(const Scene &scene, const Surface &at, int bounces) const override;
};
