#pragma once

#include <cstddef>
#include <vector>

/// Rows of pixels, each three floats: red, green and blue.
struct Image {
  std::ptrdiff_t width = 0;
  std::ptrdiff_t height = 0;
  std::vector<float> channels;
};

/// Squeezes unbounded light into the range from 0 to 1.
void toneMap(Image &image);

/// Applies a 5 by 5 filter, whose weights are given row by row.
Image convolve(const Image &image, const float *weights);

bool writePpm(const Image &image, const char *path);
