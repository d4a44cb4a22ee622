// Renders a ring of spheres from a camera that moves past it.
//   raytracer [FRAMES [OUT.ppm]]
#include "image.h"
#include "material.h"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int maxBounces = 8;

Scene makeScene(const Material &floor, const Material &paint, const Material &chrome) {
  Scene scene;
  scene.lights = {{.x = -9, .y = 4, .z = 2}, {.x = 8, .y = 3, .z = 12}};
  for (int i = 0; i < 12; ++i) {
    const float angle = 0.5236F * static_cast<float>(i);
    const Vec3 center{.x = 3 * std::cos(angle), .y = 0.7F, .z = 7 + (3 * std::sin(angle))};
    const Material *material = i % 3 == 0 ? &paint : &chrome;
    scene.spheres.push_back({.center = center, .radius = 0.7F, .material = material});
  }
  scene.spheres.push_back({.center = {.y = 1.6F, .z = 7}, .radius = 1.6F, .material = &chrome});
  scene.spheres.push_back({.center = {.y = -200, .z = 7}, .radius = 200, .material = &floor});
  return scene;
}

template <typename Shader> Image paintPixels(int width, int height, const Shader &shader) {
  Image image{.width = width, .height = height, .channels = {}};
  image.channels.reserve(3 * image.width * image.height);
  const float scale = 1 / static_cast<float>(width);
  for (int y = height / 2; y > (height / 2) - height; --y) {
    for (int x = -width / 2; x < width - (width / 2); ++x) {
      const Vec3 color = shader(static_cast<float>(x) * scale, static_cast<float>(y) * scale);
      for (const float channel : {color.x, color.y, color.z}) {
        image.channels.push_back(channel);
      }
    }
  }
  return image;
}

[[gnu::noinline]] Image render(const Scene &scene, Vec3 eye, int width, int height) {
  return paintPixels(width, height, [&](float right, float up) {
    const Vec3 direction = normalize({.x = right, .y = up - 0.2F, .z = 1});
    return trace(scene, {.origin = eye, .direction = direction}, maxBounces);
  });
}

// A thumbnail is enough to tell how bright the frame will be.
[[gnu::noinline]] float meterLight(const Scene &scene, Vec3 eye) {
  const Image thumbnail = render(scene, eye, 32, 18);
  float sum = 0;
  for (const float value : thumbnail.channels) {
    sum += value;
  }
  return sum / static_cast<float>(thumbnail.channels.size());
}

[[gnu::noinline]] Image renderFrame(const Scene &scene, Vec3 eye) {
  std::array<float, 25> soften{};
  const float exposure = 0.6F / meterLight(scene, eye);
  soften.fill(0.01F * exposure);
  soften[12] = 0.76F * exposure;
  Image image = convolve(render(scene, eye, 320, 180), soften.data());
  toneMap(image);
  return image;
}

} // namespace

int main(int argc, char **argv) {
  const Matte floor({.x = 0.5F, .y = 0.6F, .z = 0.5F});
  const Matte paint({.x = 0.9F, .y = 0.2F, .z = 0.1F});
  const Mirror chrome;
  const Scene scene = makeScene(floor, paint, chrome);

  const long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  Image image;
  for (long frame = 0; frame < frames; ++frame) {
    const float sway = std::sin(0.1F * static_cast<float>(frame));
    image = renderFrame(scene, {.x = sway, .y = 2.6F, .z = -1});
  }
  if (argc > 2 && !writePpm(image, argv[2])) {
    std::perror(argv[2]);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
