// A program that runs several times must get the same input each time, or it does other work and
// may overwrite a result with that of no input.
//
// A file is opened again for each run. A pipe is copied as the program asks for it, and the copy is
// played back. It is not read to its end beforehand, because it may never end. What is typed at a
// terminal cannot be given again, so a program that reads the terminal is not run again.
#pragma once

#include "indexer/support/output_file.h"
#include "runner/run/use_watch.h"

#include <mutex>
#include <thread>

namespace heatlens {

/// heatlens's standard input, for any number of runs.
class Input {
public:
  Input();

  bool isTerminal() const { return terminal_.has_value(); }
  /// Why the next run would not get what the earlier ones got, with the fix. Empty if it would.
  std::string obstacle() const;

  /// One run's input. It must not outlive the Input.
  struct Feed {
    /// None if the program shares heatlens's standard input.
    Descriptor forProgram;
    std::jthread pump;
  };
  Feed open();

private:
  void pump(const Descriptor &pipe, const std::stop_token &stop);
  /// Does not wait. Empty if nothing has come yet, and "" at the end of the input.
  std::optional<std::string> pieceAt(uint64_t offset);

  enum class Kind { Shared, File, Stream };
  Kind kind_ = Kind::Shared;
  off_t fileStart_ = 0;
  std::optional<UseWatch> terminal_;

  mutable std::mutex mutex_;
  struct Copy {
    Copy();
    OutputFile file;
  };
  std::optional<Copy> copy_;
  bool hasEnded_ = false;
  std::string failure_;
};

} // namespace heatlens
