#include "runner/run/sockets.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <map>
#include <set>

namespace heatlens {
namespace {

struct Socket {
  bool listens = false;
  /// Empty for all but TCP.
  std::string localTcpPort;
};

/// All that the process can see, by the names that the links of open files give them.
std::map<std::string, Socket> socketsAround(pid_t process) {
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
  std::map<std::string, Socket> sockets;
  for (const Table &table : tables) {
    const std::string content = readKernelFile(text("/proc/{0}/net/{1}", process, table.name));
    for (const llvm::StringRef line : llvm::split(content, '\n')) {
      llvm::SmallVector<llvm::StringRef> columns;
      llvm::SplitString(line, columns);
      if (columns.size() <= table.inodeColumn)
        continue;
      Socket &socket = sockets[text("socket:[{0}]", columns[table.inodeColumn])];
      socket.listens = columns[stateColumn] == table.listens;
      if (table.name.starts_with("tcp"))
        socket.localTcpPort = columns[localAddressColumn].rsplit(':').second;
    }
  }
  return sockets;
}

} // namespace

SocketRole socketRoleOf(pid_t process) {
  namespace fs = std::filesystem;
  const std::map<std::string, Socket> sockets = socketsAround(process);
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
    if (!socket.localTcpPort.empty() && !servedPorts.contains(socket.localTcpPort))
      role = SocketRole::Client;
  }
  return role;
}

} // namespace heatlens
