#pragma once

#include "indexer/recording/perf/header.h"

namespace heatlens::perf {

/// The fields of a sample that heatlens uses. They point into its record.
struct Sample {
  /// A running total, where a group's leader reads its members with each sample.
  struct Counter {
    uint64_t id = 0;
    uint64_t value = 0;
  };
  struct Branch {
    Word from;
    Word to;
    Word flags;
  };

  Sample(const Event &event, const Record &record);

  Mode mode;
  uint64_t ip = 0;
  uint32_t process = 0;
  uint32_t thread = 0;
  uint64_t time = 0;
  /// 0 if the recording does not say.
  uint64_t period = 0;
  llvm::SmallVector<Counter, 0> counters;
  /// Addresses, and marks that say whose the next ones are.
  llvm::ArrayRef<Word> chain;
  /// The latest comes first.
  llvm::ArrayRef<Branch> branches;
  /// Those of Event::userRegisters, for a 64-bit process.
  llvm::ArrayRef<Word> registers;
  /// From the stack pointer up.
  llvm::StringRef stack;

private:
  void readCounters(uint64_t format, Fields &fields);
};

} // namespace heatlens::perf
