#include "indexer/formats/extbinary_format.h"
#include "indexer/formats/writers.h"

namespace heatlens {
namespace {

using namespace extbinary;

/// Writes version 103. A name gets its index when it is first used, and the section table lets the
/// name table follow the records in the file and still be read before them.
class ExtBinaryWriter final : public ProfileWriter {
public:
  using ProfileWriter::ProfileWriter;

  void write() override {
    contexts_ = orderedContexts();
    nameIndexes_.assign(index_.functionCount(), none);
    const bool split = info_.has(ProfileInfo::HasFlatRecords) && !contextSensitive();
    if (info_.has(ProfileInfo::HasFlatRecords) && !split)
      lose("ExtBinary cannot mark the contexts of a context-sensitive profile as flat");
    bytes_.number(SPMagic(SPF_Ext_Binary));
    bytes_.number(oldestVersion);
    const uint64_t tableOffset = bytes_.size();
    bytes_.bytes(std::string(sizeof(uint64_t) + (split ? 9 : 7) * sizeof(Section), '\0'));

    std::vector<Section> records = writeRecords(split, /*flat=*/false);
    if (split)
      llvm::append_range(records, writeRecords(split, /*flat=*/true));
    const Section contexts = section(SecCSNameTable, 0, [&] { writeContexts(); });
    std::vector<Section> sections = {
        section(SecProfSummary, summaryFlags(), [&] { info_.summary.write(bytes_); }),
        section(SecNameTable, nameFlags(), [&] { writeNames(); }), contexts};
    llvm::append_range(sections, records);
    sections.push_back(section(SecProfileSymbolList, 0, [&] { writeSymbolList(); }));
    sections.push_back(
        section(SecFuncMetadata, metadataFlags(), [&] { bytes_.bytes(metadata_.view()); }));
    flush();

    bytes_.littleEndian(sections.size(), 8);
    for (const Section &entry : sections)
      for (const uint64_t field : {entry.type, entry.flags, entry.offset, entry.size})
        bytes_.littleEndian(field, 8);
    out_.overwrite(tableOffset, bytes_.view());
  }

private:
  bool contextSensitive() const { return info_.has(ProfileInfo::ContextSensitive); }
  bool hasAttributes() const {
    return contextSensitive() || info_.has(ProfileInfo::PreInlined) ||
           info_.has(ProfileInfo::HasAttributes);
  }
  uint64_t position() const { return out_.size() + bytes_.size(); }

  template <typename Flag> uint64_t flagIf(ProfileInfo::Trait trait, Flag flag) const {
    return info_.has(trait) ? bit(flag) : 0;
  }
  uint64_t summaryFlags() const {
    using enum SecProfSummaryFlags;
    return flagIf(ProfileInfo::Partial, SecFlagPartial) |
           flagIf(ProfileInfo::ContextSensitive, SecFlagFullContext) |
           flagIf(ProfileInfo::FlowSensitive, SecFlagFSDiscriminator) |
           flagIf(ProfileInfo::PreInlined, SecFlagIsPreInlined) |
           flagIf(ProfileInfo::HasVtables, SecFlagHasVTableTypeProf);
  }
  uint64_t nameFlags() const {
    using enum SecNameTableFlags;
    return flagIf(ProfileInfo::Md5Names, SecFlagMD5Name) |
           flagIf(ProfileInfo::Md5Names, SecFlagFixedLengthMD5) |
           flagIf(ProfileInfo::UniqueSuffixes, SecFlagUniqSuffix);
  }
  uint64_t metadataFlags() const {
    using enum SecFuncMetadataFlags;
    return flagIf(ProfileInfo::ProbeBased, SecFlagIsProbeBased) |
           (hasAttributes() ? bit(SecFlagHasAttribute) : 0);
  }

  Section section(uint64_t type, uint64_t flags, llvm::function_ref<void()> writeContent) {
    const uint64_t offset = position();
    writeContent();
    return {type, flags, offset, position() - offset};
  }

  /// Returns the offset table and the profile section.
  std::vector<Section> writeRecords(bool split, bool flat) {
    const uint64_t flags = flat ? bit(SecCommonFlags::SecFlagFlat) : 0;
    ByteWriter offsets;
    uint64_t count = 0;
    const uint64_t start = position();
    const Section records = section(SecLBRProfile, flags, [&] {
      for (size_t at = 0; at < contexts_.size(); ++at) {
        index_.read(contexts_[at], record_);
        if (split && record_.flat != flat)
          continue;
        const uint32_t key = contextSensitive() ? at : nameIndex(record_[0].function);
        offsets.number(key);
        offsets.number(position() - start);
        ++count;
        writeRecord(key);
        flushIfLarge(at, contexts_.size());
      }
    });
    const uint64_t ordered =
        flagIf(ProfileInfo::ContextSensitive, SecFuncOffsetFlags::SecFlagOrdered);
    return {section(SecFuncOffsetTable, flags | ordered,
                    [&] {
                      bytes_.number(count);
                      bytes_.bytes(offsets.view());
                    }),
            records};
  }

