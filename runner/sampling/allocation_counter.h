#pragma once

#include "runner/run/preloaded.h"
#include "runner/sampling/mapped_files.h"

namespace heatlens {

struct AllocationTable;

/// Has a program count its allocations, by a library that is loaded into it. See preload/.
class AllocationCounter {
public:
  /// Throws if that cannot work. Nothing has run by then.
  explicit AllocationCounter(const std::string &program);
  AllocationCounter(const AllocationCounter &) = delete;
  AllocationCounter &operator=(const AllocationCounter &) = delete;
  ~AllocationCounter();

  /// For the program's environment.
  std::vector<std::string> variables() const;

  /// The rest is for after the runs.
  bool wasLoaded() const;
  /// A process had a `malloc` of its own.
  bool wasBypassed() const;
  /// It marks the files that its frames are in as used.
  AllocationLog log(MappedFiles &files) const;

private:
  const Preloaded library_;
  Descriptor memory_;
  AllocationTable *table_ = nullptr;
};

} // namespace heatlens
