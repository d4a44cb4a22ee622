#pragma once

#include <cmath>

/// A point, a direction or a colour.
struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {.x = a.x + b.x, .y = a.y + b.y, .z = a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {.x = a.x - b.x, .y = a.y - b.y, .z = a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float k) { return {.x = a.x * k, .y = a.y * k, .z = a.z * k}; }

inline float dot(Vec3 a, Vec3 b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
inline Vec3 normalize(Vec3 a) { return a * (1 / std::sqrt(dot(a, a))); }

struct Ray {
  Vec3 origin;
  Vec3 direction; // Of length 1.
};
