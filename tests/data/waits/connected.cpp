// Waits until its standard input, a connection, is closed. With an argument, a helper thread does.
#include <atomic>
#include <thread>

#include <poll.h>
#include <unistd.h>

namespace {

std::atomic<bool> isClosed;

void await() {
  pollfd polled = {STDIN_FILENO, POLLIN, 0};
  isClosed = poll(&polled, 1, -1) > 0;
}

} // namespace

int main(int count, char **) {
  if (count == 1) {
    await();
    return 0;
  }
  const std::jthread helper(await);
  while (!isClosed)
    usleep(10'000);
}