  void writeRecord(uint32_t key) {
    inlinees_ = record_.children();
    bytes_.number(record_.head);
    bytes_.number(key);
    writeInstance(0);
    if (metadataFlags()) {
      metadata_.number(key);
      writeMetadata(0);
    }
  }

  void writeInstance(uint32_t index) {
    const Instance &instance = record_[index];
    bytes_.number(instance.total);
    bytes_.number(instance.samples.size());
    llvm::ArrayRef<Target> targets = instance.targets;
    for (const Sample &sample : instance.samples) {
      writeLineLocation(sample.location);
      bytes_.number(sample.count);
      writeTargets(targets, sample.location);
    }
    bytes_.number(inlinees_[index].size());
    for (const uint32_t inlinee : inlinees_[index]) {
      writeCall(record_[inlinee], bytes_);
      writeInstance(inlinee);
    }
    if (!info_.has(ProfileInfo::HasVtables))
      return;
    std::vector<Location> calls;
    for (const Target &vtable : instance.vtables)
      if (calls.empty() || calls.back() != vtable.location)
        calls.push_back(vtable.location);
    bytes_.number(calls.size());
    targets = instance.vtables;
    for (const Location call : calls) {
      writeLineLocation(call);
      writeTargets(targets, call);
    }
  }

  /// Consumes the targets at `location` from the front of `targets`.
  void writeTargets(llvm::ArrayRef<Target> &targets, Location location) {
    const auto here =
        targets.take_while([&](const Target &next) { return next.location == location; });
    targets = targets.drop_front(here.size());
    bytes_.number(here.size());
    for (const Target &target : here) {
      bytes_.number(nameIndex(target.function));
      bytes_.number(target.count);
    }
  }

  void writeMetadata(uint32_t index) {
    const Instance &instance = record_[index];
    if (info_.has(ProfileInfo::ProbeBased))
      metadata_.number(instance.checksum);
    if (hasAttributes())
      metadata_.number(instance.attributes);
    if (contextSensitive()) {
      for (const Instance &inlinee : record_.instances().drop_front())
        if (inlinee.checksum || inlinee.attributes)
          lose("ExtBinary cannot hold the checksums and attributes of calls that are nested in a "
               "context");
      return;
    }
    metadata_.number(inlinees_[index].size());
    for (const uint32_t inlinee : inlinees_[index]) {
      writeCall(record_[inlinee], metadata_);
      writeMetadata(inlinee);
    }
  }

  void writeCall(const Instance &inlinee, ByteWriter &out) {
    out.number(inlinee.callSite.offset);
    out.number(inlinee.callSite.discriminator);
    out.number(nameIndex(inlinee.function));
  }

  void writeLineLocation(Location location) {
    if (location.offset > largestOffset)
      lose("ExtBinary holds 16 bits of a line offset, so larger ones wrap, as in the compiler");
    bytes_.number(location.offset & largestOffset);
    bytes_.number(location.discriminator);
  }

  void writeContexts() {
    const auto contexts = llvm::ArrayRef(contexts_).take_front(contextSensitive() ? SIZE_MAX : 0);
    bytes_.number(contexts.size());
    std::vector<Frame> frames;
    for (size_t at = 0; at < contexts.size(); ++at) {
      index_.frames(contexts[at], frames);
      bytes_.number(frames.size());
      for (const Frame &frame : frames) {
        bytes_.number(nameIndex(frame.function));
        writeLineLocation(frame.callSite);
      }
      flushIfLarge(at, contexts.size());
    }
  }

  void writeNames() {
    bytes_.number(names_.size());
    for (const FunctionId function : names_) {
      if (info_.has(ProfileInfo::Md5Names)) {
        bytes_.littleEndian(index_.guid(function), 8);
        continue;
      }
      const std::string name = index_.name(function);
      if (name.find('\0') != std::string::npos)
        fail("{0}: a function's name holds a NUL byte, so it cannot be written as ExtBinary",
             index_.file().name());
      bytes_.bytes({name.c_str(), name.size() + 1});
    }
  }

  void writeSymbolList() {
    if (!info_.has(ProfileInfo::Md5SymbolList))
      bytes_.bytes(index_.symbolList());
    else if (!index_.symbolList().empty())
      lose("ExtBinary 103 cannot hold a profile symbol list of MD5 names");
  }

  uint32_t nameIndex(FunctionId function) {
    if (nameIndexes_[function] == none) {
      nameIndexes_[function] = names_.size();
      names_.push_back(function);
    }
    return nameIndexes_[function];
  }

  std::vector<NodeId> contexts_;
  std::vector<FunctionId> names_;
  std::vector<uint32_t> nameIndexes_;
  ByteWriter metadata_;
  Record record_;
  std::vector<std::vector<uint32_t>> inlinees_;
};

} // namespace

std::unique_ptr<ProfileWriter> makeExtBinaryWriter(const ProfileIndex &index, OutputFile &out,
                                                   const Progress &progress) {
  return std::make_unique<ExtBinaryWriter>(index, out, progress);
}

} // namespace heatlens
