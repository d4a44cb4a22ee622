#pragma once

#include "indexer/profile/record.h"
#include "indexer/support/bytes.h"

#include <llvm/ADT/SmallVector.h>

/// Records as the index stores them; docs/index-format.md has the layout.
namespace heatlens {

/// A record starts with a table of the functions that it names, as fixed-width ids. So threads can
/// encode records with ids of their own, and the table is translated afterwards.
class RecordEncoder {
public:
  /// Appends a normalized record, and returns where in `out` its table is.
  size_t encode(const Record &record, ByteWriter &out);

  /// The table of the last record. Its first entry is the record's own function.
  llvm::ArrayRef<FunctionId> table() const { return table_; }
  /// For each instance of the last record, the place of its function in that table.
  llvm::ArrayRef<uint32_t> instanceSlots() const { return instanceSlots_; }

private:
  uint32_t slotOf(FunctionId function);
  void encodeInstance(const Instance &instance, uint32_t index);

  std::vector<FunctionId> table_;
  std::vector<uint32_t> slots_;
  std::vector<uint32_t> instanceSlots_;
  llvm::SmallVector<char, 0> body_;
};

/// Reads what follows a record's size, and measures the record.
void decodeRecord(ByteReader &bytes, uint32_t functionCount, Record &record);
/// Reads only as far as the record's total.
uint64_t decodeTotal(ByteReader &bytes);

} // namespace heatlens
