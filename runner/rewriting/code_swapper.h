// Counts exactly what a program and its own libraries execute, with no change to their files.
//
// Each new program is made to map the counters. As soon as it has mapped one of the binaries, and
// before any of that has run, it also maps a counting copy, and the old code in its memory is made
// to lead there. Each thread and each child gets a slab of counters at its birth. The copy needs
// nothing more from heatlens, so a process that outlives the count runs on.
#pragma once

#include "runner/rewriting/counter_file.h"
#include "runner/rewriting/counting_copy.h"
#include "runner/sampling/mapped_files.h"
#include "runner/tracing/injected_calls.h"

namespace heatlens {

class CodeSwapper : public TraceListener {
public:
  /// Throws, with the cause, if one of the binaries cannot be counted. See CountingCopy for the
  /// flag.
  CodeSwapper(llvm::ArrayRef<std::string> binaries, bool isSlowed);

  void onExec(Tracee &tracee) override;
  void onBirth(Tracee &tracee) override;
  void onCall(Tracee &tracee, const SystemCall &call) override;
  void onGone(const Tracee &tracee) override;

  /// After the run. Throws if a part of it went uncounted.
  std::vector<CountedModule> counts();

private:
  struct Placed {
    Descriptor image;
    std::vector<uint8_t> oldCode;
  };
  struct Binary {
    Binary(const std::string &path, uint64_t firstCounter);

    const std::string path;
    MovableCode code;
    const CounterLayout layout;
    uint64_t imageBytes = 0;
    /// By the image's address among those that the linker gave.
    std::map<uint64_t, Placed> placed;
  };
  /// A file for a thread to map.
  struct Errand {
    std::string path;
    uint64_t size = 0;
    /// 0 for the counters, which may be anywhere.
    uint64_t address = 0;
    /// Once the image is there, this is written over the old code.
    uint64_t codeAddress = 0;
    llvm::ArrayRef<uint8_t> oldCode;
  };
  struct Setup {
    InjectedCalls calls;
    std::deque<Errand> errands;
    std::optional<uint64_t> counters;
  };

  void start(Tracee &tracee, std::deque<Errand> errands);
  void openNext(Setup &setup);
  void goOn(Tracee &tracee, Setup &setup, const SystemCall &call);
  /// For each of the binaries that it has mapped and that is unchanged.
  std::deque<Errand> errandsFor(pid_t thread);
  std::optional<Errand> errandFor(pid_t thread, Binary &binary, const MappingSeen &mapping,
                                  llvm::ArrayRef<Errand> earlier);
  void giveSlab(pid_t thread, uint64_t counters);
  void watchForLibraries(Tracee &tracee);
  void noteFailure(std::string cause);

  const bool isSlowed_;
  std::deque<Binary> binaries_;
  std::optional<CounterFile> counters_;
  /// These two are by thread.
  std::map<pid_t, Setup> setups_;
  std::map<pid_t, uint64_t> slabs_;
  /// The processes that have all the libraries. The others stop at each system call.
  std::set<pid_t> complete_;
  std::string failure_;
};

} // namespace heatlens
