#pragma once

#include "indexer/recording/symbolizer.h"
#include "indexer/support/output_file.h"
#include "indexer/support/progress.h"

#include <future>

namespace heatlens {

/// A worker that symbolises one binary. It can start before all addresses are known.
class SymbolizerProcess {
public:
  /// It reads the debug information of the `likely` addresses at once.
  SymbolizerProcess(const Build &build, const std::vector<StackAddress> &likely);
  ~SymbolizerProcess() { ownProgress_.cancel(); }

  /// Call it once.
  Symbolized symbolize(const std::vector<StackAddress> &addresses, const Progress &progress);

private:
  OutputFile likely_ = OutputFile::scratch();
  OutputFile request_ = OutputFile::scratch();
  Progress ownProgress_;
  std::future<std::string> output_;
};

using SymbolizerProcesses = std::map<Build, SymbolizerProcess>;

/// The worker's side. It takes the two files that the class passes.
Symbolized serveSymbolizer(const Build &build, const std::string &likelyPath,
                           const std::string &requestPath);

} // namespace heatlens
