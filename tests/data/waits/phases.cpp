// Its first thread waits for a lock for half a second, and then computes for as long.
#include <atomic>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;

std::mutex table;
std::atomic<bool> isDone;
volatile unsigned long state;

void compact() {
  for (int round = 0; round < 20; ++round) {
    table.lock();
    std::this_thread::sleep_for(20ms);
    table.unlock();
    std::this_thread::sleep_for(5ms);
  }
  isDone = true;
}

int main() {
  std::thread writer(compact);
  for (; !isDone; std::this_thread::sleep_for(1ms))
    const std::lock_guard guard(table);
  writer.join();
  for (const auto start = clock(); clock() < start + CLOCKS_PER_SEC / 2;)
    for (int turn = 0; turn < 1'000'000; ++turn)
      state = state * state + turn;
}
