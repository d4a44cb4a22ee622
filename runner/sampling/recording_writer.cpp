#include "runner/sampling/recording_writer.h"

#include "indexer/recording/perf/kernel_symbols.h"
#include "indexer/support/tagged.h"

#include <llvm/Support/Errno.h>

#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace heatlens {
namespace {

using perf::RecordType;

constexpr size_t headerBytes = 104;
constexpr size_t sectionBytes = 16;
constexpr size_t attributeEntryBytes = sizeof(perf_event_attr) + sectionBytes;
constexpr size_t dataStart = headerBytes + attributeEntryBytes;
constexpr size_t flushBytes = 64 << 10;
constexpr size_t longestBuildId = 20;
constexpr llvm::StringLiteral kernelName = "[kernel.kallsyms]";

template <typename Value> llvm::StringRef bytesOf(const Value &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

uint64_t pairOf(uint32_t first, uint32_t second) { return first | uint64_t(second) << 32; }

/// With at least one NUL, to a whole number of words.
std::string padded(llvm::StringRef string) {
  return string.str() + std::string(sizeof(uint64_t) - string.size() % sizeof(uint64_t), '\0');
}

std::string sized(llvm::StringRef string) {
  return bytesOf(uint32_t(padded(string).size())).str() + padded(string);
}

std::string rawBuildId(llvm::StringRef digits) {
  return llvm::fromHex(digits.take_front(2 * longestBuildId));
}

std::string buildIdTable(const std::map<std::string, std::string> &buildIds) {
  constexpr uint16_t hasLength = 1 << 15;
  std::string table;
  for (const auto &[path, digits] : buildIds) {
    std::string id = rawBuildId(digits);
    const size_t length = id.size();
    id.resize(longestBuildId + 4);
    id[longestBuildId] = char(length);
    const std::string body = bytesOf(int32_t(-1)).str() + id + padded(path);
    const perf::Mode mode = path == kernelName ? perf::Mode::Kernel : perf::Mode::User;
    table += bytesOf(perf_event_header{0, uint16_t(uint16_t(mode) | hasLength),
                                       uint16_t(sizeof(perf_event_header) + body.size())});
    table += body;
  }
  return table;
}

} // namespace

RecordingWriter::RecordingWriter(int file, const perf_event_attr &event, std::string eventName)
    : file_(file), event_(event), eventName_(std::move(eventName)) {
  event_.size = sizeof event_;
  event_.sample_type =
      basicFields | (event.sample_type & (PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER));
  event_.sample_stack_user = 0;
  event_.exclude_callchain_user = false;
  event_.sample_id_all = true;
  event_.mmap = true;
  event_.mmap2 = true;
  event_.comm = true;
  event_.comm_exec = true;
  event_.task = true;
  buffer_.bytes(header(0, {}));
  flush();
}

void RecordingWriter::addKernel() {
  const perf::KernelSymbols::Kernel kernel = perf::KernelSymbols::Kernel::running();
  const auto &[symbol, address] = kernel.anchor;
  if (address == 0)
    return;
  hasKernel_ = true;
  if (!kernel.buildId.empty())
    buildIds_[kernelName.str()] = kernel.buildId;
  beginRecord();
  addWords({pairOf(UINT32_MAX, 0), address, UINT64_MAX - address, address});
  buffer_.bytes(padded(kernelName.str() + symbol));
  addOrigin({});
  endRecord(RecordType::Mmap, uint16_t(perf::Mode::Kernel));
}

void RecordingWriter::add(const Mapped &mapped, const std::string &path,
                          const std::string &buildId) {
  // In place of a device and an inode come the id's length, padding and the id.
  std::string identity = rawBuildId(buildId);
  identity.insert(0, bytesOf(uint32_t(identity.size())));
  identity.resize(4 + longestBuildId);
  if (!buildId.empty())
    buildIds_.try_emplace(path, buildId);
  beginRecord();
  addWords({pairOf(mapped.origin.id.process, mapped.origin.id.thread), mapped.start,
            mapped.end - mapped.start, mapped.offset});
  buffer_.bytes(identity);
  addWords(pairOf(PROT_READ | PROT_EXEC, MAP_PRIVATE));
  buffer_.bytes(padded(path));
  addOrigin(mapped.origin);
  endRecord(RecordType::Mmap2,
            uint16_t(perf::Mode::User) | (buildId.empty() ? 0 : PERF_RECORD_MISC_MMAP_BUILD_ID));
}

void RecordingWriter::add(const Named &named) {
  beginRecord();
  addWords(pairOf(named.origin.id.process, named.origin.id.thread));
  buffer_.bytes(padded(named.name));
  addOrigin(named.origin);
  endRecord(RecordType::Comm, named.isExec ? PERF_RECORD_MISC_COMM_EXEC : 0);
}

void RecordingWriter::addTask(RecordType type, const Origin &origin, ThreadId parent) {
  beginRecord();
  addWords({pairOf(origin.id.process, parent.process), pairOf(origin.id.thread, parent.thread),
            origin.time});
  addOrigin(origin);
  endRecord(type, 0);
}

void RecordingWriter::add(const Born &born) { addTask(RecordType::Fork, born.origin, born.parent); }

void RecordingWriter::add(const Exited &exited) {
  addTask(RecordType::Exit, exited.origin, exited.origin.id);
}

void RecordingWriter::add(const Sampled &sample) {
  beginRecord();
  addWords(sample.address);
  addOrigin(sample.origin);
  addWords({sample.period, sample.chain.size()});
  addWords(sample.chain);
  if (event_.sample_type & PERF_SAMPLE_BRANCH_STACK) {
    // A record's size has 16 bits.
    constexpr size_t mostWords = 8000;
    const size_t count = std::min(sample.branches.size(), mostWords - sample.chain.size()) / 3;
    addWords(count);
    addWords(llvm::ArrayRef(sample.branches).take_front(3 * count));
  }
  if (event_.sample_type & PERF_SAMPLE_REGS_USER) {
    addWords(sample.registers.empty() ? PERF_SAMPLE_REGS_ABI_NONE : PERF_SAMPLE_REGS_ABI_64);
    addWords(sample.registers);
  }
  endRecord(RecordType::Sample, uint16_t(sample.mode));
}

void RecordingWriter::add(const Verbatim &record) {
  beginRecord();
  buffer_.bytes(record.body);
  endRecord(record.type, record.flags);
}

void RecordingWriter::addJournal(llvm::StringRef part) {
  beginRecord();
  buffer_.bytes(Journal::magic);
  addWords(part.size());
  buffer_.bytes(padded(part));
  endRecord(RecordType::OwnJournal, 0);
}

void RecordingWriter::endRound() {
  // Each round costs a reader a pass over what it holds, so they are not made too short.
  if (buffer_.size() < flushBytes)
    return;
  beginRecord();
  endRecord(RecordType::FinishedRound, 0);
  flush();
}

void RecordingWriter::beginRecord() {
  recordStart_ = buffer_.size();
  buffer_.bytes(bytesOf(perf_event_header()));
}

void RecordingWriter::endRecord(RecordType type, uint16_t flags) {
  const size_t size = buffer_.size() - recordStart_;
  require(size <= UINT16_MAX, "a record fits its header");
  const perf_event_header head = {uint32_t(type), flags, uint16_t(size)};
  llvm::copy(bytesOf(head), buffer_.data() + recordStart_);
}

void RecordingWriter::addOrigin(const Origin &origin) {
  addWords({pairOf(origin.id.process, origin.id.thread), origin.time});
}

void RecordingWriter::addWords(llvm::ArrayRef<uint64_t> words) {
  buffer_.bytes({reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint64_t)});
}

