#include <cstdint>

uint64_t mixInLibrary(uint64_t seed, int rounds) {
  for (int i = 0; i < rounds; ++i)
    seed = seed * seed + (seed >> 3) + i; // library
  return seed;
}
