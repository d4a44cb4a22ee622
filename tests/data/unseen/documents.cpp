// Other work for nlohmann/json than the reference workload's: long texts and lists of numbers.
#include <nlohmann/json.hpp>

#include <cstdio>

// NOLINTNEXTLINE(bugprone-exception-escape): it only parses what it wrote.
int main() {
  nlohmann::json document;
  for (int page = 0; page < 300; ++page) {
    nlohmann::json &entry = document["page " + std::to_string(page)];
    entry["text"] = std::string(400 + page, 'a') + "\t\"größer\"\n";
    for (int point = 0; point < 60; ++point)
      entry["points"].push_back({point * page - 500, point / 7.0});
  }
  size_t bytes = 0;
  for (int round = 0; round < 30; ++round)
    bytes += nlohmann::json::parse(document.dump(round % 3)).dump().size();
  std::printf("%zu\n", bytes);
}
