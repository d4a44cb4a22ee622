#pragma once

#include <string>
#include <vector>

size_t lengthAt(std::vector<std::string> words, size_t position);
