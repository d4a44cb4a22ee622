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

} // namespace heatlens::perf
