// Copies a list for each look at it.
#include "words.h"

#include <cstdio>

int main() {
  const std::vector<std::string> words(20, "a word that is too long for a small string");
  size_t sum = 0;
  for (size_t round = 0; round < 150'000; ++round)
    sum = sum * 31 + lengthAt(words, round);
  for (size_t round = 0; round < 20'000'000; ++round)
    sum = sum * sum + round;
  std::printf("%zu\n", sum);
}
