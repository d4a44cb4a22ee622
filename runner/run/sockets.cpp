#include "runner/run/sockets.h"

#include "indexer/support/descriptor.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <map>
#include <set>

#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>

namespace heatlens {
namespace {

/// The paths of services that send a program its input or take its log. A connection to
/// one is open all the time, and tells nothing about what the program waits for.
constexpr const char *standingServices = "/(\\.X11-unix|\\.ICE-unix|dbus|ibus|at-spi|systemd|pulse|"
                                         "sss)/|/(wayland|pipewire|dbus)-|/bus$|^/dev/log$";

struct Socket {
  uint32_t inode = 0;
  bool listens = false;
  /// Empty for all but TCP.
  std::string localTcpPort;
  /// Only of a Unix socket. It is empty at the end that connected, and in a pair.
  std::optional<std::string> path;
};

/// By the names that the links of open files give them.
using Sockets = std::map<std::string, Socket>;

std::string nameOf(uint32_t inode) { return text("socket:[{0}]", inode); }

/// All that the process can see.
Sockets socketsAround(pid_t process) {
  struct Table {
    llvm::StringRef name;
    const char *listens;
    size_t inodeColumn;
  };
  constexpr size_t localAddressColumn = 1;
  // Each has the socket's state, or its flags, in this column. UDP's stands for "not connected".
  constexpr size_t stateColumn = 3;
  constexpr Table tables[] = {{"tcp", "0A", 9},
                              {"tcp6", "0A", 9},
                              {"udp", "07", 9},
                              {"udp6", "07", 9},
                              {"unix", "00010000", 6}};
  Sockets sockets;
  for (const Table &table : tables) {
    const std::string content = readKernelFile(text("/proc/{0}/net/{1}", process, table.name));
    for (const llvm::StringRef line : llvm::split(content, '\n')) {
      llvm::SmallVector<llvm::StringRef> columns;
      llvm::SplitString(line, columns);
      uint32_t inode = 0;
      if (columns.size() <= table.inodeColumn ||
          !llvm::to_integer(columns[table.inodeColumn], inode, 10))
        continue;
      Socket &socket = sockets[nameOf(inode)];
      socket.inode = inode;
      socket.listens = columns[stateColumn] == table.listens;
      if (table.name.starts_with("tcp"))
        socket.localTcpPort = columns[localAddressColumn].rsplit(':').second;
      else if (table.name == "unix")
        socket.path = llvm::join(llvm::drop_begin(columns, table.inodeColumn + 1), " ");
    }
  }
  return sockets;
}

/// The inode at the other end of a Unix socket, which `/proc` does not tell.
std::optional<uint32_t> peerOf(uint32_t inode) {
  struct Question {
    nlmsghdr header;
    unix_diag_req body;
  } question = {};
  question.header.nlmsg_len = sizeof question;
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  question.body.sdiag_family = AF_UNIX;
  question.body.udiag_ino = inode;
  question.body.udiag_show = UDIAG_SHOW_PEER;
  constexpr uint32_t anyCookie = ~0U;
  llvm::fill(question.body.udiag_cookie, anyCookie);

  struct Answer {
    nlmsghdr header;
    unix_diag_msg body;
    rtattr attribute;
    uint32_t peer;
  } answer = {};
  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || ::send(kernel.get(), &question, sizeof question, 0) < 0)
    return std::nullopt;
  const ssize_t size = ::recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT);
  if (size != sizeof answer || answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY ||
      answer.attribute.rta_type != UNIX_DIAG_PEER)
    return std::nullopt;
  return answer.peer;
}

bool isUnixClient(const Socket &socket, const Sockets &sockets) {
  if (socket.path != "")
    return false;
  const std::optional<uint32_t> inode = peerOf(socket.inode);
  const auto peer = inode ? sockets.find(nameOf(*inode)) : sockets.end();
  if (peer == sockets.end())
    return false;
  const std::string path = peer->second.path.value_or("");
  return !path.empty() && !llvm::Regex(standingServices).match(path);
}

} // namespace

SocketRole socketRoleOf(pid_t process) {
  namespace fs = std::filesystem;
  const Sockets sockets = socketsAround(process);
  // A connection at such a port was accepted, perhaps by the process's parent.
  std::set<std::string> servedPorts;
  for (const auto &[name, socket] : sockets)
    if (socket.listens)
      servedPorts.insert(socket.localTcpPort);

  SocketRole role = SocketRole::Unknown;
  std::error_code error;
  for (fs::directory_iterator file(text("/proc/{0}/fd", process), error), end;
       !error && file != end; file.increment(error)) {
    std::error_code gone;
    const auto found = sockets.find(fs::read_symlink(file->path(), gone));
    if (found == sockets.end())
      continue;
    const Socket &socket = found->second;
    if (socket.listens)
      return SocketRole::Server;
    const bool isTcpClient =
        !socket.localTcpPort.empty() && !servedPorts.contains(socket.localTcpPort);
    if (role == SocketRole::Unknown && (isTcpClient || isUnixClient(socket, sockets)))
      role = SocketRole::Client;
  }
  return role;
}

} // namespace heatlens
