#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MathExtras.h>

#include <compare>
#include <cstdint>
#include <vector>

namespace heatlens {

using FunctionId = uint32_t;
using NodeId = uint32_t;
/// No function, node or instance.
constexpr uint32_t none = UINT32_MAX;

/// Counts saturate, as LLVM's do.
inline void addCount(uint64_t &sum, uint64_t count) {
  if (__builtin_add_overflow(sum, count, &sum))
    sum = UINT64_MAX;
}

/// A place in a function. `offset` is a line offset, or a probe id in a probe-based profile.
struct Location {
  uint32_t offset = 0;
  uint32_t discriminator = 0;

  uint64_t packed() const { return uint64_t(offset) << 32 | discriminator; }
  bool operator==(const Location &) const = default;
  std::strong_ordering operator<=>(const Location &other) const {
    return packed() <=> other.packed();
  }
};

/// One step of a calling context: a function, and where it calls the next frame.
struct Frame {
  FunctionId function = none;
  Location callSite;

  auto operator<=>(const Frame &) const = default;
};

struct Sample {
  Location location;
  uint64_t count = 0;
};

/// A callee or a vtable that was seen at a call.
struct Target {
  Location location;
  FunctionId function = none;
  uint64_t count = 0;
};

/// The counts of one copy of a function: top-level, inlined, or the leaf of a context.
struct Instance {
  FunctionId function = none;
  uint32_t parent = none; ///< Index in the record.
  Location callSite;      ///< In the parent.
  uint32_t attributes = 0;
  uint64_t total = 0; ///< Includes what is inlined here.
  uint64_t checksum = 0;
  std::vector<Sample> samples;
  std::vector<Target> targets;
  std::vector<Target> vtables;

  // Set by Record::measure().
  uint64_t self = 0;
  bool duplicate = false; ///< Its counts are in the function's base record too.
};

/// A top-level function or context with everything inlined into it. Every format is read into
/// this. It keeps its memory across reset(), so one object serves a whole profile.
class Record {
public:
  uint64_t head = 0;
  bool flat = false; ///< Marked `!Flat`, or in the flat half of a split layout.

  Instance &reset(FunctionId function);
  /// Invalidates references to instances. The new one has the index size() - 1.
  Instance &addInlinee(uint32_t parent, Location callSite, FunctionId function);
  /// Adds the counts of another record of the same function. Call normalize() afterwards.
  void absorb(const Record &other);

  /// Adds `weight` times the counts of another record of the same function. Both are normalized,
  /// and this one stays so. Returns false, and adds nothing, if their checksums differ.
  bool add(Record &other, uint64_t weight);
  /// Merges what was given twice. Afterwards the instances are in pre-order, and inlinees, samples
  /// and targets are ordered by location.
  void normalize();
  void measure();

  uint32_t size() const { return size_; }
  Instance &operator[](uint32_t index) { return pool_[index]; }
  const Instance &operator[](uint32_t index) const { return pool_[index]; }
  llvm::MutableArrayRef<Instance> instances() { return {pool_.data(), size_}; }
  llvm::ArrayRef<Instance> instances() const { return {pool_.data(), size_}; }
  /// For each instance, the indexes of its inlinees.
  std::vector<std::vector<uint32_t>> children() const;

private:
  /// Whether each of the other's instances is here too. Then path_ has their indexes.
  bool findAll(const Record &other);
  bool hasOrderedInstances();
  void mergeInstances();

  std::vector<Instance> pool_;
  uint32_t size_ = 0;
  std::vector<uint32_t> path_;
};

/// Adds up records of one function.
class RecordSum {
public:
  void clear() { parts_ = 0; }
  bool empty() const { return parts_ == 0; }

  /// `read` fills the record that it is given.
  template <typename Read> void add(const Read &read) {
    read(empty() ? sum_ : part_);
    if (parts_++ > 0)
      sum_.absorb(part_);
    // Keeps the memory in proportion to the sum, not to its parts.
    if (parts_ % 1024 == 0)
      sum_.normalize();
  }

  Record &result() {
    sum_.normalize();
    sum_.measure();
    return sum_;
  }

private:
  Record sum_;
  Record part_;
  size_t parts_ = 0;
};

} // namespace heatlens
