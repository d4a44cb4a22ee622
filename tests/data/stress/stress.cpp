// Each mode does what a tracer could disturb, and prints a result that shows it.
#include <dlfcn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <map>
#include <numeric>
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
  for (int round = 0; round < 20'000; ++round)
    std::raise(SIGRTMIN);
  return handled;
}

unsigned long libraries() {
  unsigned long sum = 0;
  for (int round = 0; round < 200; ++round) {
    void *library = dlopen(round % 2 ? "./one.so" : "./two.so", RTLD_NOW);
    // Turns of one length could keep step with the kernel's tick, and hide a library from it.
    const long turns = 1'000'000 + 20'000L * round;
    sum += reinterpret_cast<long (*)(long)>(dlsym(library, "entry"))(turns);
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

constexpr size_t blockBytes = 1 << 20;

std::thread drain(int file) {
  return std::thread([file] {
    for (char bytes[4096]; read(file, bytes, sizeof bytes) > 0;)
      churn(1, 200);
  });
}

/// With no handler, a transfer is whole and a wait is never interrupted. Returns how many were not.
unsigned long transfer(int file) {
  static std::vector<char> block(blockBytes);
  static const int source = memfd_create("source", 0);
  static const int nothing = epoll_create1(0);
  unsigned long faults = ftruncate(source, blockBytes) != 0;
  iovec whole = {block.data(), blockBytes};
  faults += write(file, block.data(), blockBytes) != blockBytes;
  faults += writev(file, &whole, 1) != blockBytes;
  if (int type = 0; getsockname(file, nullptr, reinterpret_cast<socklen_t *>(&type)) == 0) {
    const msghdr message = {.msg_iov = &whole, .msg_iovlen = 1};
    off_t start = 0;
    faults += sendmsg(file, &message, 0) != blockBytes;
    faults += sendfile(file, source, &start, blockBytes) != blockBytes;
  }
  epoll_event event = {};
  const timespec nap = {0, 200'000};
  faults += epoll_wait(nothing, &event, 1, 1) != 0;
  faults += nanosleep(&nap, nullptr) != 0;
  return faults + (churn(1, 100'000) == 0);
}

unsigned long transfers(bool hasChildren) {
  int ends[4] = {};
  unsigned long faults = pipe(ends) + socketpair(AF_UNIX, SOCK_STREAM, 0, ends + 2);
  std::thread readers[] = {drain(ends[0]), drain(ends[2])};
  for (int round = 0; round < 100; ++round) {
    // Its SIGCHLD, which is ignored, comes at any moment of the transfers.
    if (hasChildren && fork() == 0)
      _exit(usleep(round % 10 * 300));
    faults += transfer(ends[round % 2 ? 1 : 3]);
  }
  close(ends[1]);
  close(ends[3]);
  for (std::thread &reader : readers)
    reader.join();
  while (wait(nullptr) > 0)
    faults += 1000;
  return faults;
}

unsigned long calls() { return transfers(false); }
unsigned long children() { return transfers(true); }

/// Another process sends a signal, which is ignored, all the time. Each byte must arrive once.
unsigned long ignored() {
  constexpr size_t rounds = 60;
  const pid_t sender = fork();
  while (sender == 0)
    if (usleep(1500) != 0 || kill(getppid(), SIGWINCH) != 0)
      _exit(0);
  std::vector<unsigned> numbers(blockBytes / sizeof(unsigned));
  std::iota(numbers.begin(), numbers.end(), 0);
  int ends[2] = {};
  unsigned long faults = socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  const pid_t writer = fork();
  if (writer == 0) {
    for (size_t at = 0; at < rounds * 16; ++at)
      faults += write(ends[0], &numbers[at % 16 * numbers.size() / 16], blockBytes / 16) < 0 ||
                usleep(100);
    _exit(int(faults));
  }
  for (size_t round = 0; round < rounds; ++round) {
    std::vector<unsigned> got(numbers.size());
    iovec pieces[] = {{got.data(), 400'000}, {&got[100'000], blockBytes - 400'000}};
    msghdr message = {.msg_iov = pieces, .msg_iovlen = 2};
    faults += (round % 2 ? recvmsg(ends[1], &message, MSG_WAITALL)
                         : recv(ends[1], got.data(), blockBytes, MSG_WAITALL)) != blockBytes;
    faults += got != numbers || getrandom(got.data(), blockBytes, 0) != blockBytes;
    faults += churn(1, 1'000'000) == 0;
  }
  waitpid(writer, nullptr, 0);
  const pid_t reader = fork();
  if (reader == 0) {
    close(ends[0]);
    drain(ends[1]).join();
    _exit(0);
  }
  for (size_t round = 0; round < rounds; ++round)
    faults += transfer(ends[0]);
  close(ends[0]);
  epoll_event event = {};
  faults += epoll_wait(epoll_create1(0), &event, 1, 50) != 0;
  kill(sender, SIGKILL);
  return faults;
}

unsigned long datagrams() {
  int ends[2] = {};
  unsigned long faults = socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
  char bytes[1024] = {};
  send(ends[0], bytes, 16, 0);
  for (int round = 0; round < 100'000; ++round) {
    send(ends[0], bytes, 16, 0);
    faults += recv(ends[1], bytes, sizeof bytes, MSG_WAITALL) != 16 || churn(1, 100) == 0;
  }
  return faults;
}

/// As a server does: all signals are blocked, and one thread takes them.
unsigned long blocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  const unsigned long sum = threads();
  const timespec none = {};
  return sum + sigtimedwait(&all, nullptr, &none);
}

char **arguments = nullptr;

/// Each time from a thread that is not the first, while others run.
unsigned long execs() {
  const int done = arguments[2] ? std::stoi(arguments[2]) : 0;
  if (done == 60)
    return done;
  for (int id = 0; id < 2; ++id)
    std::thread([] { std::printf("%lu", churn(1, LONG_MAX)); }).detach();
  std::thread([&] {
    const std::string next = std::to_string(done + (churn(1, 300'000) != 0));
    execl(arguments[0], arguments[0], arguments[1], next.c_str(), nullptr);
  }).join();
  return 0;
}

} // namespace

int main(int, char **words) {
  arguments = words;
  const std::map<std::string, unsigned long (*)()> modes = {
      {"threads", threads}, {"exceptions", exceptions}, {"jumps", jumps},
      {"signals", signals}, {"libraries", libraries},   {"forks", forks},
      {"calls", calls},     {"children", children},     {"datagrams", datagrams},
      {"blocked", blocked}, {"execs", execs},           {"ignored", ignored}};
  std::printf("%lu\n", modes.at(words[1])());
}
