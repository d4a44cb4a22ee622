// What do these instructions cost?
//
// The answer is of the binary that was profiled, since only that has counts and measurements. Its
// lines follow the user's edits. A function that has itself been edited is another matter: once it
// is saved it is compiled as it is now, and until then its old code is shown as stale, with no
// measured figure.
#pragma once

#include "providers/evictions/file_evictions.h"
#include "providers/ports/file_ports.h"
#include "providers/project/current_lines.h"
#include "queries/heat.h"

namespace heatlens {

struct PortsAnswer {
  std::shared_ptr<const FilePorts> ports;
  /// The lines of the loops whose inlined code has been edited in another file.
  std::set<uint32_t> staleLoops;
};
/// For all hot code of the file.
PortsAnswer askPorts(const CodeQuestion &question, const Progress &progress);

struct TableQuestion {
  /// Whether to compile the file, to name the spilled values and to learn why a loop is scalar.
  enum class Compiling { Never, IfQuickAndTelling, Always };

  std::shared_ptr<const FilePorts> ports;
  /// From the text of `ports` to the user's. Null if they are the same.
  std::shared_ptr<LineTracker> edits;
  /// For the other files.
  std::shared_ptr<CurrentLines> currentLines = std::make_shared<CurrentLines>();
  /// Empty for the one that is set.
  std::string cpu;
  /// A second one to show beside it, or empty.
  std::string otherCpu;
  Compiling compiling = Compiling::Never;
  /// A compile that is there already. May be null.
  std::shared_ptr<const FileEvictions> evictions;
};

struct TableAnswer {
  std::shared_ptr<const FilePorts> ports;
  /// The functions that have the code, and which of them this is.
  std::vector<FilePorts::Copy> copies;
  size_t copy = 0;
  /// Its sources are on their lines of now.
  TablePointer table;
  /// For the other CPU, or null.
  TablePointer other;
  /// The line that was asked about, as the rows have it.
  uint32_t line = 0;
};

/// For the source function around a line.
TableAnswer askTable(const TableQuestion &question, CurrentLine line, size_t copy,
                     const Progress &progress);
/// For one function of the question's ports.
TableAnswer askTable(const TableQuestion &question, const FilePorts::Copy &copy,
                     const Progress &progress);

} // namespace heatlens
