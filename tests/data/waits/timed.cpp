// Waits in many ways. For each it prints the line, the kind, and how long it waited there: the time
// on its own clock, less that on a core and in the queue for one.
#include <condition_variable>
#include <cstdio>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include <sys/socket.h>
#include <unistd.h>

using namespace std::chrono_literals;

namespace {

constexpr int rounds = 3;
constexpr auto pauseOfRound = 80ms;

std::map<std::pair<int, const char *>, long> waited;
std::mutex table;
std::shared_mutex catalogue;

long nanosecondsOf(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

long timeAwayFromCores() {
  long running = 0;
  long queued = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> queued;
  return nanosecondsOf(CLOCK_MONOTONIC) - nanosecondsOf(CLOCK_THREAD_CPUTIME_ID) - queued;
}

struct Timed {
  Timed(int line, const char *kind) : sum(waited[{line, kind}]) {}
  Timed(const Timed &) = delete;
  Timed &operator=(const Timed &) = delete;
  ~Timed() { sum += timeAwayFromCores() - start; }
  long &sum;
  const long start = timeAwayFromCores();
};
#define TIMED(kind) if (const Timed timed(__LINE__, kind); true)

void compute() {
  volatile unsigned long state = 1;
  const long end =
      nanosecondsOf(CLOCK_THREAD_CPUTIME_ID) + std::chrono::nanoseconds(pauseOfRound).count();
  // clang-format off
  while (nanosecondsOf(CLOCK_THREAD_CPUTIME_ID) < end)
    for (int turn = 0; turn < 100'000; ++turn) state = state * state + turn; // Holds the mutex.
  // clang-format on
}

// clang-format off
void locks() {
  std::binary_semaphore isHeld(0);
  std::thread computing([&] { const std::lock_guard held(table); isHeld.release(); compute(); });
  isHeld.acquire();
  TIMED("lock") const std::lock_guard guard(table);
  computing.join();

  std::thread sleeping([&] {
    const std::lock_guard held(catalogue);
    isHeld.release();
    std::this_thread::sleep_for(pauseOfRound); // Holds the shared mutex.
  });
  isHeld.acquire();
  TIMED("lock") const std::shared_lock reading(catalogue);
  sleeping.join();
}

void signals() {
  std::mutex guard;
  std::condition_variable changed;
  bool isReady = false;
  std::thread other([&] {
    std::this_thread::sleep_for(pauseOfRound);
    { const std::lock_guard held(guard); isReady = true; }
    changed.notify_one();
    std::this_thread::sleep_for(pauseOfRound); // Is joined.
  });
  std::unique_lock lock(guard);
  TIMED("condition") changed.wait(lock, [&] { return isReady; });
  TIMED("join") other.join();
  TIMED("sleep") std::this_thread::sleep_for(pauseOfRound);
  // Far shorter than the time between two looks.
  TIMED("sleep") for (int nap = 0; nap < 300; ++nap) usleep(200);
}

void transfers() {
  int ends[4] = {};
  std::ignore = pipe(ends) + socketpair(AF_UNIX, SOCK_STREAM, 0, ends + 2);
  std::thread writer([&] {
    for (const int end : {ends[1], ends[3]}) {
      std::this_thread::sleep_for(pauseOfRound);
      std::ignore = write(end, "", 1);
    }
  });
  // Its callers lie beyond any copy of the top of the stack.
  char buffer[100'000];
  TIMED("io") std::ignore = read(ends[0], buffer, sizeof buffer);
  TIMED("io") recv(ends[2], buffer, sizeof buffer, 0);
  writer.join();
  for (const int end : ends) close(end);
}

void flushes(FILE *file) {
  for (const auto end = std::chrono::steady_clock::now() + 2 * pauseOfRound;
       std::chrono::steady_clock::now() < end;) {
    std::ignore = write(fileno(file), "", 1);
    TIMED("io") fsync(fileno(file));
  }
}

void barrier() {
  const std::thread::id first = std::this_thread::get_id();
#pragma omp parallel num_threads(2)
  {
    std::optional<Timed> timed;
    if (std::this_thread::get_id() != first) std::this_thread::sleep_for(pauseOfRound);
    else timed.emplace(__LINE__ + 1, "condition");
#pragma omp barrier
  }
}
// clang-format on

} // namespace

int main() {
  FILE *file = std::fopen("flushed", "w");
  for (int round = 0; round < rounds; ++round) {
    locks();
    signals();
    transfers();
    flushes(file);
    barrier();
  }
  for (const auto &[place, time] : waited)
    std::printf("%d %s %ld\n", place.first, place.second, time);
}
