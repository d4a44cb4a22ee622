#include "providers/contexts/size_estimate.h"

namespace heatlens {

SizeEstimate::SizeEstimate(const ProfileIndex &index, OutputFormat format)
    : index_(index), isText_(format == OutputFormat::Text) {
  const bool isMd5 = index.info().has(ProfileInfo::Md5Names);
  constexpr uint32_t guidDigits = 20;
  constexpr uint64_t headerAndSummary = 400;
  fixedBytes_ = isText_ ? 0 : headerAndSummary + index.symbolList().size();
  for (FunctionId function = 0; function < index.functionCount(); ++function) {
    const uint32_t length = index.storedName(function).size();
    nameBytes_.push_back(!isText_ ? bytesOf(function) : isMd5 ? guidDigits : length);
    if (!isText_)
      fixedBytes_ += isMd5 ? sizeof(uint64_t) : length + 1;
  }
}

double SizeEstimate::scaleOf(llvm::ArrayRef<Leaf> leaves, Record &scratch) const {
  const Leaf &typical = leaves[leaves.size() / 2];
  index_.read(typical.node, scratch);
  return double(bytesOf(scratch)) / double(typical.size.bytes);
}

double SizeEstimate::bytesOf(const MergedContext &merged, double scale) const {
  uint64_t largest = 0;
  for (const auto &[leaf, fate] : merged.members)
    largest = std::max(largest, leaf->size.bytes);
  // In text ":" and " @ ". In ExtBinary, three tables hold the context's number.
  uint64_t header = isText_ ? 0 : 4 * bytesOf(index_.info().records);
  for (const Frame &frame : merged.frames)
    header += nameBytes_[frame.function] + bytesOf(frame.callSite) + (isText_ ? 4 : 0);
  return header + scale * largest;
}

uint64_t SizeEstimate::bytesOf(const Record &record) const {
  uint64_t bytes = bytesOf(record.head);
  for (const Instance &instance : record.instances()) {
    bytes += bytesOf(instance.total) + (isText_ ? 0 : 3);
    if (instance.parent != none)
      bytes += nameBytes_[instance.function] + bytesOf(instance.callSite);
    for (const Sample &sample : instance.samples)
      bytes += bytesOf(sample.location) + bytesOf(sample.count) + (isText_ ? 4 : 1);
    for (const Target &target : instance.targets)
      bytes += nameBytes_[target.function] + bytesOf(target.count) + (isText_ ? 2 : 0);
    if (instance.checksum)
      bytes += bytesOf(instance.checksum) + (isText_ ? sizeof " !CFGChecksum: " : 0);
    if (instance.attributes && isText_)
      bytes += sizeof " !Attributes: 1";
  }
  return bytes;
}

uint64_t SizeEstimate::bytesOf(Location location) const {
  const bool isShort = isText_ && location.discriminator == 0;
  return bytesOf(location.offset) + (isShort ? 0 : bytesOf(location.discriminator) + isText_);
}

uint64_t SizeEstimate::bytesOf(uint64_t number) const {
  const uint64_t base = isText_ ? 10 : 128;
  uint64_t digits = 1;
  for (; number >= base; number /= base)
    ++digits;
  return digits;
}

} // namespace heatlens
