#include "indexer/formats/extbinary_records.h"
#include "indexer/formats/readers.h"
#include "indexer/formats/section_reader.h"
#include "indexer/names/names.h"
#include "indexer/profile/limits.h"
#include "indexer/support/append.h"
#include "indexer/support/parallel.h"

#include <llvm/Support/Allocator.h>

#include <future>

namespace heatlens {
namespace {

using namespace extbinary;

class ExtBinaryReader {
public:
  ExtBinaryReader(const InputFile &file, IndexBuilder &builder, size_t chunkBytes)
      : file_(file), builder_(builder), info_(builder.info), chunkBytes_(chunkBytes) {}

  void read() {
    const std::vector<Section> sections = readHeader();
    // Metadata follows the records in the file, but is needed while they stream by.
    std::vector<std::pair<Section, std::vector<uint64_t>>> profiles;
    std::vector<uint64_t> starts;
    for (const Section &section : sections) {
      if (section.size == 0)
        continue;
      info_.set(ProfileInfo::Compressed, section.isCompressed());
      if (section.type == SecLBRProfile || section.type == compositeProfileSection) {
        profiles.emplace_back(section, std::exchange(starts, {}));
        continue;
      }
      SectionReader bytes(file_, section, builder_.progress());
      if (section.type == SecFuncOffsetTable || section.type == compositeOffsetsSection)
        starts = readChunkStarts(section, bytes);
      else
        readTable(section, bytes);
    }
    for (auto &[section, chunkStarts] : profiles)
      readRecords(section, chunkStarts);
  }

private:
  std::vector<Section> readHeader() {
    SectionReader bytes(file_, {.size = file_.size()}, builder_.progress());
    bytes.number(); // The magic.
    const uint64_t version = bytes.number();
    if (version < oldestVersion || version > newestVersion)
      bytes.reject(text("this ExtBinary profile has version {0}, and heatlens reads {1} to {2}; "
                        "convert it with 'llvm-profdata merge --sample --text' of the LLVM that "
                        "wrote it",
                        version, oldestVersion, newestVersion));
    info_.format = ProfileFormat::ExtBinary;
    info_.version = version;
    const uint64_t count = bytes.littleEndian(8);
    if (count > limits::sections)
      bytes.reject(text("{0:N} sections are past the limit of {1:N}", count, limits::sections));
    std::vector<Section> sections(count);
    for (Section &section : sections) {
      section = {bytes.littleEndian(8), bytes.littleEndian(8), bytes.littleEndian(8),
                 bytes.littleEndian(8)};
      if (section.size > 0 &&
          (section.offset > file_.size() || section.size > file_.size() - section.offset))
        bytes.reject(text("the file is cut short: it has {0:N} bytes, and a section of {1:N} "
                          "should start at offset {2}",
                          file_.size(), section.size, section.offset));
      if (version < firstCompositeVersion &&
          (section.type == compositeProfileSection || section.type == compositeOffsetsSection))
        bytes.reject(text("section type {0} does not exist in version {1}", section.type, version));
    }
    return sections;
  }

  void readTable(const Section &section, SectionReader &bytes) {
    // A second one would change the meaning of indexes that were already read.
    if (section.type <= SecCSNameTable && !seenTypes_.insert(section.type).second)
      bytes.reject(text("the file has a second section of type {0}", section.type));
    switch (section.type) {
    case SecProfSummary:
      readSummary(section, bytes);
      break;
    case SecNameTable:
      readNames(section, bytes);
      break;
    case SecCSNameTable:
      readContexts(bytes);
      break;
    case SecFuncMetadata:
      readMetadata(section, bytes);
      break;
    case SecProfileSymbolList:
      builder_.symbolList = readWhole(bytes);
      info_.set(ProfileInfo::Md5SymbolList, section.flags & md5SymbolList);
      break;
    default:
      info_.set(ProfileInfo::UnknownPartsSkipped);
      return;
    }
    bytes.expectEnd();
  }

