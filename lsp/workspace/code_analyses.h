#pragma once

#include "lsp/workspace/analysis.h"
#include "providers/evictions/file_evictions.h"
#include "providers/ports/file_ports.h"

namespace heatlens {

class Document;

/// Decides when a document's ports and evictions are worked out. Both read the file on disk. Only
/// for the main thread.
class CodeAnalyses {
public:
  CodeAnalyses(Document &document, Tasks &tasks, Client &client);

  /// Starts what the settings and the heat call for, or what a request waits for.
  void restart();
  /// Stops compiling, since the user is changing the source. The next save starts again.
  void edited();
  void forget();

  const Tracked<FilePorts> &ports() const { return ports_.current(); }
  const Tracked<FileEvictions> &evictions() const { return evictions_.current(); }
  bool isFirstTableComing() const;
  /// These start the work if need be, also for cold code.
  void withPorts(const Reply &reply, Analysis<FilePorts>::Answer answer);
  void withEvictions(const Reply &reply, Analysis<FileEvictions>::Answer answer);
  std::vector<Problem> problems() const;

  /// Called when the evictions are others than before.
  std::function<void(const Document &)> onEvictions = [](const Document &) {};

private:
  void startPorts();
  void startEvictions();
  /// Why the work cannot start, and will not by itself. Null if it can or will.
  std::exception_ptr obstacle() const;
  bool hasHotLines() const;
  void ended(std::string &failure, const std::string &message);

  Document &document_;
  Client &client_;
  Analysis<FilePorts> ports_;
  Analysis<FileEvictions> evictions_;
  bool portsNeedCompiler_ = false;
  std::string portsFailure_;
  std::string evictionsFailure_;
};

} // namespace heatlens
