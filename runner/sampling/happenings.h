#pragma once

#include "indexer/recording/perf/format.h"
#include "runner/run/process_tree.h"
#include "runner/run/scheduling.h"
#include "runner/waiting/wait_watcher.h"

#include <variant>

/// What a sampler sees of a program, whichever way it looks.
namespace heatlens {

struct Origin {
  ThreadId id;
  /// In nanoseconds of the monotonic clock.
  uint64_t time = 0;
};

/// Code, and not data.
struct Mapped {
  Origin origin;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  /// An index in MappedFiles.
  uint32_t file = 0;
};

struct Named {
  Origin origin;
  std::string name;
  /// The process has lost all its mappings.
  bool isExec = false;
};

/// A thread or a process.
struct Born {
  Origin origin;
  ThreadId parent;
};

struct Exited {
  Origin origin;
  bool isLastThread = false;
};

struct Sampled {
  Origin origin;
  perf::Mode mode = perf::Mode::User;
  uint64_t address = 0;
  uint64_t period = 0;
  /// As perf has it: addresses, and marks that say whose the next ones are.
  std::vector<uint64_t> chain;
  /// Three words for each: its source, its target and flags. The latest comes first.
  std::vector<uint64_t> branches;
  /// Those of Architecture::sampledRegisters, or none.
  std::vector<uint64_t> registers;
  /// The top of the stack. The user's callers are still to be found in it.
  std::string stack;
};

/// A record of the kernel that is written as it is.
struct Verbatim {
  perf::RecordType type;
  uint16_t flags = 0;
  std::string body;
};

using Happening = std::variant<Mapped, Named, Born, Exited, Sampled, Verbatim, Parked, Journal>;

} // namespace heatlens
