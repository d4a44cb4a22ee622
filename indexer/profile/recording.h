#pragma once

#include "indexer/profile/allocations.h"
#include "indexer/profile/exact_counts.h"
#include "indexer/profile/waiting.h"

#include <string>
#include <vector>

namespace heatlens {

/// What a perf or pprof recording has beyond counts by context. An index stores this with tags,
/// so fields go at the end of their structs. A weight is a sum of sample periods.

struct RecordedModule {
  std::string path;
  std::string buildId;
  uint64_t weight = 0;
  bool hasLines = false;
};

struct InstructionWeight {
  uint64_t offset = 0; ///< From the start of the symbol.
  uint64_t weight = 0;
};

/// A thread at one of its samples.
struct RegisterSample {
  uint64_t offset = 0; ///< From the start of the symbol.
  uint32_t process = 0;
  uint32_t thread = 0;
  uint64_t time = 0;
  /// The general registers of x86-64, by their encoding.
  std::vector<uint64_t> values;
};

/// A function of the symbol table, with all that is inlined into it.
struct RecordedSymbol {
  std::string name;
  uint32_t module = 0;
  uint64_t size = 0;
  uint64_t weight = 0;
  std::vector<InstructionWeight> instructions;
  /// A random few for each hot instruction, where a process has several threads.
  std::vector<RegisterSample> registers;
};

struct FunctionWeight {
  std::string name;
  uint64_t weight = 0;
};

/// Time on one line of one context, in one run.
struct Spending {
  uint32_t node = 0;
  uint32_t offset = 0;
  uint32_t run = 0;
  uint64_t weight = 0;

  auto operator<=>(const Spending &) const = default;
};

struct RecordedThread {
  std::string id;
  std::string name;
  uint64_t weight = 0;
};

/// What tells why a function's loops are slow.
struct SymbolEvidence {
  std::string name;
  uint32_t module = 0;
  uint64_t size = 0;
  /// The weight under each instruction: in what it calls, or in the kernel after its fault. Under
  /// recursion, only the function's innermost frame has it.
  std::vector<InstructionWeight> under;
  /// The part of that which is in the kernel, and the part of that which supplies pages.
  std::vector<InstructionWeight> inKernel;
  std::vector<InstructionWeight> inPageFaults;
};

/// What chose the moments of the samples. The values are stored.
enum class Sampler { Unknown, PerfEvent, Timer, Interrupt };

/// What tells a recorded binary from a later build, if it has no build id.
struct KeptCopy {
  std::string path;
  /// Its name in the store. Empty if it was gone before it could be opened.
  std::string build;
  uint64_t size = 0;
  uint64_t modifiedNanoseconds = 0;
};

/// How the last run ended.
struct RecordedEnding {
  /// As a shell has it.
  uint32_t status = 0;
  /// By a signal or Ctrl+C, or before all of its repeats.
  bool wasCutShort = false;
  /// The signal of its crash, or 0.
  uint32_t crashSignal = 0;
};

struct Recording {
  std::vector<std::string> events;
  std::vector<RecordedModule> modules;
  std::vector<RecordedSymbol> symbols;
  /// Each source function with the code that is inlined into it, wherever it is inlined itself.
  std::vector<FunctionWeight> withInlined;
  uint64_t kernel = 0;
  uint64_t jit = 0;
  uint64_t noDebugInfo = 0;
  std::vector<Problem> problems;
  /// A UnitMap of the sampled lines. With it, the index outlives the binaries.
  std::string sites;
  /// For each module, what was found of it.
  enum class Found { Nothing, Program, DebugInformation };
  std::vector<Found> found;
  /// Parts of the debug information that were not there.
  std::vector<std::string> missingFiles;
  /// All weights once more, in order: by run, and with each timer's sample at the instruction that
  /// ran before it. Empty if the records say the same.
  std::vector<Spending> spent;
  /// How often the program was run.
  uint32_t runs = 1;
  std::vector<RecordedThread> threads;
  /// Empty if it is not known.
  std::vector<std::string> command;
  uint64_t wallNanoseconds = 0;
  /// Of one run.
  ExactCounts counted;
  /// Only with those.
  std::vector<SymbolEvidence> evidence;
  // Only heatlens's own recorder tells these.
  Sampler sampler = Sampler::Unknown;
  /// CPU time in nanoseconds that no sample stands for, such as the kernel's where that is hidden.
  uint64_t notSampled = 0;
  std::vector<KeptCopy> copies;
  RecordedEnding ending;
  /// It is of a process that ran before and after, from any recorder.
  bool isWindow = false;
  Waiting waiting;
  Allocations allocations;
};

/// How to read a recording. Empty strings choose everything, or the first event.
struct RecordingOptions {
  std::string event;
  std::string process;
  std::string thread;
  /// Takes the place of the recorded file that has its build id or its name.
  std::string binary;
  /// In seconds from the recording's start. A `to` of 0 is its end.
  double from = 0;
  double to = 0;

  bool hasRange() const { return from > 0 || to > 0; }
  bool choosesPart() const { return hasRange() || !process.empty() || !thread.empty(); }
};

} // namespace heatlens
