#pragma once

#include "indexer/profile/metric.h"
#include "indexer/profile/record.h"
#include "indexer/profile/recording.h"
#include "indexer/source/unit_map.h"
#include "indexer/support/own_code.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace heatlens {

/// A recording on its way into an index: stacks of addresses, which are then given source frames.

struct SourceFrame {
  std::string function;
  /// These index StackSet::files, or are none without debug information.
  uint32_t functionFile = none;
  uint32_t functionLine = 0;
  uint32_t endLine = 0;
  uint32_t file = none;
  uint32_t line = 0;

  bool operator==(const SourceFrame &) const = default;
};

struct StackAddress {
  enum class Kind {
    FileOffset,
    /// Where the code was in the process, which only hints can relate to the file.
    Runtime,
    /// perf prints the stacks of a recording one way or the other, by its version.
    Either,
  };
  static constexpr uint64_t noOffset = UINT64_MAX;

  uint32_t module = 0;
  uint64_t value = 0;
  Kind kind = Kind::FileOffset;
  /// It follows a call, and stands for that call.
  bool isReturn = false;
  /// What the recording says: a symbol, and the distance from its start.
  std::string hint;
  uint64_t hintOffset = noOffset;
  /// The functions that the recording says are inlined here, the innermost first.
  std::vector<std::string> inlinedHints;
  /// The recording does not say which file it is in.
  bool isInAnyModule = false;
  bool isUnused = false;

  /// The innermost comes first. The last has the name of the symbol.
  std::vector<SourceFrame> frames;
  uint64_t symbolSize = 0;
  uint64_t symbolOffset = 0;
  bool fitsHint = false;
  /// Other functions that have this very code.
  std::vector<std::string> twins;
  /// For a timer's sample: those of the instruction that ran before, if they are others. They
  /// become an address of their own, which `previous` indexes.
  std::vector<SourceFrame> previousFrames;
  uint32_t previous = none;
};

struct StackSet {
  static constexpr llvm::StringLiteral kernel = "(kernel)";
  static constexpr llvm::StringLiteral jit = "(JIT code)";
  static constexpr llvm::StringLiteral unknown = "[unknown]";

  Metric metric;
  /// The callers came from copies of the stack, and not from frame pointers.
  bool isUnwound = false;
  uint64_t samples = 0;
  /// Has the events, modules and problems so far.
  Recording recording;
  UnitMap files;
  std::vector<StackAddress> addresses;
  /// Weights by stack, which starts at the sampled address.
  boost::unordered_flat_map<std::vector<uint32_t>, uint64_t> stacks;
  /// The same with the run added to each stack's end, if the program was run several times.
  boost::unordered_flat_map<std::vector<uint32_t>, uint64_t> stacksByRun;
  /// Those that Waiting::stacks is to have.
  std::vector<std::vector<uint32_t>> keptStacks;
  /// By stack, whichever event is read.
  boost::unordered_flat_map<std::vector<uint32_t>, AllocationCounts> allocations;
  /// By id.
  llvm::StringMap<RecordedThread> threads;
  /// How often each set of branch records came. It holds the depth of the call stack, that stack,
  /// and each branch's source and target, the latest first. An address in no file is none.
  boost::unordered_flat_map<std::vector<uint32_t>, uint64_t> branchStacks;

  /// By sampled address.
  struct RegisterSamples {
    uint64_t seen = 0;
    std::vector<RegisterSample> kept;

    /// Where the next is to be put, if it is among the few that are kept. Otherwise null.
    RegisterSample *roomForNext();
  };
  boost::unordered_flat_map<uint32_t, RegisterSamples> registers;

  void addToThread(llvm::StringRef id, llvm::StringRef name, uint64_t weight);
  /// An index in `recording.modules`. Two builds at one path are two modules.
  uint32_t moduleAt(llvm::StringRef path, llvm::StringRef buildId = "");
  /// The same for a name as the kernel gives it, which may be that of no file.
  uint32_t moduleOfMapping(llvm::StringRef name, llvm::StringRef buildId = "");
  /// Takes a stack in which none stands for junk. At the far end, that says nothing and is dropped.
  /// Anywhere else it becomes an unknown frame, and so does an empty stack.
  void closeGaps(std::vector<uint32_t> &stack);
  /// Empties and marks the addresses that are in no stack, such as those of another event.
  void dropUnused(llvm::ArrayRef<std::vector<uint32_t>> otherStacks);

private:
  llvm::StringMap<uint32_t> moduleIds_;
  uint32_t unknownAddress_ = none;
};

/// Whether a mapping of this name holds code that the program made, and is no binary.
bool isGeneratedCode(llvm::StringRef name);

/// The libraries that start threads. They have no frame pointers.
bool isRuntimeLibrary(const RecordedModule &module);

} // namespace heatlens
