#pragma once

#include "indexer/recording/stacks/stacks.h"

namespace heatlens::perf {

/// The functions of the kernel that made a recording: from the running kernel if it is the same
/// build, from the list that perf kept, or from a vmlinux with the build id. Empty otherwise.
class KernelSymbols {
public:
  struct Kernel {
    std::string buildId;
    std::string release;
    /// A symbol, and its address in the recording.
    std::pair<std::string, uint64_t> anchor;

    /// Its anchor is at 0 if this user may not know where.
    static Kernel running();
  };

  /// `given` is a file that may be the vmlinux.
  KernelSymbols(const Kernel &kernel, const std::string &given);

  /// Listing the running kernel's takes long, and is only done once. This does it beforehand.
  static void readRunningAhead() { runningList(); }

  /// Gives the kernel's addresses their functions as hints.
  void name(StackSet &set) const;

private:
  struct Symbol {
    uint64_t address = 0;
    /// Empty where the code before it ends.
    std::string name;
    bool isInModule = false;
  };

  /// Ordered by address.
  static std::vector<Symbol> listIn(const std::string &path);
  static const std::vector<Symbol> &runningList();
  void readImage(const std::string &path);

  std::vector<Symbol> symbols_;
};

} // namespace heatlens::perf
