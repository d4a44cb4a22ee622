// Eight threads compute, a fifth of it under one lock, beside as many idle ones as the argument
// says. It prints the seconds that the work took.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace {

std::mutex table;
std::mutex guard;
std::condition_variable changed;
bool isOver;
volatile unsigned long result;

unsigned long churn(unsigned long state, int turns) {
  for (int turn = 0; turn < turns; ++turn)
    state = state * state + turn;
  return state;
}

void work() {
  for (int job = 0; job < 5000; ++job) {
    const unsigned long state = churn(job, 80'000);
    const std::lock_guard held(table);
    result = churn(state + result, 20'000);
  }
}

void rest() {
  std::unique_lock lock(guard);
  changed.wait(lock, [] { return isOver; });
}

} // namespace

int main(int, char **words) {
  std::vector<std::jthread> idle(std::strtoul(words[1], nullptr, 10));
  for (std::jthread &thread : idle)
    thread = std::jthread(rest);

  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> busy(8);
  for (std::jthread &thread : busy)
    thread = std::jthread(work);
  busy.clear();
  std::printf("%f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  const std::lock_guard held(guard);
  isOver = true;
  changed.notify_all();
}
