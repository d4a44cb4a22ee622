#include "indexer/formats/gcc_format.h"
#include "indexer/formats/readers.h"
#include "indexer/profile/limits.h"

namespace heatlens {
namespace {

using namespace gcc_format;

/// "*704", from before the versions had numbers.
constexpr uint32_t oldVersion = 0x3430372a;

struct Layout {
  /// Version 1 counts a string's length in words.
  bool hasPaddedStrings = false;
  bool hasFiles = false;
  bool hasTimestamps = false;
};

/// Writers changed the layout without changing the number, so each that it may mean is tried.
std::vector<Layout> layoutsOf(uint32_t version) {
  const Layout first = {true};
  const Layout second = {};
  const Layout third = {false, true, true};
  const Layout earlyThird = {false, true, false};
  if (version == 1)
    return {first};
  if (version == 2)
    return {second};
  if (version == 3)
    return {third, earlyThird};
  return {first, third, earlyThird, second};
}

class GccReader {
public:
  /// Without a batch, it only checks that the bytes have the layout.
  GccReader(llvm::StringRef content, Layout layout, RecordBatch *batch)
      : content_(content), bytes_(content), layout_(layout), batch_(batch) {}

  void read() {
    constexpr size_t headerBytes = 12;
    bytes_.take(headerBytes);
    uint32_t tag = word();
    if (tag == summaryTag) {
      bytes_.take(5 * sizeof(uint64_t));
      bytes_.take(llvm::SaturatingMultiply<uint64_t>(count(), 20));
      tag = word();
    }
    startSection(tag, namesTag);
    for (uint32_t left = layout_.hasFiles ? word() : 0; left > 0; --left)
      string();
    for (uint32_t left = word(); left > 0; --left) {
      names_.push_back(string());
      bytes_.take(layout_.hasFiles ? sizeof(uint32_t) : 0);
    }
    startSection(word(), functionsTag);
    for (uint32_t left = word(); left > 0; --left)
      readFunction();
    if (!bytes_.atEnd())
      startSection(word(), modulesTag);
  }

  uint64_t position() const { return bytes_.position(); }

private:
  uint32_t word() { return bytes_.littleEndian(sizeof(uint32_t)); }
  uint64_t count() { return bytes_.littleEndian(sizeof(uint64_t)); }
  Location location() {
    const uint32_t packed = word();
    return {packed >> 16, packed & 0xffff};
  }

  llvm::StringRef string() {
    const uint64_t size = uint64_t(word()) * (layout_.hasPaddedStrings ? 4 : 1);
    const llvm::StringRef text = content_.substr(position(), size).split('\0').first;
    bytes_.take(size);
    if (text.size() > limits::nameBytes)
      fail("a name is longer than the limit of {0:N} bytes", limits::nameBytes);
    return text;
  }

  FunctionId function(uint64_t name) {
    if (name >= names_.size())
      fail("it refers to name {0}, which it does not have", name);
    return batch_ ? batch_->function(names_[name].empty() ? "(unknown)" : names_[name]) : 0;
  }

  /// The length that follows the tag is wrong in later versions.
  void startSection(uint32_t tag, uint32_t expected) {
    if (tag != expected)
      fail("expected the section {0:x}", expected);
    word();
  }

  void readFunction() {
    const uint64_t head = count();
    bytes_.take(layout_.hasTimestamps ? sizeof(uint64_t) : 0);
    record_.reset(function(word()));
    record_.head = head;
    readInstance(0, 0);
    if (batch_)
      batch_->add({}, record_);
  }

  /// The file has no totals, so they are summed.
  void readInstance(uint32_t index, uint32_t depth) {
    if (depth > limits::inlineDepth || index >= limits::recordInstances)
      fail("it has more inlining than the limits of {0:N} levels and {1:N} calls",
           limits::inlineDepth, limits::recordInstances);
    const uint32_t positions = word();
    const uint32_t calls = word();
    for (uint32_t left = positions; left > 0; --left) {
      const Location at = location();
      const uint32_t targets = word();
      const uint64_t samples = count();
      record_[index].samples.push_back({at, samples});
      addCount(record_[index].total, samples);
      for (uint32_t target = 0; target < targets; ++target) {
        word();
        const FunctionId callee = function(count());
        record_[index].targets.push_back({at, callee, count()});
      }
    }
    for (uint32_t left = calls; left > 0; --left) {
      const Location at = location();
      record_.addInlinee(index, at, function(word()));
      const uint32_t inlinee = record_.size() - 1;
      readInstance(inlinee, depth + 1);
      addCount(record_[index].total, record_[inlinee].total);
    }
  }

  llvm::StringRef content_;
  ByteReader bytes_;
  Layout layout_;
  RecordBatch *batch_;
  std::vector<llvm::StringRef> names_;
  Record record_;
};

Layout layoutOf(const InputFile &file, llvm::StringRef content, uint32_t version) {
  std::pair<uint64_t, std::string> furthest;
  for (const Layout layout : layoutsOf(version)) {
    GccReader reader(content, layout, nullptr);
    try {
      reader.read();
      return layout;
    } catch (const Error &error) {
      furthest = std::max(furthest, {reader.position(), error.what()});
    }
  }
  fail("{0}: the GCC profile is damaged at offset {1}: {2}", file.name(), furthest.first,
       furthest.second);
}

uint32_t versionOf(llvm::StringRef start) {
  return start.size() < 8 ? 0 : llvm::support::endian::read32le(start.data() + 4);
}

} // namespace

bool isGccProfile(llvm::StringRef start) {
  const uint32_t version = versionOf(start);
  return start.starts_with("adcg") && (version == oldVersion || (version >= 1 && version <= 3));
}

void readGccProfile(const InputFile &file, IndexBuilder &builder) {
  if (file.size() > limits::residentSectionBytes)
    fail("{0}: a GCC profile is held in memory, and this is larger than the limit of {1:N} bytes",
         file.name(), limits::residentSectionBytes);
  const std::string content = file.readUpTo(0, file.size());
  const Layout layout = layoutOf(file, content, versionOf(content));
  builder.info.format = ProfileFormat::Gcc;
  builder.addChunks(
      1, [&](size_t, unsigned, RecordBatch &batch) { GccReader(content, layout, &batch).read(); });
  if (builder.info.records == 0)
    fail("{0}: the GCC profile holds no function's samples", file.name());
}

} // namespace heatlens
