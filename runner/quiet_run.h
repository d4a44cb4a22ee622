#pragma once

#include "indexer/support/output_file.h"
#include "runner/child.h"

namespace heatlens {

/// A run of the user's program whose output is kept and not shown. If heatlens's standard input is
/// a file, each such run reads it from its start.
class QuietRun {
public:
  /// `setup` has no files.
  QuietRun(const std::string &program, std::vector<std::string> words, Child::Setup setup = {});

  /// The end of what it wrote to standard error.
  std::string lastErrors() const;

  OutputFile output = OutputFile::scratch();
  OutputFile errors = OutputFile::scratch();
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::optional<Child> child;
};

/// A temporary folder, which goes with all that it holds.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string &path() const { return path_; }

private:
  std::string path_;
};

/// The word as a shell takes it.
std::string forShell(llvm::StringRef word);

} // namespace heatlens
