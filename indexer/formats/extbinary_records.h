#pragma once

#include "indexer/formats/extbinary_format.h"
#include "indexer/index/record_batch.h"

namespace heatlens::extbinary {

/// What an ExtBinary file's other sections say about its records. Read-only while they are parsed.
struct Tables {
  /// Records come in any order, so all that one needs lies together, in one cache line.
  struct Context {
    NodeId node = none;
    FunctionId function = none;
    uint64_t checksum = 0;
    uint32_t attributes = 0;
  };

  std::vector<FunctionId> names;
  /// Empty unless the profile is context-sensitive. Then a record starts with an index into this
  /// and not into `names`.
  std::vector<Context> contexts;
  bool contextSensitive = false;
  bool hasVtables = false;

  /// Only without contexts, where an entry is a tree like its record's.
  std::string metadata;
  /// For each name, where its entry's content starts in `metadata`, or 0.
  std::vector<uint32_t> metadataOffsets;
  bool hasChecksums = false;
  bool hasAttributes = false;

  FunctionId readName(ByteReader &bytes) const;
  uint32_t readTopLevelIndex(ByteReader &bytes) const;
  uint64_t readChecksum(ByteReader &bytes) const;
  uint32_t readAttributes(ByteReader &bytes) const;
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
