#include "indexer/formats/gcc_format.h"
#include "indexer/formats/writers.h"
#include "indexer/names/names.h"

namespace heatlens {
namespace {

using namespace gcc_format;

/// A function with all its contexts, or one inlined copy of it. Its maps go by GCC's locations.
struct Counts {
  struct Position {
    uint64_t count = 0;
    /// By name.
    std::map<uint32_t, uint64_t> targets;
  };

  uint64_t head = 0;
  std::map<uint32_t, Position> positions;
  /// And by name.
  std::map<std::pair<uint32_t, uint32_t>, Counts> inlined;
};

class GccWriter final : public ProfileWriter {
public:
  GccWriter(const ProfileIndex &index, OutputFormat format, OutputFile &out,
            const Progress &progress)
      : ProfileWriter(index, out, progress), format_(format) {}

  void write() override {
    if (info_.has(ProfileInfo::ProbeBased) || info_.has(ProfileInfo::Md5Names))
      fail("{0}: GCC needs names and lines, and this profile has {1}", index_.file().name(),
           info_.has(ProfileInfo::ProbeBased) ? "pseudo-probes" : "hashed names");
    if (info_.has(ProfileInfo::ContextSensitive))
      lose("GCC's format has no calling contexts, so those of each function are added up");
    Record record;
    for (const NodeId node : orderedContexts()) {
      index_.read(node, record);
      add(record);
    }
    bytes_.bytes("adcg");
    word(hasFiles() ? 3 : 2);
    word(0);
    if (hasFiles())
      writeSummary();
    writeNames();
    startSection(functionsTag, functions_.size());
    for (const auto &[name, counts] : functions_) {
      count(counts.head);
      if (hasFiles())
        count(0); // When it first ran.
      writeInstance(name, counts);
    }
    startSection(modulesTag, 0);
    flush();
  }

private:
  bool hasFiles() const { return format_ == OutputFormat::Gcc16; }
  void word(uint32_t value) { bytes_.littleEndian(value, sizeof value); }
  void count(uint64_t value) {
    bytes_.littleEndian(std::min<uint64_t>(value, INT64_MAX), sizeof value);
  }

  /// No reader looks at a section's length.
  void startSection(uint32_t tag, uint32_t entries) {
    word(tag);
    word(0);
    word(entries);
  }

  uint32_t nameOf(FunctionId function) {
    const auto [known, isNew] =
        ids_.try_emplace(stemOf(index_.storedName(function)), names_.size());
    if (isNew)
      names_.push_back(known->first());
    return known->second;
  }

  /// GCC 12 writes discriminators, and looks counts up without them.
  uint32_t locationOf(Location location) const {
    return location.offset << 16 |
           (format_ == OutputFormat::Gcc12 ? 0 : location.discriminator & 0xffff);
  }

  void add(const Record &record) {
    std::vector<Counts *> places;
    for (const Instance &instance : record.instances()) {
      const uint32_t name = nameOf(instance.function);
      Counts &counts =
          places.empty() ? functions_[name]
                         : places[instance.parent]->inlined[{locationOf(instance.callSite), name}];
      places.push_back(&counts);
      // The blocks of one line ran as often as the hottest of them.
      std::map<uint32_t, uint64_t> hottest;
      for (const auto &[location, samples] : instance.samples)
        hottest[locationOf(location)] = std::max(hottest[locationOf(location)], samples);
      for (const auto &[location, samples] : hottest)
        addCount(counts.positions[location].count, samples);
      for (const Target &target : instance.targets)
        addCount(counts.positions[locationOf(target.location)].targets[nameOf(target.function)],
                 target.count);
    }
    addCount(places.front()->head, record.head);
  }

  static void collect(const Counts &counts, std::vector<uint64_t> &all) {
    for (const auto &[location, position] : counts.positions)
      all.push_back(position.count);
    for (const auto &[call, callee] : counts.inlined)
      collect(callee, all);
  }

  /// For each share of the total in millionths: the fewest counts that reach it, and their least.
  void writeSummary() {
    constexpr std::array cutoffs = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};
    std::vector<uint64_t> all;
    uint64_t largestHead = 0;
    for (const auto &[name, counts] : functions_) {
      collect(counts, all);
      largestHead = std::max(largestHead, counts.head);
    }
    std::ranges::sort(all, std::greater());
    uint64_t total = 0;
    for (const uint64_t each : all)
      addCount(total, each);
    word(summaryTag);
    for (const uint64_t value : {total, all.empty() ? 0 : all.front(), largestHead, all.size(),
                                 functions_.size(), cutoffs.size()})
      count(value);
    size_t taken = 0;
    uint64_t sum = 0;
    for (const uint32_t cutoff : cutoffs) {
      while (taken < all.size() && (double(sum) < double(total) * cutoff / 1e6 ||
                                    (taken > 0 && all[taken] == all[taken - 1])))
        addCount(sum, all[taken++]);
      word(cutoff);
      count(taken ? all[taken - 1] : 0);
      count(taken);
    }
  }

  void writeNames() {
    constexpr uint32_t noFile = UINT32_MAX;
    startSection(namesTag, hasFiles() ? 0 : names_.size());
    if (hasFiles())
      word(names_.size());
    for (const llvm::StringRef name : names_) {
      word(name.size() + 1);
      bytes_.bytes(name);
      bytes_.littleEndian(0, 1);
      if (hasFiles())
        word(noFile);
    }
  }

  void writeInstance(uint32_t name, const Counts &counts) {
    constexpr uint32_t indirectCalls = 7;
    word(name);
    word(counts.positions.size());
    word(counts.inlined.size());
    for (const auto &[location, position] : counts.positions) {
      word(location);
      word(position.targets.size());
      count(position.count);
      for (const auto &[target, calls] : position.targets) {
        word(indirectCalls);
        count(target);
        count(calls);
      }
    }
    for (const auto &[call, callee] : counts.inlined) {
      word(call.first);
      writeInstance(call.second, callee);
    }
  }

  const OutputFormat format_;
  std::vector<llvm::StringRef> names_ = {""};
  llvm::StringMap<uint32_t> ids_;
  std::map<uint32_t, Counts> functions_;
};

} // namespace

std::unique_ptr<ProfileWriter> makeGccWriter(const ProfileIndex &index, OutputFormat format,
                                             OutputFile &out, const Progress &progress) {
  return std::make_unique<GccWriter>(index, format, out, progress);
}

} // namespace heatlens
