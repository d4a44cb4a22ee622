#include "indexer/index/record_codec.h"

#include "indexer/profile/limits.h"
#include "indexer/support/append.h"

namespace heatlens {
namespace {

enum InstanceParts : unsigned { HasTargets = 1, HasVtables = 2, HasMetadata = 4, PartBits = 3 };

/// Appends up to `most` numbers. Its position stays in a register, where a ByteWriter must load its
/// own again after each byte that it writes.
class NumberRun {
public:
  NumberRun(llvm::SmallVectorImpl<char> &bytes, size_t most) : bytes_(bytes) {
    constexpr size_t longestNumber = 10;
    const size_t start = bytes.size();
    bytes.resize_for_overwrite(start + most * longestNumber);
    next_ = bytes.data() + start;
  }
  NumberRun(const NumberRun &) = delete;
  NumberRun &operator=(const NumberRun &) = delete;
  ~NumberRun() { bytes_.truncate(next_ - bytes_.data()); }

  void add(uint64_t value) {
    if (value < 0x80) [[likely]]
      *next_++ = char(value);
    else
      next_ += llvm::encodeULEB128(value, reinterpret_cast<uint8_t *>(next_));
  }

private:
  llvm::SmallVectorImpl<char> &bytes_;
  char *next_;
};

// Offsets are relative to the entry before, and most discriminators are 0.
void encodeLocation(Location location, uint32_t previousOffset, NumberRun &out) {
  out.add(uint64_t(location.offset - previousOffset) << 1 | (location.discriminator != 0));
  if (location.discriminator)
    out.add(location.discriminator);
}

Location decodeLocation(ByteReader &bytes, uint32_t previousOffset) {
  const uint64_t step = bytes.number();
  return {uint32_t(previousOffset + (step >> 1)), step & 1 ? uint32_t(bytes.number()) : 0};
}

FunctionId decodeFunction(ByteReader &bytes, llvm::ArrayRef<FunctionId> table) {
  return table[bytes.numberUpTo(table.size() - 1, "a function's slot")];
}

void decodeTargets(ByteReader &bytes, llvm::ArrayRef<FunctionId> table,
                   std::vector<Target> &targets) {
  Location location;
  for (uint64_t left = bytes.number(); left > 0; --left) {
    location = decodeLocation(bytes, location.offset);
    const FunctionId function = decodeFunction(bytes, table);
    targets.push_back({location, function, bytes.number()});
  }
}

void decodeCounts(ByteReader &bytes, llvm::ArrayRef<FunctionId> table, Instance &instance) {
  instance.total = bytes.number();
  const uint64_t parts = bytes.number();
  Location location;
  for (uint64_t left = parts >> PartBits; left > 0; --left) {
    location = decodeLocation(bytes, location.offset);
    append(instance.samples, {location, bytes.number()});
  }
  if (parts & HasTargets)
    decodeTargets(bytes, table, instance.targets);
  if (parts & HasVtables)
    decodeTargets(bytes, table, instance.vtables);
  if (parts & HasMetadata) {
    instance.checksum = bytes.number();
    instance.attributes = bytes.number();
  }
}

} // namespace

size_t RecordEncoder::encode(const Record &record, ByteWriter &out) {
  table_.clear();
  slotOf(record[0].function);
  body_.clear();
  NumberRun(body_, 1).add(record.head);
  NumberRun(body_, 1).add(uint64_t(record.size()) << 1 | record.flat);
  instanceSlots_.assign(record.size(), 0);
  for (uint32_t index = 0; index < record.size(); ++index)
    encodeInstance(record[index], index);
  const size_t tableBytes = table_.size() * sizeof(FunctionId);
  out.number(llvm::getULEB128Size(table_.size()) + tableBytes + body_.size());
  out.number(table_.size());
  const size_t tablePosition = out.size();
  out.bytes({reinterpret_cast<const char *>(table_.data()), tableBytes});
  out.bytes({body_.data(), body_.size()});
  return tablePosition;
}

// A sparse set: a slot left over from an earlier record does not point back at its function.
uint32_t RecordEncoder::slotOf(FunctionId function) {
  if (function >= slots_.size())
    slots_.resize(size_t(function) + 1024);
  uint32_t &slot = slots_[function];
  if (slot >= table_.size() || table_[slot] != function) {
    slot = table_.size();
    table_.push_back(function);
  }
  return slot;
}

[[gnu::flatten]] void RecordEncoder::encodeInstance(const Instance &instance, uint32_t index) {
  constexpr size_t numbersOfInstance = 10;
  constexpr size_t numbersOfEntry = 4;
  const size_t entries =
      instance.samples.size() + instance.targets.size() + instance.vtables.size();
  NumberRun out(body_, numbersOfInstance + numbersOfEntry * entries);
  if (index > 0) {
    instanceSlots_[index] = slotOf(instance.function);
    out.add(index - instance.parent);
    encodeLocation(instance.callSite, 0, out);
    out.add(instanceSlots_[index]);
  }
  const bool hasMetadata = instance.checksum || instance.attributes;
  out.add(instance.total);
  out.add(instance.samples.size() << PartBits | (instance.targets.empty() ? 0 : HasTargets) |
          (instance.vtables.empty() ? 0 : HasVtables) | (hasMetadata ? HasMetadata : 0));
  uint32_t previousOffset = 0;
  for (const Sample &sample : instance.samples) {
    encodeLocation(sample.location, previousOffset, out);
    out.add(sample.count);
    previousOffset = sample.location.offset;
  }
  for (const std::vector<Target> *targets : {&instance.targets, &instance.vtables}) {
    if (!targets->empty())
      out.add(targets->size());
    previousOffset = 0;
    for (const Target &target : *targets) {
      encodeLocation(target.location, previousOffset, out);
      out.add(slotOf(target.function));
      out.add(target.count);
      previousOffset = target.location.offset;
    }
  }
  if (hasMetadata) {
    out.add(instance.checksum);
    out.add(instance.attributes);
  }
}

void decodeRecord(ByteReader &bytes, uint32_t functionCount, Record &record) {
  llvm::SmallVector<FunctionId, 64> table;
  for (uint64_t left = bytes.number(); left > 0; --left)
    if (table.emplace_back(bytes.littleEndian(sizeof(FunctionId))) >= functionCount)
      bytes.reject("a record names a function that does not exist");
  if (table.empty())
    bytes.reject("a record names no function");

  record.reset(table.front());
  record.head = bytes.number();
  const uint64_t shape = bytes.number();
  record.flat = shape & 1;
  decodeCounts(bytes, table, record[0]);
  llvm::SmallVector<uint32_t, 64> path = {0};
  for (uint32_t index = 1; index < shape >> 1; ++index) {
    const uint32_t parent = index - bytes.number();
    while (!path.empty() && path.back() != parent)
      path.pop_back();
    if (path.empty() || path.size() > limits::inlineDepth)
      bytes.reject("a record's inline tree is broken");
    path.push_back(index);
    const Location callSite = decodeLocation(bytes, 0);
    decodeCounts(bytes, table, record.addInlinee(parent, callSite, decodeFunction(bytes, table)));
  }
  record.measure();
}

uint64_t decodeTotal(ByteReader &bytes) {
  bytes.take(uint64_t(bytes.number32("a record's table")) * sizeof(FunctionId));
  bytes.number(); // The head count.
  bytes.number(); // The shape.
  return bytes.number();
}

} // namespace heatlens
