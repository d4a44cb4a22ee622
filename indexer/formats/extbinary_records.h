#pragma once

#include "indexer/formats/extbinary_format.h"
#include "indexer/index/record_batch.h"

namespace heatlens::extbinary {

/// What an ExtBinary file's other sections say about its records. Read-only while they are parsed.
struct Tables {
  std::vector<FunctionId> names;
  /// Empty unless the profile is context-sensitive. Then a record starts with an index into this
  /// and not into `names`.
  std::vector<NodeId> contexts;
  std::vector<FunctionId> contextFunctions;
  bool contextSensitive = false;
  bool hasVtables = false;

  std::string metadata;
  /// For each top-level index, where its entry's content starts in `metadata`, or 0.
  std::vector<uint32_t> metadataOffsets;
  bool hasChecksums = false;
  bool hasAttributes = false;

  FunctionId readName(ByteReader &bytes) const;
  uint32_t readTopLevelIndex(ByteReader &bytes) const;
  /// Reads the content of one metadata entry into a normalized record, or skips it.
  void readMetadata(ByteReader &bytes, Record *record) const;
};

Location readLocation(ByteReader &bytes, uint32_t offsetLimit = largestOffset);

/// Parses the records of a profile section. One parser serves one thread.
class RecordParser {
public:
  RecordParser(const Tables &tables, const Section &section) : tables_(tables), section_(section) {}

  void parse(ByteReader &bytes, RecordBatch &batch);

private:
  void parseInstance(ByteReader &bytes, uint32_t index, uint32_t depth);
  void parseBlocks(ByteReader &bytes, uint32_t index);
  void parseCounts(ByteReader &bytes, Instance &instance);
  void parseTargets(ByteReader &bytes, Location location, std::vector<Target> &targets);
  uint64_t entryCount(ByteReader &bytes);

  const Tables &tables_;
  const Section section_;
  Record record_;
  uint64_t entries_ = 0;
  bool skippedBlock_ = false;
};

} // namespace heatlens::extbinary
