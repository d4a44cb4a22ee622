// Spends its time in each construct that compilers describe in their own way.
#include <algorithm>
#include <coroutine>
#include <cstdint>
#include <thread>
#include <vector>

uint64_t mixInLibrary(uint64_t seed, int rounds);

namespace {

constexpr int rounds = 12'000'000;

struct Generator {
  // NOLINTBEGIN(readability-identifier-naming): the language sets these names.
  struct promise_type {
    uint64_t value = 0;
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(uint64_t next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  // NOLINTEND(readability-identifier-naming)

  std::coroutine_handle<promise_type> handle;
};

Generator hashes(uint64_t seed) {
  for (;;) {
    for (int i = 0; i < 1000; ++i)
      seed = seed * seed + (seed >> 9) + i; // coroutine
    co_yield seed;
  }
}

uint64_t inCoroutine(uint64_t seed) {
  const Generator generator = hashes(seed);
  for (int i = 0; i < rounds / 1000; ++i)
    generator.handle.resume();
  seed = generator.handle.promise().value;
  generator.handle.destroy();
  return seed;
}

uint64_t inThread(uint64_t seed) {
  std::thread worker([&seed] {
    for (int i = 0; i < rounds; ++i)
      seed = seed * seed + (seed >> 5) + i; // thread
  });
  worker.join();
  return seed;
}

uint64_t inLambda(uint64_t seed) {
  const std::vector<int> steps(1000, 3);
  const auto step = [&seed](auto by) {
    seed = seed * seed + (seed >> by);
    seed ^= seed * seed >> 1; // lambda
    seed *= seed | 1;
  };
  for (int i = 0; i < rounds / 1000; ++i)
    std::for_each(steps.begin(), steps.end(), step);
  return seed;
}

uint64_t inParallel(uint64_t seed) {
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int i = 1; i < rounds; ++i)
    sum += (seed + i) / i; // openmp
  return sum;
}

} // namespace

int main(int count, char **) {
  return mixInLibrary(inParallel(inLambda(inThread(inCoroutine(count)))), rounds) == 1;
}