std::string RecordingWriter::header(uint64_t dataBytes, const Features &features) const {
  std::array<uint64_t, 4> present = {};
  for (const auto &[feature, content] : features)
    present[uint64_t(feature) / 64] |= uint64_t(1) << uint64_t(feature) % 64;
  // Its size and that of an attribute, then where the attributes, the data and nothing else lie.
  const std::array<uint64_t, 8> layout = {headerBytes,         attributeEntryBytes, headerBytes,
                                          attributeEntryBytes, dataStart,           dataBytes};
  return (perf::magic + bytesOf(layout) + bytesOf(present) + bytesOf(event_)).str() +
         std::string(sectionBytes, '\0');
}

void RecordingWriter::finish(llvm::ArrayRef<std::string> commandLine,
                             const perf::RecorderNotes &notes) {
  flush();
  const uint64_t dataEnd = written_;
  utsname system = {};
  ::uname(&system);
  std::string words = bytesOf(uint32_t(commandLine.size())).str();
  for (const std::string &word : commandLine)
    words += sized(word);
  const std::string eventNames = bytesOf(pairOf(1, sizeof event_)).str() + bytesOf(event_).str() +
                                 bytesOf(uint32_t(0)).str() + sized(eventName_);
  using enum perf::Feature;
  const Features features = {{BuildIds, buildIdTable(buildIds_)},
                             {KernelRelease, sized(system.release)},
                             {MachineName, sized(system.machine)},
                             {CommandLine, words},
                             {EventNames, eventNames},
                             {OwnNotes, tagged::encode(notes)}};
  uint64_t offset = dataEnd + features.size() * sectionBytes;
  for (const auto &[feature, content] : features) {
    addWords({offset, content.size()});
    offset += content.size();
  }
  for (const auto &[feature, content] : features)
    buffer_.bytes(content);
  flush();
  writeAt(0, header(dataEnd - dataStart, features));
}

void RecordingWriter::flush() {
  writeAt(written_, buffer_.view());
  written_ += buffer_.size();
  buffer_.clear();
}

void RecordingWriter::writeAt(uint64_t offset, llvm::StringRef bytes) {
  while (!bytes.empty() && failure_.empty()) {
    const ssize_t size =
        llvm::sys::RetryAfterSignal(-1, ::pwrite, file_, bytes.data(), bytes.size(), offset);
    if (size < 0) {
      failure_ = llvm::sys::StrError();
      return;
    }
    bytes = bytes.drop_front(size);
    offset += size;
  }
}

} // namespace heatlens
