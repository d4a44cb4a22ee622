// A sample comes with a copy of the top of the stack. Where the callers go on beyond that, as past
// a large buffer or in a deep recursion, the rest is read from the running program.
//
// That is a moment later, and the frames may have changed. So they are only taken if they lead all
// the way to the thread's start, and if each caller's instruction can call the function below it.
// Failing that, the callers are those that last passed this test for the same frame.
//
// Of a blocked thread, only the stack pointer and the program counter are known. Where a frame
// needs its frame pointer, that is searched for in the stack, and must pass the same test.
#pragma once

#include "indexer/recording/perf/unwinder.h"
#include "runner/sampling/happenings.h"
#include "runner/sampling/mapped_files.h"
#include "runner/tracing/memory_copy.h"

namespace heatlens {

class StackReader {
public:
  explicit StackReader(MappedFiles &files) : files_(files) {}

  enum class Outcome {
    WithinCopy,
    BeyondCopy,
    /// It goes on beyond the copy, and the outer callers could not be found.
    Cut,
    /// A table for unwinding is still being read. Try again later.
    NotYet
  };
  /// Finds the user's frames, the innermost first. Each but the first is an address after a call.
  Outcome read(const Sampled &sample, const perf::AddressSpace &space, bool waitsForTables);
  Outcome read(const Parked &parked, const perf::AddressSpace &space, bool waitsForTables);
  llvm::ArrayRef<uint64_t> frames() const { return frames_; }

private:
  struct Range {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  /// One try at unwinding, which leaves its result in `frames_`.
  struct Walk {
    bool reachesStart = false;
    bool lacksTable = false;
    /// How many frames came from the copy alone, and what was first needed beyond it.
    std::optional<std::pair<size_t, uint64_t>> beyond;
    uint64_t highestRead = 0;
  };

  void start(pid_t thread, llvm::StringRef copy, uint64_t top, const perf::AddressSpace &space,
             bool waitsForTables);
  std::optional<uint64_t> wordInCopy(uint64_t address) const;
  Walk walk(uint64_t mask, llvm::ArrayRef<uint64_t> registers);
  Walk searchFramePointer(const BlockedCall &call, const Walk &stuck);
  Outcome complete(const Walk &walked);
  bool areCallersFrom(size_t first);
  /// Empty if no table has the address.
  std::optional<Range> functionAround(uint64_t address);
  /// Whether the frame at `index` can have called the one before it.
  bool isCaller(size_t index);
  /// If so, a call of it can be the caller of any function.
  bool mayTailCall(Range function);

  MappedFiles &files_;
  MemoryCopy memory_;
  const perf::AddressSpace *space_ = nullptr;
  pid_t thread_ = 0;
  llvm::StringRef copy_;
  uint64_t top_ = 0;
  bool waitsForTables_ = false;
  std::vector<uint64_t> frames_;
  /// What mayTailCall() gave, by file and offset.
  std::map<std::pair<uint32_t, uint64_t>, bool> tailCallers_;
  /// By thread, the function that the copy ends in, and the first address beyond the copy.
  std::map<std::tuple<pid_t, uint64_t, uint64_t>, std::vector<uint64_t>> lastCallers_;
};

} // namespace heatlens
