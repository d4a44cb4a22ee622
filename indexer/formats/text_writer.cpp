#include "indexer/formats/writers.h"

#include <llvm/ProfileData/SampleProf.h>

#include <charconv>

namespace heatlens {
namespace {

/// Writes what llvm-profdata does, in its order, so that the two can be compared with diff.
class TextWriter final : public ProfileWriter {
public:
  using ProfileWriter::ProfileWriter;

  void write() override {
    noteLosses();
    std::vector<std::pair<uint64_t, NodeId>> contexts;
    for (const NodeId id : orderedContexts()) {
      index_.read(id, record_);
      contexts.emplace_back(record_[0].total, id);
    }
    std::ranges::stable_sort(contexts, std::greater(), [](auto context) { return context.first; });
    for (size_t done = 0; done < contexts.size(); ++done) {
      writeRecord(contexts[done].second);
      flushIfLarge(done, contexts.size());
    }
    flush();
  }

private:
  void noteLosses() {
    if (!index_.symbolList().empty())
      lose("text cannot hold the profile symbol list");
    if (info_.has(ProfileInfo::Partial))
      lose("text cannot mark a profile as partial; give clang -mllvm -partial-profile");
    if (info_.has(ProfileInfo::FlowSensitive))
      lose("text cannot mark discriminators as flow-sensitive; give clang -mllvm -profile-isfs");
    if (info_.has(ProfileInfo::Md5Names))
      lose("text has MD5 names as numbers, which LLVM does not read as such; heatlens does, and "
           "can convert them back to ExtBinary");
    if (info_.has(ProfileInfo::HasFlatRecords) && !marksFlat())
      lose("text with MD5 names does not mark the split layout");
  }

  bool marksFlat() const {
    return info_.format == ProfileFormat::Text || !info_.has(ProfileInfo::Md5Names);
  }

  void writeRecord(NodeId id) {
    index_.read(id, record_);
    inlinees_ = record_.children();
    if (info_.has(ProfileInfo::ContextSensitive)) {
      index_.frames(id, frames_);
      put("[");
      for (const Frame &caller : llvm::drop_end(frames_))
        put(Name{caller.function}, ":", caller.callSite, " @ ");
      put(Name{frames_.back().function}, "]");
    } else {
      put(Name{record_[0].function});
    }
    put(":", record_[0].total, ":", record_.head, "\n");
    writeInstance(0, " ");
    if (record_.flat && marksFlat())
      put(" !Flat\n");
  }

  void writeInstance(uint32_t index, const std::string &indent) {
    Instance &instance = record_[index];
    std::ranges::sort(instance.targets, {}, [&](const Target &target) {
      return std::tuple(target.location, ~target.count, rank_[target.function]);
    });
    std::ranges::sort(instance.vtables, {}, [&](const Target &target) {
      return std::pair(target.location, rank_[target.function]);
    });
    llvm::ArrayRef<Target> targets = instance.targets;
    for (const Sample &sample : instance.samples) {
      put(indent, sample.location, ": ", sample.count);
      for (; !targets.empty() && targets[0].location <= sample.location; targets.consume_front())
        put(" ", Name{targets[0].function}, ":", targets[0].count);
      put("\n");
      writeVtables(instance, sample.location, indent);
    }

    std::vector<uint32_t> &inlinees = inlinees_[index];
    std::ranges::sort(inlinees, {}, [&](uint32_t inlinee) {
      return std::pair(record_[inlinee].callSite, rank_[record_[inlinee].function]);
    });
    for (size_t at = 0; at < inlinees.size(); ++at) {
      const Instance &inlinee = record_[inlinees[at]];
      put(indent, inlinee.callSite, ": ", Name{inlinee.function}, ":", inlinee.total, "\n");
      writeInstance(inlinees[at], indent + " ");
      if (at + 1 == inlinees.size() || record_[inlinees[at + 1]].callSite != inlinee.callSite)
        writeVtables(instance, inlinee.callSite, indent);
    }
    while (!instance.vtables.empty())
      writeVtables(instance, instance.vtables.front().location, indent);

    if (info_.has(ProfileInfo::ProbeBased))
      put(indent, "!CFGChecksum: ", instance.checksum, "\n");
    if (instance.attributes)
      put(indent, "!Attributes: ", uint64_t(instance.attributes), "\n");
  }

  /// Removes what it writes. LLVM prints a location's vtables after both its count and its
  /// inlinees, which doubles them when they are read back.
  void writeVtables(Instance &instance, Location location, llvm::StringRef indent) {
    const auto here = std::ranges::equal_range(instance.vtables, location, {}, &Target::location);
    if (here.empty())
      return;
    put(indent, location, ": ", llvm::sampleprof::kVTableProfPrefix);
    for (const Target &vtable : here)
      put(Name{vtable.function}, ":", vtable.count, " ");
    put("\n");
    instance.vtables.erase(here.begin(), here.end());
  }

  struct Name {
    FunctionId function;
  };

  template <typename... Pieces> void put(const Pieces &...pieces) { (putOne(pieces), ...); }
  void putOne(llvm::StringRef string) { bytes_.bytes(string); }
  void putOne(uint64_t number) {
    std::array<char, 20> digits{};
    bytes_.bytes({digits.data(),
                  size_t(std::to_chars(digits.begin(), digits.end(), number).ptr - digits.data())});
  }
  void putOne(const Location &location) {
    putOne(location.offset);
    // Without a discriminator, readers refuse an offset of more than 16 bits.
    if (location.discriminator || location.offset > UINT16_MAX)
      put(".", uint64_t(location.discriminator));
  }
  void putOne(Name name) {
    const llvm::StringRef stored = index_.storedName(name.function);
    if (stored.contains('\n'))
      fail("{0}: a function's name holds a line break, so it cannot be written as text",
           index_.file().name());
    if (stored.empty())
      putOne(index_.guid(name.function));
    else
      putOne(stored);
  }

  Record record_;
  std::vector<std::vector<uint32_t>> inlinees_;
  std::vector<Frame> frames_;
};

} // namespace

std::unique_ptr<ProfileWriter> makeTextWriter(const ProfileIndex &index, OutputFile &out,
                                              const Progress &progress) {
  return std::make_unique<TextWriter>(index, out, progress);
}

} // namespace heatlens
