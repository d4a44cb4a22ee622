// Waits for events that come late. Its arguments: epoll or poll, server or client, main or thread.
#include <string_view>
#include <thread>

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

namespace {

int openSocket(bool isServer) {
  const int opened = socket(AF_UNIX, SOCK_STREAM, 0);
  if (!isServer) {
    int ends[2] = {};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    return ends[0];
  }
  // With no name given, the kernel picks one.
  const sockaddr address = {AF_UNIX, {}};
  std::ignore = bind(opened, &address, sizeof address.sa_family) + listen(opened, 1);
  return opened;
}

void await(bool usesEpoll, int opened) {
  constexpr int milliseconds = 100;
  const int events = epoll_create1(0);
  epoll_event event = {EPOLLIN, {}};
  epoll_ctl(events, EPOLL_CTL_ADD, opened, &event);
  pollfd polled = {opened, POLLIN, 0};
  for (int round = 0; round < 3; ++round)
    if (usesEpoll)
      epoll_wait(events, &event, 1, milliseconds);
    else
      poll(&polled, 1, milliseconds);
}

} // namespace

int main(int, char **arguments) {
  using namespace std::literals;
  const bool usesEpoll = arguments[1] == "epoll"sv;
  const int opened = openSocket(arguments[2] == "server"sv);
  if (arguments[3] == "main"sv)
    await(usesEpoll, opened);
  else
    std::thread(await, usesEpoll, opened).join();
}
