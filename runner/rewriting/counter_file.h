#pragma once

#include "indexer/support/descriptor.h"
#include "runner/rewriting/counters.h"

namespace heatlens {

/// A file in memory that another process can open by its path.
Descriptor fileInMemory(llvm::ArrayRef<uint8_t> content);

/// The counters of all threads and processes of a run, a slab for each that lives. It is sparse,
/// and outlives them however they end.
class CounterFile {
public:
  /// A slab starts with its number, which tells a thread's tracer where the file is mapped.
  static constexpr uint64_t headerBytes = 64;
  static constexpr uint64_t slabs = 2048;

  explicit CounterFile(uint64_t slabBytes);

  std::string path() const { return file_.path(); }
  uint64_t size() const { return slabs * slabBytes; }

  /// Empty if all are in use.
  std::optional<uint64_t> take();
  /// The next to take it counts on.
  void giveBack(uint64_t slab) { free_.push_back(slab); }
  std::vector<CounterValues> read() const;

  const uint64_t slabBytes;

private:
  Descriptor file_ = fileInMemory({});
  uint64_t used_ = 0;
  std::vector<uint64_t> free_;
};

} // namespace heatlens
