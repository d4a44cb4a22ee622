#include "indexer/formats/extbinary_records.h"

#include "indexer/profile/limits.h"
#include "indexer/support/append.h"
#include "indexer/support/error.h"

#include <llvm/ADT/SmallSet.h>

namespace heatlens::extbinary {
namespace {

uint32_t readIndex(ByteReader &bytes, size_t tableSize, const char *table) {
  const uint64_t index = bytes.number();
  if (index >= tableSize) [[unlikely]]
    bytes.reject(text("entry {0} of the {1} table does not exist", index, table));
  return index;
}

void checkDepth(const ByteReader &bytes, uint32_t depth) {
  if (depth > limits::inlineDepth)
    bytes.reject(text("inlining nests deeper than the limit of {0:N}", limits::inlineDepth));
}

} // namespace

Location readLocation(ByteReader &bytes, uint32_t offsetLimit) {
  const uint32_t offset = bytes.numberUpTo(offsetLimit, "a line offset");
  return {offset, bytes.number32("a discriminator")};
}

FunctionId Tables::readName(ByteReader &bytes) const {
  return names[readIndex(bytes, names.size(), "name")];
}

uint32_t Tables::readTopLevelIndex(ByteReader &bytes) const {
  return contextSensitive ? readIndex(bytes, contexts.size(), "context")
                          : readIndex(bytes, names.size(), "name");
}

uint64_t Tables::readChecksum(ByteReader &bytes) const { return hasChecksums ? bytes.number() : 0; }

uint32_t Tables::readAttributes(ByteReader &bytes) const {
  return hasAttributes ? bytes.number32("an attribute mask") : 0;
}

void Tables::readMetadata(ByteReader &bytes, Record *record) const {
  const auto inlinees = record ? record->children() : std::vector<std::vector<uint32_t>>();
  const auto key = [&](uint32_t index) {
    return std::pair((*record)[index].callSite, (*record)[index].function);
  };
  const auto read = [&](const auto &read, uint32_t index, uint32_t depth) -> void {
    checkDepth(bytes, depth);
    const uint64_t checksum = readChecksum(bytes);
    const uint32_t attributes = readAttributes(bytes);
    if (index != none) {
      (*record)[index].checksum = checksum;
      (*record)[index].attributes = attributes;
    }
    for (uint64_t left = bytes.number(); left > 0; --left) {
      const Location callSite = readLocation(bytes, UINT32_MAX);
      const std::pair wanted(callSite, readName(bytes));
      uint32_t callee = none;
      if (index != none)
        if (const auto found = std::ranges::lower_bound(inlinees[index], wanted, {}, key);
            found != inlinees[index].end() && key(*found) == wanted)
          callee = *found;
      read(read, callee, depth + 1);
    }
  };
  read(read, record ? 0 : none, 0);
}

void RecordParser::parse(ByteReader &bytes, RecordBatch &batch) {
  while (!bytes.atEnd()) {
    const uint64_t head = section_.type == compositeProfileSection ? 0 : bytes.number();
    const uint32_t index = tables_.readTopLevelIndex(bytes);
    const Tables::Context *context = tables_.contextSensitive ? &tables_.contexts[index] : nullptr;
    record_.reset(context ? context->function : tables_.names[index]);
    record_.head = head;
    record_.flat = section_.has(SecCommonFlags::SecFlagFlat);
    entries_ = 0;
    parseInstance(bytes, 0, 0);
    if (context) {
      record_[0].checksum = context->checksum;
      record_[0].attributes = context->attributes;
      batch.addAt(context->node, record_);
      continue;
    }
    if (index < tables_.metadataOffsets.size() && tables_.metadataOffsets[index]) {
      ByteReader metadata(llvm::StringRef(tables_.metadata).substr(tables_.metadataOffsets[index]));
      record_.normalize();
      tables_.readMetadata(metadata, &record_);
    }
    batch.add({}, record_);
  }
  if (skippedBlock_)
    batch.set(ProfileInfo::UnknownPartsSkipped);
}

void RecordParser::parseInstance(ByteReader &bytes, uint32_t index, uint32_t depth) {
  checkDepth(bytes, depth);
  if (section_.type == compositeProfileSection)
    parseBlocks(bytes, index);
  else
    parseCounts(bytes, record_[index]);
  for (uint64_t left = bytes.number(); left > 0; --left) {
    if (record_.size() >= limits::recordInstances)
      bytes.reject(text("a function has more than the limit of {0:N} inlined calls",
                        limits::recordInstances));
    const Location callSite = readLocation(bytes, UINT32_MAX);
    record_.addInlinee(index, callSite, tables_.readName(bytes));
    parseInstance(bytes, record_.size() - 1, depth + 1);
  }
  for (uint64_t left = tables_.hasVtables ? entryCount(bytes) : 0; left > 0; --left)
    parseTargets(bytes, readLocation(bytes), record_[index].vtables);
}

void RecordParser::parseBlocks(ByteReader &bytes, uint32_t index) {
  llvm::SmallSet<uint64_t, 4> types;
  for (uint64_t left = entryCount(bytes); left > 0; --left) {
    const uint64_t type = bytes.number();
    if (!types.insert(type).second)
      bytes.reject(text("a record has two blocks of type {0}", type));
    const uint64_t size = bytes.number();
    const uint64_t start = bytes.position();
    if (type != lineCountsBlock) {
      bytes.take(size);
      skippedBlock_ = true;
      continue;
    }
    if (index == 0)
      record_.head = bytes.number();
    parseCounts(bytes, record_[index]);
    if (bytes.position() - start != size)
      bytes.reject(text("a block states {0} bytes but holds {1}", size, bytes.position() - start));
  }
}

// Most of a profile passes through here.
[[gnu::flatten]] void RecordParser::parseCounts(ByteReader &bytes, Instance &instance) {
  instance.total = bytes.number();
  for (uint64_t left = entryCount(bytes); left > 0; --left) {
    Sample &sample = instance.samples.emplace_back();
    sample.location = readLocation(bytes);
    sample.count = bytes.number();
    parseTargets(bytes, sample.location, instance.targets);
  }
}

inline void RecordParser::parseTargets(ByteReader &bytes, Location location,
                                       std::vector<Target> &targets) {
  for (uint64_t left = entryCount(bytes); left > 0; --left) {
    const FunctionId function = tables_.readName(bytes);
    append(targets, {location, function, bytes.number()});
  }
}

inline uint64_t RecordParser::entryCount(ByteReader &bytes) {
  const uint64_t count = bytes.number();
  if (count > limits::recordEntries - entries_) [[unlikely]]
    bytes.reject(text("a function has more than the limit of {0:N} counts", limits::recordEntries));
  entries_ += count;
  return count;
}

} // namespace heatlens::extbinary
