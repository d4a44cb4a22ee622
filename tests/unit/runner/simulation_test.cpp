#include "runner/simulating/branch_predictor.h"
#include "runner/simulating/cache_model.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;

namespace {

/// Of one branch in a loop, once the predictor has had time to learn.
double missRateOf(llvm::function_ref<bool(int)> isTaken) {
  constexpr int rounds = 40'000;
  BranchPredictor predictor;
  int misses = 0;
  for (int round = 0; round < 2 * rounds; ++round) {
    const bool taken = isTaken(round);
    misses += !predictor.foresees(0x1000, taken ? 0x1040 : 0x1002) && round >= rounds;
    if (taken)
      predictor.noteTaken(0x1000, 0x1040);
    predictor.noteTaken(0x1050, 0x0ff0);
  }
  return double(misses) / rounds;
}

struct Rates {
  double first = 0;
  double second = 0;
  double foreseen = 0;
};

Rates missRatesOf(llvm::function_ref<uint64_t(uint64_t)> addressAt) {
  constexpr uint64_t loads = 200'000;
  CacheModel caches({{32 << 10, 8}, {1 << 20, 16}, 32 << 20});
  CacheModel::Stride stride;
  Rates rates;
  for (uint64_t load = 0; load < 2 * loads; ++load) {
    const CacheModel::Access access = caches.access(0x1000'0000 + addressAt(load), stride);
    const double weight = load < loads ? 0 : 1.0 / loads;
    rates.first += access.level > CacheModel::Level::First ? weight : 0;
    rates.second += access.level > CacheModel::Level::Second ? weight : 0;
    rates.foreseen += access.isForeseen ? weight : 0;
  }
  return rates;
}

} // namespace

TEST_CASE("the predictor learns patterns and trip counts, and not chance") {
  std::mt19937 random(1);
  std::vector<uint8_t> pattern(500);
  std::ranges::generate(pattern, [&] { return random() % 2; });
  CHECK(missRateOf([](int round) { return round % 2; }) < 0.001);
  CHECK(missRateOf([](int round) { return round % 30 != 0; }) < 0.001);
  CHECK(missRateOf([&](int round) -> bool { return pattern[round % pattern.size()]; }) < 0.02);
  CHECK(missRateOf([&](int) { return random() % 2; }) == Approx(0.5).margin(0.02));
  CHECK(missRateOf([&](int) { return random() % 10 == 0; }) == Approx(0.11).margin(0.02));
}

TEST_CASE("random loads miss a cache as far as their data exceeds it") {
  std::mt19937 random(1);
  CHECK(missRatesOf([&](uint64_t) { return random() % (16 << 10); }).first == 0);
  const Rates small = missRatesOf([&](uint64_t) { return random() % (300 << 10); });
  CHECK(small.first == Approx(1 - 32.0 / 300).margin(0.01));
  CHECK(small.second < 0.01);
  const Rates large = missRatesOf([&](uint64_t) { return random() % (4 << 20); });
  CHECK(large.second == Approx(0.75).margin(0.02));
  CHECK(large.foreseen < 0.01);
}

TEST_CASE("a stream misses once a line, and is foreseen") {
  const Rates rates = missRatesOf([](uint64_t load) { return 8 * load; });
  CHECK(rates.second == Approx(0.125));
  CHECK(rates.foreseen == Approx(0.125));
}