  void readSummary(const Section &section, SectionReader &bytes) {
    if (seenTypes_.size() > 1)
      bytes.reject("the summary is not the first section");
    using enum SecProfSummaryFlags;
    info_.summary = Summary::read(bytes);
    info_.set(ProfileInfo::Partial, section.has(SecFlagPartial));
    info_.set(ProfileInfo::ContextSensitive, section.has(SecFlagFullContext));
    info_.set(ProfileInfo::FlowSensitive, section.has(SecFlagFSDiscriminator));
    info_.set(ProfileInfo::PreInlined, section.has(SecFlagIsPreInlined));
    tables_.contextSensitive = section.has(SecFlagFullContext);
    tables_.hasVtables = section.has(SecFlagHasVTableTypeProf);
  }

  void readNames(const Section &section, SectionReader &bytes) {
    using enum SecNameTableFlags;
    const bool eytzinger = section.flags & eytzingerNames;
    if (eytzinger && !section.has(SecFlagMD5Name))
      bytes.reject("an Eytzinger name table must hold MD5 names");
    info_.set(ProfileInfo::UniqueSuffixes, section.has(SecFlagUniqSuffix));
    // Name indexes run across an Eytzinger table's three arrays, so they read as one.
    uint64_t count = 0;
    for (int array = 0; array < (eytzinger ? 3 : 1); ++array)
      count += bytes.length(limits::functions - count, "the number of names");
    builder_.expectFunctions(std::min(count, section.size));
    const bool isFixed = eytzinger || section.has(SecFlagFixedLengthMD5);
    const bool isHashed = isFixed || section.has(SecFlagMD5Name);
    constexpr size_t batchBytes = 1 << 20;
    std::string name;
    // One batch is added while the next is read and hashed.
    std::future<void> adding = std::async(std::launch::deferred, [] {});
    while (count > 0) {
      llvm::BumpPtrAllocator storage;
      std::vector<FunctionTable::Name> batch;
      for (const uint64_t end = bytes.position() + batchBytes; count > 0 && bytes.position() < end;
           --count) {
        if (isHashed) {
          batch.push_back({.guid = isFixed ? bytes.littleEndian(8) : bytes.number()});
        } else {
          bytes.terminatedString(name, limits::nameBytes);
          batch.push_back({llvm::StringRef(name).copy(storage)});
        }
      }
      if (!isHashed)
        hashNames(batch);
      adding.get();
      adding = std::async(count > 0 ? std::launch::async : std::launch::deferred,
                          [this, batch = std::move(batch), storage = std::move(storage)] {
                            builder_.addFunctions(batch, tables_.names);
                          });
    }
    adding.get();
  }

  static void hashNames(llvm::MutableArrayRef<FunctionTable::Name> names) {
    constexpr size_t part = 4096;
    forEachInParallel(llvm::divideCeil(names.size(), part), [&](size_t item, unsigned) {
      for (FunctionTable::Name &name : names.drop_front(item * part).take_front(part))
        name.guid = guidOf(name.text);
    });
  }

  void readContexts(SectionReader &bytes) {
    const uint64_t count = bytes.length(limits::contexts, "the number of contexts");
    builder_.expectContexts(std::min(count + count / 2, file_.size()));
    tables_.contexts.reserve(std::min(count, file_.size()));
    // One batch is added while the next is read.
    constexpr size_t batchFrames = 64 << 10;
    std::future<void> adding = std::async(std::launch::deferred, [] {});
    for (uint64_t left = count; left > 0;) {
      std::vector<Frame> frames;
      std::vector<uint32_t> depths;
      frames.reserve(batchFrames + limits::contextDepth);
      for (; left > 0 && frames.size() < batchFrames; --left) {
        depths.push_back(bytes.numberUpTo(limits::contextDepth, "a context's depth"));
        if (depths.back() == 0)
          bytes.reject("a context has no frames");
        for (uint32_t depth = 0; depth < depths.back(); ++depth)
          append(frames, {tables_.readName(bytes), readLocation(bytes)});
      }
      adding.get();
      adding = std::async(left > 0 ? std::launch::async : std::launch::deferred,
                          [this, frames = std::move(frames), depths = std::move(depths)] {
                            addContexts(frames, depths);
                          });
    }
    adding.get();
  }

