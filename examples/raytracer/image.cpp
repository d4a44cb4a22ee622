#include "image.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

// A division and a square root for each value: the loop waits for the CPU's one divider.
void toneMap(Image &image) {
  for (float &value : image.channels) {
    const float compressed = value / (value + 0.5F);
    value = std::sqrt(compressed);
  }
}

// The 25 weights stay live through the loop, and x86-64 has 16 registers for them.
Image convolve(const Image &image, const float *weights) {
  std::array<float, 25> kernel{};
  std::copy_n(weights, kernel.size(), kernel.begin());
  Image result = image;
  const std::ptrdiff_t stride = 3 * image.width;
  for (std::ptrdiff_t y = 2; y < image.height - 2; ++y) {
    const float *source = image.channels.data() + (y * stride);
    float *target = result.channels.data() + (y * stride);
    for (std::ptrdiff_t x = 6; x < stride - 6; ++x) {
      float sum = 0;
#pragma GCC unroll 25
      for (std::ptrdiff_t tap = 0; tap < 25; ++tap) {
        const std::ptrdiff_t row = (tap / 5) - 2;
        const std::ptrdiff_t column = (tap % 5) - 2;
        sum += kernel[tap] * source[x + (row * stride) + (3 * column)];
      }
      target[x] = sum;
    }
  }
  return result;
}

bool writePpm(const Image &image, const char *path) {
  std::ofstream out(path, std::ios::binary);
  out << "P6 " << image.width << ' ' << image.height << " 255\n";
  for (const float value : image.channels) {
    out.put(static_cast<char>(std::lround(255 * std::clamp(value, 0.0F, 1.0F))));
  }
  return out.flush().good();
}
