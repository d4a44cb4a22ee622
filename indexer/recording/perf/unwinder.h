#pragma once

#include "indexer/binary/unwind_table.h"
#include "indexer/recording/perf/processes.h"
#include "indexer/recording/perf/sample.h"

namespace heatlens::perf {

/// Finds the callers in a copy of the stack, as `perf record --call-graph dwarf` takes it.
class Unwinder {
public:
  using TableSource = std::function<UnwindTable(uint32_t module)>;

  explicit Unwinder(TableSource source) : source_(std::move(source)) {}

  /// Visits the user frames, innermost first. It knows x86-64 and AArch64.
  void unwind(llvm::StringRef architecture, const Event &event, const Sample &sample,
              const AddressSpace &space,
              llvm::function_ref<void(uint64_t address, bool isReturn)> visit);

private:
  TableSource source_;
  std::map<uint32_t, UnwindTable> tables_;
};

/// A thread's registers, as perf_event samples them.
struct SampledRegisters {
  llvm::StringRef architecture;
  uint64_t mask = 0;
  llvm::ArrayRef<uint64_t> values;
};

/// What unwinding needs of a process.
struct ProcessView {
  llvm::function_ref<std::optional<uint64_t>(uint64_t address)> load;
  const AddressSpace &space;
  /// The stack ends in a module for which this gives null.
  llvm::function_ref<const UnwindTable *(uint32_t module)> tableOf;
};

/// The same with any memory. Returns whether it came to the frame where the thread started.
bool unwind(const SampledRegisters &registers, const ProcessView &process,
            llvm::function_ref<void(uint64_t address, bool isReturn)> visit);

} // namespace heatlens::perf
