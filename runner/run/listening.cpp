#include "runner/run/listening.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <set>

namespace heatlens {
namespace {

/// As the links of a process's open files name them.
std::set<std::string> listeningSockets(pid_t process) {
  struct Table {
    const char *name;
    const char *listens;
    size_t inodeColumn;
  };
  // Each has the socket's state, or its flags, in this column. UDP's stands for "not connected".
  constexpr size_t stateColumn = 3;
  constexpr Table tables[] = {{"tcp", "0A", 9},
                              {"tcp6", "0A", 9},
                              {"udp", "07", 9},
                              {"udp6", "07", 9},
                              {"unix", "00010000", 6}};
  std::set<std::string> sockets;
  for (const Table &table : tables) {
    const std::string content = readKernelFile(text("/proc/{0}/net/{1}", process, table.name));
    for (const llvm::StringRef line : llvm::split(content, '\n')) {
      llvm::SmallVector<llvm::StringRef> columns;
      llvm::SplitString(line, columns);
      if (columns.size() > table.inodeColumn && columns[stateColumn] == table.listens)
        sockets.insert(text("socket:[{0}]", columns[table.inodeColumn]));
    }
  }
  return sockets;
}

} // namespace

bool listens(pid_t process) {
  namespace fs = std::filesystem;
  const std::set<std::string> sockets = listeningSockets(process);
  std::error_code error;
  for (fs::directory_iterator file(text("/proc/{0}/fd", process), error), end;
       !error && file != end; file.increment(error))
    if (std::error_code gone; sockets.contains(fs::read_symlink(file->path(), gone)))
      return true;
  return false;
}

} // namespace heatlens
