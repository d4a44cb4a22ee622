#pragma once

#include "indexer/support/error.h"

#include <llvm/Support/Endian.h>

/// The numbers of perf.data, from the kernel's perf_event.h and perf's perf.data-file-format.txt.
/// The machine's own headers may be older than the file, so they are not used.
namespace heatlens::perf {

constexpr llvm::StringLiteral magic = "PERFILE2";

enum class RecordType : uint32_t {
  Mmap = 1,
  Lost = 2,
  Comm = 3,
  Exit = 4,
  Throttle = 5,
  Unthrottle = 6,
  Fork = 7,
  Sample = 9,
  Mmap2 = 10,
  LostSamples = 13,
  Switch = 14,
  SwitchOnCpu = 15,
  KernelSymbol = 17,
  DeferredCallChain = 22,
  /// From here on, perf wrote the record and not the kernel.
  Attribute = 64,
  /// perf no longer writes this type, and skips it. heatlens puts its Journal there.
  OwnJournal = 65,
  TracingData = 66,
  BuildId = 67,
  FinishedRound = 68,
  HardwareTrace = 71,
  EventUpdate = 78,
  Feature = 80,
  Compressed = 81,
  CompressedWithSize = 83,
};

/// What each sample of an event holds.
enum SampleField : uint64_t {
  Ip = 1 << 0,
  ThreadId = 1 << 1,
  Time = 1 << 2,
  DataAddress = 1 << 3,
  Counters = 1 << 4,
  CallChain = 1 << 5,
  Id = 1 << 6,
  Cpu = 1 << 7,
  Period = 1 << 8,
  StreamId = 1 << 9,
  Raw = 1 << 10,
  BranchStack = 1 << 11,
  UserRegisters = 1 << 12,
  UserStack = 1 << 13,
  Identifier = 1 << 16,
};

/// The parts of a file's header that heatlens knows, by their bits.
enum class Feature : uint64_t {
  BuildIds = 2,
  KernelRelease = 4,
  MachineName = 6,
  CommandLine = 11,
  EventNames = 12,
  FolderLayout = 24,
  /// The last bit, far beyond perf's own.
  OwnNotes = 255,
};

enum class Mode : uint16_t { Unknown, Kernel, User, Hypervisor, GuestKernel, GuestUser };

struct Record {
  static constexpr size_t headerBytes = 8;

  RecordType type = RecordType::Sample;
  uint16_t flags = 0;
  llvm::StringRef body;

  Mode mode() const { return Mode(flags & 7); }
  /// The meaning of a bit depends on the type.
  bool hasFlag(unsigned bit) const { return flags >> bit & 1; }
};

using Word = llvm::support::ulittle64_t;

/// Takes fields from the front of a record, never past its end.
class Fields {
public:
  explicit Fields(llvm::StringRef bytes) : rest_(bytes) {}

  llvm::StringRef bytes(uint64_t size) {
    if (size > rest_.size()) [[unlikely]]
      throw Error("a record is shorter than its fields");
    return std::exchange(rest_, rest_.drop_front(size)).take_front(size);
  }
  uint64_t word() { return llvm::support::endian::read64le(bytes(8).data()); }
  uint64_t wordIf(bool isPresent) { return isPresent ? word() : 0; }
  uint32_t half() { return llvm::support::endian::read32le(bytes(4).data()); }
  llvm::ArrayRef<Word> words(uint64_t count, uint64_t each = 1) {
    const llvm::StringRef taken = bytes(llvm::SaturatingMultiply(count, each * sizeof(Word)));
    return {reinterpret_cast<const Word *>(taken.data()), count * each};
  }
  void skipWords(uint64_t count) { std::ignore = words(count); }
  /// Up to the next NUL. It is not consumed, since only padding follows.
  llvm::StringRef string() const { return rest_.split('\0').first; }
  llvm::StringRef sizedString() { return bytes(half()).split('\0').first; }
  llvm::StringRef rest() const { return rest_; }

private:
  llvm::StringRef rest_;
};

} // namespace heatlens::perf
