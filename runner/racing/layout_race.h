#pragma once

#include "runner/racing/race.h"
#include "runner/run/scratch_folder.h"

// Where code lies in memory moves its time as much as a register allocation does. So two builds
// are raced in several layouts, and the interval is that of the layouts' ratios.

namespace heatlens {

struct BuildCommands {
  /// For a shell, with {object} and {output}.
  std::string link;
  /// For a shell, with {program}.
  std::string run;

  /// Throws unless they have those.
  void check() const;
};

struct LayoutVerdict {
  /// The time with the other object over that with the default, and its 95% interval.
  double ratio = 1;
  double low = 0;
  double high = 0;
  size_t layouts = 0;
  /// Empty if the default does not even agree with itself.
  std::optional<bool> hasSameOutput = true;
};

/// Assembly text that moves all code after it, differently for each layout.
std::string paddingFor(size_t layout);

/// `prepare` builds both sides in one of the layouts, and says how to race them.
LayoutVerdict raceOverLayouts(size_t layouts, llvm::function_ref<RaceRequest(size_t)> prepare,
                              Input &input, const Progress &progress);

/// For two objects. It links and runs in a folder of its own.
class LayoutRace {
public:
  /// Links and runs it once, so that a wrong command shows at once.
  LayoutRace(BuildCommands commands, const std::string &defaultObject, Input &input,
             const Progress &progress);

  /// Just after construction: that of the first run.
  int status() const { return status_; }

  /// A fresh race has layouts that no earlier one had.
  LayoutVerdict against(const std::string &object, size_t layouts, size_t rounds, bool isFresh);

private:
  /// Returns a script that runs the program.
  std::string link(const std::string &object, const char *side, size_t layout);
  /// `isFailure` judges its exit status.
  void runInShell(const char *what, const std::string &command, bool (*isFailure)(int));

  const BuildCommands commands_;
  const std::string defaultObject_;
  Input &input_;
  const Progress &progress_;
  const ScratchFolder folder_;
  size_t layoutsUsed_ = 0;
  int status_ = 0;
};

} // namespace heatlens
