#include "words.h"

size_t lengthAt(std::vector<std::string> words, size_t position) {
  return words[position % words.size()].size();
}
