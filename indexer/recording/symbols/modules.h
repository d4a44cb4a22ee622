#pragma once

#include "indexer/recording/symbols/build_finder.h"
#include "indexer/recording/symbols/symbolizer.h"
#include <future>

namespace heatlens {

/// Gives each module the weight of its own samples, and the given binary a module to stand for.
/// `name` is the recording's, for messages.
void prepareModules(const std::string &name, const BuildFinder &builds, StackSet &set);

/// Reads the debug information of the modules that the samples so far are in, while the rest of the
/// recording is read.
class EarlyReaders {
public:
  explicit EarlyReaders(const Progress &progress) { own_.setPriority(progress.priority()); }
  ~EarlyReaders() { own_.cancel(); }

  void start(const StackSet &set, BuildFinder &builds);
  /// Returns once the build's worker is free for the next job.
  void waitFor(const Build &build, const Progress &progress) const;

private:
  Progress own_;
  std::map<Build, std::future<bool>> started_;
};

/// The same for one module, before there is a recording. It waits, and throws nothing.
void readAhead(const RecordedModule &module, std::vector<StackAddress> likely);

/// Gives frames to the addresses of each module whose build can be found, and says what is missing.
/// Throws if all that the user built is of another build now.
void resolveAddresses(const std::string &name, BuildFinder &builds, StackSet &set,
                      const EarlyReaders &readers, const Progress &progress);

} // namespace heatlens
