// Each mode does what a tracer could disturb, and prints a result that shows it.
#include <dlfcn.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

extern "C" [[gnu::noinline]] unsigned long churn(unsigned long x, long rounds) {
  for (long round = 0; round < rounds; ++round)
    x = x % 3 ? x * 6364136223846793005UL + 1 : x / 7 + round;
  return x;
}

namespace {

unsigned long threads() {
  std::atomic<unsigned long> sum = 0;
  std::vector<std::thread> all;
  for (int id = 0; id < 16; ++id)
    all.emplace_back([&sum, id] { sum += churn(id, 4'000'000); });
  for (std::thread &thread : all)
    thread.join();
  return sum;
}

unsigned long exceptions() {
  unsigned long sum = 0;
  for (int round = 0; round < 50'000; ++round)
    try {
      throw std::runtime_error(std::to_string(churn(round, 300)));
    } catch (const std::runtime_error &error) {
      sum += *error.what();
    }
  return sum;
}

unsigned long jumps() {
  static std::jmp_buf back;
  static unsigned long sum;
  static int round;
  setjmp(back);
  sum += churn(round, 100);
  if (++round < 500'000)
    std::longjmp(back, 1);
  return sum;
}

unsigned long signals() {
  static std::atomic<unsigned long> handled;
  std::signal(SIGRTMIN, [](int) { handled += churn(1, 200) != 0; });
  std::signal(SIGALRM, [](int) {});
  const itimerval often = {{0, 300}, {0, 300}};
  setitimer(ITIMER_REAL, &often, nullptr);
  for (int round = 0; round < 100'000; ++round)
    std::raise(SIGRTMIN);
  return handled;
}

unsigned long libraries() {
  unsigned long sum = 0;
  for (int round = 0; round < 200; ++round) {
    void *library = dlopen(round % 2 ? "./one.so" : "./two.so", RTLD_NOW);
    sum += reinterpret_cast<long (*)(long)>(dlsym(library, "entry"))(500'000);
    dlclose(library);
  }
  return sum;
}

unsigned long forks() {
  unsigned long sum = 0;
  for (int round = 0; round < 60; ++round) {
    for (int child = 0; child < 8; ++child)
      if (fork() == 0) {
        if (child == 0)
          execl("/bin/true", "true", nullptr);
        _exit(int(churn(child, 100'000) % 100));
      }
    for (int status = 0; wait(&status) > 0;)
      sum += status;
  }
  return sum;
}

/// With no handler, a write to a pipe is whole and a wait is never interrupted.
unsigned long calls() {
  int ends[2] = {};
  unsigned long faults = pipe(ends);
  std::thread reader([&] {
    for (char bytes[4096]; read(ends[0], bytes, sizeof bytes) > 0;)
      churn(1, 200);
  });
  const std::vector<char> block(1 << 20);
  const int nothing = epoll_create1(0);
  for (int round = 0; round < 200; ++round) {
    faults += write(ends[1], block.data(), block.size()) != ssize_t(block.size());
    epoll_event event = {};
    faults += epoll_wait(nothing, &event, 1, 1) != 0;
  }
  close(ends[1]);
  reader.join();
  return faults;
}

} // namespace

int main(int, char **words) {
  const std::map<std::string, unsigned long (*)()> modes = {
      {"threads", threads},     {"exceptions", exceptions}, {"jumps", jumps}, {"signals", signals},
      {"libraries", libraries}, {"forks", forks},           {"calls", calls}};
  std::printf("%lu\n", modes.at(words[1])());
}