  void addContexts(llvm::ArrayRef<Frame> frames, llvm::ArrayRef<uint32_t> depths) {
    for (const uint32_t depth : depths) {
      const FunctionId function = frames[depth - 1].function;
      append(tables_.contexts,
             {builder_.context(frames.take_front(depth - 1), function), function});
      frames = frames.drop_front(depth);
    }
  }

  void readMetadata(const Section &section, SectionReader &bytes) {
    tables_.hasChecksums = section.has(SecFuncMetadataFlags::SecFlagIsProbeBased);
    tables_.hasAttributes = section.has(SecFuncMetadataFlags::SecFlagHasAttribute);
    info_.set(ProfileInfo::ProbeBased, tables_.hasChecksums);
    if (tables_.contextSensitive)
      return readContextMetadata(bytes);
    SectionReader again(file_, section, builder_.progress());
    tables_.metadata = readWhole(again);
    tables_.metadataOffsets.resize(tables_.names.size());
    while (!bytes.atEnd()) {
      const uint32_t index = tables_.readTopLevelIndex(bytes);
      tables_.metadataOffsets[index] = bytes.position();
      tables_.readMetadata(bytes, nullptr);
    }
  }

  void readContextMetadata(SectionReader &bytes) {
    while (!bytes.atEnd()) {
      Tables::Context &context = tables_.contexts[tables_.readTopLevelIndex(bytes)];
      context.checksum = tables_.readChecksum(bytes);
      context.attributes = tables_.readAttributes(bytes);
    }
  }

  static std::string readWhole(SectionReader &bytes) {
    if (bytes.size() > limits::residentSectionBytes)
      bytes.reject(text("the section is larger than the limit of {0:N} bytes",
                        limits::residentSectionBytes));
    std::string content;
    bytes.take(bytes.size(), &content);
    return content;
  }

  /// The offset table only serves to cut the records into chunks: the first record of each.
  std::vector<uint64_t> readChunkStarts(const Section &section, SectionReader &bytes) {
    std::vector<uint64_t> starts(file_.size() / chunkBytes_ + 1, UINT64_MAX);
    const auto note = [&](uint64_t offset) {
      if (offset / chunkBytes_ < starts.size())
        starts[offset / chunkBytes_] = std::min(starts[offset / chunkBytes_], offset);
    };
    if (section.flags & eytzingerOffsets) {
      while (!bytes.atEnd())
        if (const uint64_t offset = bytes.littleEndian(4); offset != UINT32_MAX)
          note(offset);
    } else {
      for (uint64_t left = bytes.number(); left > 0; --left) {
        bytes.number();
        note(bytes.number());
      }
    }
    return starts;
  }

  void readRecords(const Section &section, std::vector<uint64_t> &starts) {
    std::erase_if(starts, [&](uint64_t start) {
      return start == 0 || start >= section.size || section.isCompressed();
    });
    starts.insert(starts.begin(), 0);
    starts.push_back(section.size);
    std::vector<RecordParser> parsers(threadCount(), RecordParser(tables_, section));
    builder_.addChunks(starts.size() - 1, [&](size_t chunk, unsigned thread, RecordBatch &batch) {
      Section part = section;
      part.offset += starts[chunk];
      part.size = starts[chunk + 1] - starts[chunk];
      SectionReader bytes(file_, part, builder_.progress());
      parsers[thread].parse(bytes, batch);
    });
  }

  const InputFile &file_;
  IndexBuilder &builder_;
  ProfileInfo &info_;
  const size_t chunkBytes_;
  std::set<uint64_t> seenTypes_;
  Tables tables_;
};

} // namespace

void readExtBinaryProfile(const InputFile &file, IndexBuilder &builder, size_t chunkBytes) {
  ExtBinaryReader(file, builder, chunkBytes).read();
}

} // namespace heatlens
